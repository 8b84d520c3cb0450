import http, { type IncomingHttpHeaders, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import https from "node:https";
import { urlToHttpOptions } from "node:url";
import { tunnelTo } from "../system/http-proxy";
import type { UpstreamTarget } from "./upstream";

export interface Outgoing extends UpstreamTarget {
  readonly method?: string;
  readonly headers: OutgoingHttpHeaders;
  readonly body: Buffer;
}

/** These speak of one connection, and not of the message. */
const HOP_HEADERS = /^(?:connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|host|expect)$/;

export function endToEnd(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const named = headers.connection?.toLowerCase().split(/\s*,\s*/) ?? [];
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !HOP_HEADERS.test(name) && !named.includes(name)),
  );
}

/** Sends once, follows no redirect and sets no time limit: those are the client's choices. */
export function send({ base, path, method, headers, body }: Outgoing, signal: AbortSignal): Promise<IncomingMessage> {
  const length = body.length > 0 && { "content-length": body.length };
  const options = { ...urlToHttpOptions(base), path, method, headers: { ...headers, ...length }, signal };
  return new Promise((resolve, reject) => {
    const { request } = base.protocol === "https:" ? https : http;
    request({ ...options, agent: tunnelTo(base) }, resolve)
      .on("error", reject)
      .end(body);
  });
}
