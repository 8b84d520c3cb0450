import { anthropic } from "./anthropic";
import { chat } from "./chat";
import type { ProviderFormat } from "./format";
import { gemini } from "./gemini";
import { responses } from "./responses";

export type { ProviderFormat };

const FORMATS = [anthropic, responses, chat, gemini];

export type RequestPurpose = "reply" | "count" | "summary";

/** The format and purpose of a request that carries a conversation. Listing models and the like have none. */
export function findEndpoint(path: string): { format: ProviderFormat; purpose: RequestPurpose } | undefined {
  const route = path.replace(/\/?(?:\?.*)?$/, "");
  for (const format of FORMATS) {
    if (format.path.test(route)) return { format, purpose: "reply" };
    for (const purpose of ["count", "summary"] as const)
      if (format.sidePaths?.[purpose]?.test(route)) return { format, purpose };
  }
  return undefined;
}

/** The wire of a request for a reply from the model. */
export function wireFor(path: string): ProviderFormat | undefined {
  const endpoint = findEndpoint(path);
  return endpoint?.purpose === "reply" ? endpoint.format : undefined;
}

/** The likeliest provider of any request, for its address and the form of its errors. */
export function guessProvider(path: string, headers: Readonly<Record<string, unknown>>): ProviderFormat {
  const hasHeader = (pattern: RegExp) => Object.keys(headers).some((name) => pattern.test(name));
  const isAnthropic =
    hasHeader(/^(?:anthropic-|x-api-key$)/i) ||
    /^Bearer sk-ant-/.test(String(headers.authorization)) ||
    /^\/(?:v1\/messages|api)\//.test(path);
  const isGoogle = hasHeader(/^x-goog-/i) || /^\/(?:upload\/)?v1(?:alpha|beta|internal)|[?&]key=/.test(path);
  return findEndpoint(path)?.format ?? (isAnthropic ? anthropic : isGoogle ? gemini : responses);
}
