// One request through the proxy: changed by the policies, sent on, streamed back and written to the ledger.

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

type ClientRequest = UpstreamRequest & { readonly headers: IncomingMessage["headers"] };

/** Answers one request of the client's. Whatever holds no conversation is passed on as it came. */
export async function relayRequest(request: ClientRequest, response: ServerResponse, context: ProxyContext) {
  const endpoint = request.method === "POST" ? findEndpoint(request.path) : undefined;
  const text = endpoint && decodeRequest(request.body, request.headers["content-encoding"]);
  let sent = text === undefined ? undefined : applyPolicies(request, text, context);
  // A count is not billed, so it gets no line in the ledger.
  const format = endpoint?.purpose === "count" ? undefined : endpoint?.format;
  const clientLeft = new AbortController();
  response.on("close", () => {
    if (!response.writableFinished) clientLeft.abort();
  });

  let reply: IncomingMessage;
  let rejection: Buffer | undefined;
  try {
    while (true) {
      reply = await sendUpstream(withChanges(request, text, sent), clientLeft.signal);
      const { statusCode = 502, headers } = reply;
      // The client must not see a rejection that another try may mend, so that is read whole first.
      rejection = sent && isRejection(statusCode) ? await buffer(reply) : undefined;
      const next = sent?.afterReply(statusCode, rejection && decodeReply(rejection, headers["content-encoding"]));
      if (!next) break;
      sent = next;
    }
  } catch (error) {
    if (format) recordRequest({ format, sent, status: clientLeft.signal.aborted ? undefined : 502 }, context);
    const cause = `${request.base.origin} did not answer (${errorCode(error) ?? errorMessage(error)})`;
    return refuseRequest(request, response, 502, `${cause}; check the network, and the proxy's --upstream`);
  }

  response.writeHead(reply.statusCode ?? 502, withoutHopHeaders(reply.headers)).flushHeaders();
  if (sent?.notice && !rejection) context.announce?.(sent.notice);
  const body = rejection ? Readable.from([rejection]) : reply;
  const takeCopy = format && copyStream(body);
  // A break on either side closes the other, so that half a reply never looks whole.
  await pipeline(body, response, { end: false, signal: clientLeft.signal }).catch(() => response.destroy());
  const bytes = takeCopy?.();
  const replyText = bytes && decodeReply(bytes, reply.headers["content-encoding"]);
  if (format) recordRequest({ format, sent, status: reply.statusCode, replyText }, context);
  response.end();
}

/** Answers with an error in the provider's own form, so that the client shows the message. */
export function refuseRequest(
  { path, headers }: Pick<ClientRequest, "path" | "headers">,
  response: ServerResponse,
  status: number,
  message: string,
): void {
  if (response.headersSent) {
    response.destroy();
    return;
  }
  const body = guessProvider(path, headers).errorBody(status, `pith proxy: ${message}`);
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
}

function applyPolicies({ path, headers }: ClientRequest, body: string, context: ProxyContext): Transformed {
  // Amazon's signature covers the body, so a signed request cannot be changed.
  const policies = headers.authorization?.startsWith("AWS4-") ? (["none"] as const) : context.policies;
  return transformRequest({ path, headers, body }, { policies, hostFolds: context.hostFolds }, context);
}

/**
 * An unchanged body goes on as its own bytes, and a changed one uncompressed. `text` is the client's body, unpacked.
 */
function withChanges(request: ClientRequest, text: string | undefined, sent: Transformed | undefined): UpstreamRequest {
  if (!sent || sent.body === text) return { ...request, headers: { ...request.headers, ...sent?.headers } };
  const { "content-encoding": _encoding, "content-digest": _digest, ...plainHeaders } = request.headers;
  return { ...request, headers: { ...plainHeaders, ...sent.headers }, body: Buffer.from(sent.body) };
}

interface FinishedRequest {
  readonly format: ProviderFormat;
  /** The last try. The provider bills none that it rejects. */
  readonly sent?: Transformed;
  /** Absent if the client left before the provider answered. */
  readonly status?: number;
  readonly replyText?: string;
}

function recordRequest({ format, sent, status, replyText = "" }: FinishedRequest, { env, cwd, host }: ProxyContext) {
  const store = writableStore(env);
  if (!store) return;
  const { model = "", outcomes = [], asksToClear } = sent ?? {};
  const cleared = asksToClear ? readClearedTokens(replyText, format) : 0;
  const policies = outcomes.map((outcome) =>
    outcome.policy === "evict" && cleared > 0
      ? { ...outcome, savedTokens: outcome.savedTokens + cleared, clearedTokens: cleared }
      : outcome,
  );
  const usage = readUsage(replyText, format);
  addToLedger(store, { kind: "request", project: cwd, host, wire: format.name, model, status, usage, policies });
}
