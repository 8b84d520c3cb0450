// A request as the policies see it, whichever provider it is for. Its parts give the edits that would change them in
// the provider's own format.

import type { JsonEdit, JsonEditPath } from "../text/json-edits";
import type { Json } from "../text/values";

export interface Conversation {
  readonly model: string;
  /** Oldest first. A turn is one reply of the model, with the results and the user's words that follow it. */
  readonly turns: readonly RequestTurn[];
  /** The user's words before the first reply. */
  readonly opening: readonly string[];
  /** The names of the tools that the client offers. */
  readonly tools: readonly string[];
  /** The JSON Schema of each tool's input, and its place in the body. */
  readonly schemas: readonly { readonly at: JsonEditPath; readonly schema: Json }[];
  /** It holds a signed block of reasoning that may be Claude's. */
  readonly hasSignedReasoning: boolean;
  /** A cache marker in the history asks for an hour. */
  readonly hasLongCache?: boolean;
  /** The provider holds the earlier turns, so the request offers no turn or schema to change. */
  readonly isHeldByProvider?: boolean;
}

export interface RequestTurn {
  /** What the model and the user said. No policy changes it. */
  readonly prose: readonly string[];
  readonly calls: readonly RequestCall[];
}

export interface RequestCall {
  readonly id?: string;
  readonly tool: string;
  /** An object, or the text of a free-form tool. */
  readonly input: Json;
  /** The edits that give the call another input. */
  withInput(input: Json): JsonEdit[];
  readonly result?: RequestResult;
}

export interface RequestResult {
  /** All of its text parts. Images, unknown parts and cache markers stay where they are when it is replaced. */
  readonly text: string;
  readonly isError: boolean;
  /** The edits that put another text in its place. */
  withText(text: string): JsonEdit[];
  /** Absent where the provider takes no image in a result. `pngs` are in base64. */
  withImages?(text: string, pngs: readonly string[]): JsonEdit[];
}
