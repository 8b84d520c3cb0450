// The proxy's HTTP server: listens on loopback, turns away what is not a local program, and relays the rest.

import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { ProxyAddresses } from "../hosts/host";
import { recordFaults } from "../store/faults";
import { errorCode, errorMessage, noteFault, PithError } from "../text/errors";
import { copyStream } from "./bodies";
import { type ProxyContext, refuseRequest, relayRequest } from "./exchange";
import { createUpstreams, isLoopbackAt, withoutHopHeaders } from "./upstream";

export interface RunningProxy extends ProxyAddresses {
  wasUsed(): boolean;
  /** Ends every connection, and waits until each request is recorded. */
  stop(): Promise<void>;
}

/** A `..` step, however it is encoded. It could lead out of the path that an upstream's address names. */
const CLIMBING_PATH = /(?:\/|\\|%2f|%5c)(?:\.|%2e){2}(?:\/|\\|%2f|%5c|$)/i;

/** `upstream` is where the user wants every request to go. Without it, each goes to its gateway or provider. */
export async function startProxy(
  port: number,
  upstream: URL | undefined,
  context: ProxyContext,
): Promise<RunningProxy> {
  // Only the client closes an idle connection: if the proxy did, the client might be sending on it at that moment.
  const server = createServer({ keepAliveTimeout: 0 });
  await once(server.listen(port, "127.0.0.1"), "listening").catch((error) => {
    const cause = errorCode(error) === "EADDRINUSE" ? "it is in use" : errorMessage(error);
    throw new PithError("refused", `cannot listen on port ${port}: ${cause}; give another, or --port 0`);
  });
  // The upstream may still be refused, and the socket must not then keep the process alive.
  server.unref();
  const own = new URL(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  const { through, findTarget } = createUpstreams(own, upstream, context.env);
  const pending = new Set<Promise<unknown>>();
  let wasUsed = false;

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { method, headers, url: path = "" } = request;
    try {
      const objection = findObjection(request, own);
      if (objection) return refuseRequest({ path, headers }, response, ...objection);
      const takeCopy = copyStream(request);
      // Even a body that is too large is read to its end, or the client would see a broken pipe and not the answer.
      await once(request, "end");
      const body = takeCopy();
      if (!body)
        return refuseRequest({ path, headers }, response, 413, "the request is over 64 MB; shorten the conversation");
      await relayRequest(
        { ...findTarget(path, headers), method, headers: withoutHopHeaders(headers), body },
        response,
        context,
      );
    } catch (error) {
      // A client that leaves in the middle of its request is no fault of pith's.
      if (request.complete && !(error instanceof PithError)) noteFault("the proxy", error);
      refuseRequest({ path, headers }, response, error instanceof PithError ? 400 : 500, errorMessage(error));
    } finally {
      recordFaults(context);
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

/**
 * Why a request is turned away. A web page can reach loopback too, by its address or under a name of its own, so `Host`
 * and `Origin` must name the proxy itself.
 */
function findObjection({ headers, url = "" }: IncomingMessage, own: URL): [status: number, why: string] | undefined {
  const { host = "", origin, upgrade, "sec-fetch-site": site = "none" } = headers;
  const hosts = origin === undefined ? [host] : [host, origin.replace(/^http:\/\//, "")];
  if (!hosts.every((each) => isLoopbackAt(each, own.port)) || !["none", "same-origin"].includes(site))
    return [403, `it serves no web page and no other name; call it from a program, as ${own.origin}`];
  if (!url.startsWith("/") || CLIMBING_PATH.test(url.replace(/\?.*/s, "")))
    return [400, "the path is malformed; give one such as /v1/messages"];
  // Codex tries a WebSocket first, and on this status turns to plain requests at once.
  return upgrade?.toLowerCase() === "websocket" ? [426, "it carries no WebSocket; use plain requests"] : undefined;
}
