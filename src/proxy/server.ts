import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { ProxyAddresses } from "../hosts/host";
import { errorCode, errorMessage, PithError } from "../text/errors";
import { copyStream } from "./bodies";
import { type ProxyContext, refuseRequest, relayRequest } from "./exchange";
import { createUpstreams, isLoopbackAt, withoutHopHeaders } from "./upstream";

export interface RunningProxy extends ProxyAddresses {
  wasUsed(): boolean;
  /** Ends every connection, and waits until each request is recorded. */
  stop(): Promise<void>;
}

const CLIMBING = /(?:\/|\\|%2f|%5c)(?:\.|%2e){2}(?:\/|\\|%2f|%5c|$)/i;

export async function startProxy(
  port: number,
  upstream: URL | undefined,
  context: ProxyContext,
): Promise<RunningProxy> {
  // An idle connection is the client's to close: it might be sending just as we did.
  const server = createServer({ keepAliveTimeout: 0 });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error) => {
    const cause = errorCode(error) === "EADDRINUSE" ? "it is in use" : errorMessage(error);
    throw new PithError("refused", `cannot listen on port ${port}: ${cause}; give another, or --port 0`);
  });
  // Until it is ready, it must not keep alive a process that has failed.
  server.unref();
  const own = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  const { through, targetOf } = createUpstreams(own, upstream, context.env);
  const pending = new Set<Promise<unknown>>();
  let wasUsed = false;

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, headers, url: path = "" } = request;
    try {
      const objection = objectionTo(request, own);
      if (objection) return refuseRequest({ path, headers }, response, ...objection);
      const copy = copyStream(request);
      // Even a body that is too large is read to its end, or the client would see a broken pipe and not the answer.
      await once(request, "end");
      const body = copy();
      if (!body)
        return refuseRequest({ path, headers }, response, 413, "the request is over 64 MB; shorten the conversation");
      await relayRequest(
        { ...targetOf(path, headers), method, headers: withoutHopHeaders(headers), body },
        response,
        context,
      );
    } catch (error) {
      refuseRequest({ path, headers }, response, error instanceof PithError ? 400 : 500, errorMessage(error));
    }
  }

  server.ref().on("request", (request, response) => {
    const serving = serve(request, response).finally(() => pending.delete(serving));
    pending.add(serving);
    wasUsed = true;
  });
  return {
    address: own.origin,
    through,
    wasUsed: () => wasUsed,
    async stop() {
      server.close().closeAllConnections();
      await Promise.all(pending);
    },
  };
}

function objectionTo({ headers, url = "" }: IncomingMessage, own: URL): [status: number, why: string] | undefined {
  const { host = "", origin, upgrade, "sec-fetch-site": site = "none" } = headers;
  const hosts = origin === undefined ? [host] : [host, origin.replace(/^http:\/\//, "")];
  if (!hosts.every((each) => isLoopbackAt(each, own.port)) || !["none", "same-origin"].includes(site))
    return [403, `it serves no web page and no other name; call it from a program, as ${own.origin}`];
  if (!url.startsWith("/") || CLIMBING.test(url.replace(/\?.*/s, "")))
    return [400, "the path is malformed; give one such as /v1/messages"];
  // On this status Codex turns to plain requests at once.
  return upgrade?.toLowerCase() === "websocket" ? [426, "it carries no WebSocket; use plain requests"] : undefined;
}
