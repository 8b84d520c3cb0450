// One request: changed by the policies, sent on, streamed back and recorded.

import type { IncomingMessage, ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { addToLedger } from "../store/ledger";
import { writableStore } from "../store/location";
import type { Context } from "../system/context";
import { errorCode, errorMessage } from "../text/errors";
import { copyStream, decodeReply, decodeRequest, readClearedTokens, readUsage } from "./bodies";
import { findEndpoint, guessProvider } from "./formats";
import type { ProviderFormat } from "./formats/format";
import { type TransformOptions, transformRequest } from "./transform";
import { isRejection, type Transformed } from "./tries";
import { sendUpstream, type UpstreamRequest, withoutHopHeaders } from "./upstream";

export interface ProxyContext extends Context, Pick<TransformOptions, "policies" | "hostFolds"> {
  /** Gets the line that tells the user of a new fold. */
  announce?(notice: string): void;
}

type Request = UpstreamRequest & { readonly headers: IncomingMessage["headers"] };

export async function relayRequest(request: Request, response: ServerResponse, context: ProxyContext): Promise<void> {
  const endpoint = request.method === "POST" ? findEndpoint(request.path) : undefined;
  const text = endpoint && decodeRequest(request.body, request.headers["content-encoding"]);
  let sent = text === undefined ? undefined : transform(request, text, context);
  // A count is not billed.
  const wire = endpoint?.purpose === "count" ? undefined : endpoint?.format;
  const note = (status: number | undefined, reply?: Reply) =>
    wire && noteRequest({ wire, sent, status, reply }, context);
  const leaving = new AbortController();
  response.on("close", () => response.writableFinished || leaving.abort());

  let [reply, rejection]: [IncomingMessage?, Buffer?] = [];
  try {
    for (let next = sent; next || !reply; ) {
      sent = next;
      reply = await sendUpstream(outgoingFor(request, text, sent), leaving.signal);
      const { statusCode = 502, headers } = reply;
      // The client must not see a rejection that another try may mend, so that is read whole first.
      rejection = sent && isRejection(statusCode) ? await buffer(reply) : undefined;
      next = sent?.afterReply(statusCode, rejection && decodeReply(rejection, headers["content-encoding"]));
    }
  } catch (error) {
    note(leaving.signal.aborted ? undefined : 502);
    const cause = `${request.base.origin} did not answer (${errorCode(error) ?? errorMessage(error)})`;
    return refuseRequest(request, response, 502, `${cause}; check the network, and the proxy's --upstream`);
  }
  response.writeHead(reply.statusCode ?? 502, withoutHopHeaders(reply.headers)).flushHeaders();
  if (sent?.notice && !rejection) context.announce?.(sent.notice);
  const body = rejection ? Readable.from([rejection]) : reply;
  const copy = wire && copyStream(body);
  // A break on either side closes the other, so that half a reply never looks whole.
  await pipeline(body, response, { end: false, signal: leaving.signal }).catch(() => response.destroy());
  const bytes = copy?.();
  note(reply.statusCode, bytes && { bytes, encoding: reply.headers["content-encoding"] });
  response.end();
}

/** Answers in the provider's own form, so that the client shows the message. */
export function refuseRequest(
  { path, headers }: Pick<Request, "path" | "headers">,
  response: ServerResponse,
  status: number,
  message: string,
): void {
  if (response.headersSent) return void response.destroy();
  const body = guessProvider(path, headers).errorBody(status, `pith proxy: ${message}`);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function transform({ path, headers }: Request, body: string, context: ProxyContext): Transformed {
  // Amazon's signature covers the body.
  const policies = headers.authorization?.startsWith("AWS4-") ? (["none"] as const) : context.policies;
  return transformRequest({ path, headers, body }, { policies, hostFolds: context.hostFolds }, context);
}

/** `text` is the body as it came, unpacked. */
function outgoingFor(request: Request, text: string | undefined, sent: Transformed | undefined): UpstreamRequest {
  if (!sent || sent.body === text) return { ...request, headers: { ...request.headers, ...sent?.headers } };
  const { "content-encoding": _encoding, "content-digest": _digest, ...plainHeaders } = request.headers;
  return { ...request, headers: { ...plainHeaders, ...sent.headers }, body: Buffer.from(sent.body) };
}

interface Reply {
  readonly bytes: Buffer;
  readonly encoding?: string;
}

interface Ending {
  readonly wire: ProviderFormat;
  /** The last try. The provider bills none that it rejects. */
  readonly sent?: Transformed;
  readonly status?: number;
  readonly reply?: Reply;
}

function noteRequest({ wire, sent, status, reply }: Ending, { env, cwd, host }: ProxyContext): void {
  const store = writableStore(env);
  if (!store) return;
  const { model = "", outcomes = [], asksToClear } = sent ?? {};
  const cleared = asksToClear && reply ? readClearedTokens(reply.bytes, reply.encoding, wire) : 0;
  const policies = outcomes.map((outcome) =>
    outcome.policy === "evict" && cleared > 0
      ? { ...outcome, savedTokens: outcome.savedTokens + cleared, clearedTokens: cleared }
      : outcome,
  );
  const usage = reply && readUsage(reply.bytes, reply.encoding, wire);
  addToLedger(store, { kind: "request", project: cwd, host, wire: wire.name, model, status, usage, policies });
}
