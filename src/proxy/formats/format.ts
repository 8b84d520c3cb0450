import type { Usage } from "../../store/ledger";
import type { Json } from "../../text/values";
import type { Conversation } from "../conversation";

/** One provider's form of requests and replies. */
export interface ProviderFormat {
  readonly name: "anthropic" | "responses" | "chat" | "gemini";
  /** The provider's own address. */
  readonly origin: string;
  /** Matches the path of a request for a reply from the model, without its query. */
  readonly path: RegExp;
  /** The same for requests that carry a conversation, but only have it counted or summed up. */
  readonly sidePaths?: { readonly count: RegExp; readonly summary?: RegExp };
  /** Undefined if the body holds no conversation. */
  read(body: unknown, path: string): Conversation | undefined;
  /** Reads one parsed event of a stream, or a whole reply. Its figures override those of `earlier` events. */
  usageOf(event: unknown, earlier?: Partial<Usage>): Partial<Usage> | undefined;
  /** How many tokens of old results the provider says, in one event or a whole reply, that it cleared. */
  clearedTokensOf?(event: unknown): number | undefined;
  errorBody(status: number, message: string): Json;
}
