// What the plugin asks of opencode's own API. opencode keeps its conversations in a database of its own.

import type { Activity } from "../../transcript";
import type { OpencodeMessage } from "./messages";

interface Response<T> {
  readonly data?: T;
  readonly error?: unknown;
}

interface Rule {
  readonly permission: string;
  readonly pattern: string;
  readonly action: string;
}

interface StoredSession {
  readonly parentID?: string;
  readonly permission?: readonly Rule[];
  /** Free for plugins to use. A fork gets a copy. */
  readonly metadata?: Readonly<Record<string, unknown>>;
}

interface Provider {
  readonly id: string;
  /** `api` is the model's name on the wire, and the package that speaks to it. */
  readonly models: Readonly<Record<string, { readonly api?: { readonly id?: string; readonly npm?: string } }>>;
}

type SessionCall<T> = (request: { path: { id: string }; body?: object }) => Promise<Response<T>>;

export interface OpencodeClient {
  readonly session: {
    readonly get: SessionCall<StoredSession>;
    readonly update: SessionCall<StoredSession>;
    readonly messages: SessionCall<OpencodeMessage[]>;
    readonly promptAsync: SessionCall<unknown>;
  };
  readonly app: { agents(): Promise<Response<{ name: string; permission: readonly Rule[] }[]>> };
  readonly config: { providers(): Promise<Response<{ providers: readonly Provider[] }>> };
  readonly mcp: { status(): Promise<Response<Record<string, { status: string } | undefined>>> };
  readonly tui: { showToast(request: { body: { message: string; variant: string } }): Promise<unknown> };
}

export interface MessageId {
  readonly sessionID: string;
  readonly messageID: string;
}

/** A response's data. opencode's client reports a failure in the response, and this throws it. */
export function unwrapResponse<T>({ data, error }: Response<T>): T {
  if (data === undefined) throw new Error(`opencode's API failed: ${JSON.stringify(error)}`);
  return data;
}

/** All the messages of a session, also those that a compaction has replaced. */
export async function fetchMessages(id: string, client: OpencodeClient): Promise<OpencodeMessage[]> {
  return unwrapResponse(await client.session.messages({ path: { id } }));
}

/** The commands that ran before this message, if it is a compaction's summary. */
export async function activityBefore(
  { sessionID, messageID }: MessageId,
  client: OpencodeClient,
): Promise<Activity | undefined> {
  const messages = await fetchMessages(sessionID, client);
  if (!messages[0] || !messages.some(({ info }) => info.id === messageID && info.summary === true)) return undefined;
  const commands = messages
    .flatMap(({ parts }) => parts)
    .flatMap(({ tool, state }) => {
      const [command, exit] = [state?.input.command, state?.metadata?.exit];
      if (tool !== "bash" || !command || typeof exit !== "number") return [];
      return [{ command, exit, output: (exit && state?.output) || "" }];
    });
  return { began: messages[0].info.time.created, commands };
}
