// The list of provider formats, and how a request's path and headers tell which one it has.

import { anthropicFormat } from "./anthropic";
import { chatFormat } from "./chat";
import type { ProviderFormat } from "./format";
import { geminiFormat } from "./gemini";
import { responsesFormat } from "./responses";

export const PROVIDER_FORMATS = [anthropicFormat, responsesFormat, chatFormat, geminiFormat];

/** What a request asks for: the model's next reply, a count of its tokens, or a summary of the conversation. */
export type RequestPurpose = "reply" | "count" | "summary";

/** The format and purpose of a request that carries a conversation. A listing of models and the like have none. */
export function findEndpoint(path: string): { format: ProviderFormat; purpose: RequestPurpose } | undefined {
  const route = path.replace(/\/?(?:\?.*)?$/, "");
  for (const format of PROVIDER_FORMATS) {
    if (format.path.test(route)) return { format, purpose: "reply" };
    for (const purpose of ["count", "summary"] as const)
      if (format.sidePaths?.[purpose]?.test(route)) return { format, purpose };
  }
  return undefined;
}

/** The likeliest provider of any request, such as `GET /v1/models`. It decides the address and the form of errors. */
export function guessProvider(path: string, headers: Readonly<Record<string, unknown>>): ProviderFormat {
  const endpoint = findEndpoint(path);
  if (endpoint) return endpoint.format;
  const hasHeader = (pattern: RegExp) => Object.keys(headers).some((name) => pattern.test(name));
  const isAnthropic =
    hasHeader(/^(?:anthropic-|x-api-key$)/i) ||
    /^Bearer sk-ant-/.test(String(headers.authorization)) ||
    /^\/(?:v1\/messages|api)\//.test(path);
  if (isAnthropic) return anthropicFormat;
  const isGoogle = hasHeader(/^x-goog-/i) || /^\/(?:upload\/)?v1(?:alpha|beta|internal)|[?&]key=/.test(path);
  return isGoogle ? geminiFormat : responsesFormat;
}
