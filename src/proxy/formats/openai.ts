// What OpenAI's two formats, Responses and Chat Completions, have in common: usage, errors and the input of a call.

import { attempt } from "../../text/errors";
import { applyJsonEdits, type JsonEdit } from "../../text/json-edits";
import type { RequestCall } from "../conversation";
import { BodyCursor, isJsonObject } from "./body-cursor";
import type { ProviderFormat } from "./format";

export const OPENAI_BASICS: Pick<ProviderFormat, "origin" | "gateway" | "readUsage" | "errorBody"> = {
  origin: "https://api.openai.com",
  gateway: { variable: "OPENAI_BASE_URL", hasVersion: true },

  readUsage(parsed) {
    const event = BodyCursor.of(parsed);
    const usage = (event.get("response").exists ? event.get("response") : event).get("usage");
    const prompt = usage.get("input_tokens", "prompt_tokens").count;
    if (prompt === undefined) return undefined;
    const details = usage.get("input_tokens_details", "prompt_tokens_details");
    const cacheRead = details.get("cached_tokens").count ?? 0;
    const written = details.get("cache_write_tokens").count ?? 0;
    const long = Math.min(written, details.get("cache_write_tokens_details").get("ttl_12h_tokens").count ?? 0);
    const output = usage.get("output_tokens", "completion_tokens").count ?? 0;
    // OpenAI counts cached tokens among those of the prompt, and the ledger keeps them apart.
    return {
      input: Math.max(0, prompt - cacheRead - written),
      cacheRead,
      cacheWrite: written - long,
      ...(long > 0 && { longCacheWrite: long }),
      output,
    };
  },

  errorBody: (status, message) => ({
    error: { message, type: status < 500 ? "invalid_request_error" : "server_error", param: null, code: null },
  }),
};

/** The object that a string holds as JSON, and a way to change it that keeps the rest of the string. */
export function parseObjectInString(
  string: BodyCursor,
): { object: BodyCursor; wrap(edits: JsonEdit[]): JsonEdit[] } | undefined {
  const { text = "" } = string;
  if (!/^\s*\{/.test(text)) return undefined;
  const parsed: unknown = attempt(() => JSON.parse(text));
  if (parsed === undefined) return undefined;
  return { object: BodyCursor.of(parsed), wrap: (edits) => string.become(applyJsonEdits(text, edits)) };
}

/**
 * Reads a call's input. A function's is JSON in a string, unless the model erred. A free-form tool's is taken as it is.
 */
export function readCallInput(call: BodyCursor): Pick<RequestCall, "input" | "withInput"> {
  const inner = parseObjectInString(call.get("arguments"));
  if (inner) return { input: inner.object.value ?? {}, withInput: (next) => inner.wrap(inner.object.become(next)) };
  const field = call.get("arguments", "input", "action", "operation");
  const spell = (next: RequestCall["input"]) =>
    isJsonObject(next) && field.text !== undefined ? JSON.stringify(next) : next;
  return { input: field.value ?? {}, withInput: (next) => field.become(spell(next)) };
}
