// Where a request goes, and sending it there. Only configuration names a place: a request merely picks among those.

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
  /** Where a request that came to the proxy goes on to. */
  findTarget(path: string, headers: IncomingHttpHeaders): UpstreamTarget;
}

/** Where Codex's requests go when its user has signed in with ChatGPT, and has no key. */
const CHATGPT = "https://chatgpt.com/backend-api/codex";
const VERSION_PREFIX = /^\/v1(?=\/)/;
/** A host that the proxy starts is given an address such as `/via/0` for each base address that it had. */
const ROUTE_PREFIX = /^\/via\/(\d+)(?=[/?]|$)/;

/** An error names the address by `label`, and never repeats it, since it may hold a password. */
export function parseBaseUrl(text: string, label: string): URL {
  const url = attempt(() => new URL(text));
  if (url?.protocol === "http:" || url?.protocol === "https:") return url;
  throw new PithError("usage", `${label} must be an address that starts with http:// or https://`);
}

/** Whether a host, such as `localhost:7484`, is this port of this machine. */
export const isLoopbackAt = (host: string, port: string): boolean =>
  ["127.0.0.1", "localhost", "[::1]"].some((name) => host.toLowerCase() === `${name}:${port}`);

/** `own` is the proxy's address, and `chosen` the upstream that the user gave. */
export function createUpstreams(own: URL, chosen: URL | undefined, env: Env): Upstreams {
  const routes: URL[] = [];
  const isOwn = (url: URL) => isLoopbackAt(url.host, own.port);
  if (chosen && isOwn(chosen)) throw new PithError("usage", "the upstream is the proxy itself; give another --port");

  /** The gateway that the environment names, or else the provider itself. */
  function findUsualTarget(path: string, headers: IncomingHttpHeaders): UpstreamTarget {
    const provider = guessProvider(path, headers);
    const { variable, hasVersion } = provider.gateway;
    const gateway = env[variable] ? parseBaseUrl(env[variable], variable) : undefined;
    // A shell that points its programs at the proxy may have started the proxy too.
    if (gateway && !isOwn(gateway)) return joinToBase(gateway, hasVersion ? path.replace(VERSION_PREFIX, "") : path);
    if (headers["chatgpt-account-id"]) return joinToBase(new URL(CHATGPT), path.replace(VERSION_PREFIX, ""));
    return joinToBase(new URL(provider.origin), path);
  }

  return {
    through(text) {
      const base = parseBaseUrl(text, "the agent's base address");
      if (isOwn(base)) return text;
      // An upstream without a path of its own keeps the path of the host's base.
      const route = chosen?.pathname === "/" ? new URL(base.pathname + chosen.search, chosen) : (chosen ?? base);
      routes.push(route);
      return `${own.origin}/via/${routes.length - 1}`;
    },
    findTarget(path, headers) {
      const number = ROUTE_PREFIX.exec(path)?.[1];
      const base = number === undefined ? chosen : routes[Number(number)];
      if (base) return joinToBase(base, path.replace(ROUTE_PREFIX, ""));
      if (number === undefined) return findUsualTarget(path, headers);
      throw new PithError("not-found", "this address was given out by another proxy; start the agent again");
    },
  };
}

/**
 * Puts a request's path below a base, with both queries. People give a base with or without `/v1`, so it is not
 * doubled.
 */
function joinToBase(base: URL, path: string): UpstreamTarget {
  const prefix = base.pathname.replace(/\/+$/, "");
  const joined = prefix + (prefix.endsWith("/v1") ? path.replace(VERSION_PREFIX, "") : path);
  const query = base.search && (path.includes("?") ? `&${base.search.slice(1)}` : base.search);
  return { base, path: joined.replace(/^(?!\/)/, "/") + query };
}

export interface UpstreamRequest extends UpstreamTarget {
  readonly method?: string;
  readonly headers: OutgoingHttpHeaders;
  readonly body: Buffer;
}

/** The headers that speak of one connection, and not of the message. A proxy does not pass them on. */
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
