// Sends pith's own requests through the user's HTTP proxy.

import type { Agent } from "node:http";
import { HttpsProxyAgent } from "https-proxy-agent";
import { getProxyForUrl } from "proxy-from-env";

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

const tunnels = new Map<string, Agent>();

/**
 * Gives the agent for a URL by `HTTPS_PROXY`, `NO_PROXY` and their kin, which Node does not heed. Loopback goes direct.
 */
export function tunnelTo(base: URL): Agent | undefined {
  const proxy = LOOPBACK.test(base.hostname) ? "" : getProxyForUrl(base.href);
  if (proxy && !tunnels.has(proxy)) tunnels.set(proxy, new HttpsProxyAgent(proxy, { keepAlive: true }));
  return tunnels.get(proxy);
}
