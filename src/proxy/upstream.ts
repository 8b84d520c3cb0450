// Where a request goes. Only configuration names a place: a request merely picks among those.

import http, { type IncomingHttpHeaders, type IncomingMessage, type OutgoingHttpHeaders } from "node:http";
import https from "node:https";
import { urlToHttpOptions } from "node:url";
import type { Env } from "../system/env";
import { tunnelTo } from "../system/http-proxy";
import { attempt, PithError } from "../text/errors";
import { guessProvider } from "./formats";

interface UpstreamTarget {
  readonly base: URL;
  /** With the base's own path, and the query. */
  readonly path: string;
}

interface Upstreams {
  /** The address that a host should use in place of `base`. */
  through(base: string): string;
  targetOf(path: string, headers: IncomingHttpHeaders): UpstreamTarget;
}

/** Where Codex's requests go when its user has signed in with ChatGPT, and has no key. */
const CHATGPT = "https://chatgpt.com/backend-api/codex";
const VERSION = /^\/v1(?=\/)/;
const ROUTE = /^\/via\/(\d+)(?=[/?]|$)/;

/** The text is never repeated, since it may hold a password. */
export function parseBaseUrl(text: string, label: string): URL {
  const url = attempt(() => new URL(text));
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new PithError("usage", `${label} must be an address that starts with http:// or https://`);
}

export const isLoopbackAt = (host: string, port: string): boolean =>
  ["127.0.0.1", "localhost", "[::1]"].some((name) => host.toLowerCase() === `${name}:${port}`);

export function createUpstreams(own: URL, chosen: URL | undefined, env: Env): Upstreams {
  const routes: URL[] = [];
  const isOwn = (url: URL) => isLoopbackAt(url.host, own.port);
  if (chosen && isOwn(chosen)) throw new PithError("usage", "the upstream is the proxy itself; give another --port");

  function usualTarget(path: string, headers: IncomingHttpHeaders): UpstreamTarget {
    const provider = guessProvider(path, headers);
    const { variable, hasVersion } = provider.gateway;
    const gateway = env[variable] ? parseBaseUrl(env[variable], variable) : undefined;
    // A shell that points its programs at the proxy may have started the proxy too.
    if (gateway && !isOwn(gateway)) return below(gateway, hasVersion ? path.replace(VERSION, "") : path);
    if (headers["chatgpt-account-id"]) return below(new URL(CHATGPT), path.replace(VERSION, ""));
    return below(new URL(provider.origin), path);
  }

  return {
    through(text) {
      const base = parseBaseUrl(text, "the agent's base address");
      if (isOwn(base)) return text;
      const route = chosen?.pathname === "/" ? new URL(base.pathname + chosen.search, chosen) : (chosen ?? base);
      return `${own.origin}/via/${routes.push(route) - 1}`;
    },
    targetOf(path, headers) {
      const number = ROUTE.exec(path)?.[1];
      const base = number === undefined ? chosen : routes[Number(number)];
      if (base) return below(base, path.replace(ROUTE, ""));
      if (number === undefined) return usualTarget(path, headers);
      throw new PithError("not-found", "this address was given out by another proxy; start the agent again");
    },
  };
}

/** People give a base with or without its `/v1`. */
function below(base: URL, path: string): UpstreamTarget {
  const prefix = base.pathname.replace(/\/+$/, "");
  const joined = prefix + (prefix.endsWith("/v1") ? path.replace(VERSION, "") : path);
  const query = base.search && (path.includes("?") ? `&${base.search.slice(1)}` : base.search);
  return { base, path: joined.replace(/^(?!\/)/, "/") + query };
}

export interface UpstreamRequest extends UpstreamTarget {
  readonly method?: string;
  readonly headers: OutgoingHttpHeaders;
  readonly body: Buffer;
}

/** These speak of one connection, and not of the message. */
const HOP_HEADERS = /^(?:connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|host|expect)$/;

export function withoutHopHeaders(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  const named = headers.connection?.toLowerCase().split(/\s*,\s*/) ?? [];
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !HOP_HEADERS.test(name) && !named.includes(name)),
  );
}

/** Sends once, follows no redirect and sets no time limit: those are the client's choices. */
export function sendUpstream(
  { base, path, method, headers, body }: UpstreamRequest,
  signal: AbortSignal,
): Promise<IncomingMessage> {
  const length = body.length > 0 && { "content-length": body.length };
  const options = { ...urlToHttpOptions(base), path, method, headers: { ...headers, ...length }, signal };
  return new Promise((resolve, reject) => {
    const { request } = base.protocol === "https:" ? https : http;
    request({ ...options, agent: tunnelTo(base) }, resolve)
      .on("error", reject)
      .end(body);
  });
}
