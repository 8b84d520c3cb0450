import { expect, test } from "vitest";
import { SAMPLES } from "../../../test/proxy/wires/samples";
import { readUsage } from "../bodies";
import { findEndpoint, guessProvider } from "./index";

const [anthropic, responses, chat, gemini] = SAMPLES.map(({ path }) => findEndpoint(path).format);

test.for([
  ["/v1/messages?beta=true", {}, "anthropic", true],
  ["/gateway/anthropic/v1/messages/", {}, "anthropic", true],
  ["/backend-api/codex/responses", {}, "responses", true],
  ["/api/v1/chat/completions", { "x-api-key": "k" }, "chat", true],
  ["/v1beta/models/m:streamGenerateContent?alt=sse", {}, "gemini", true],
  ["/v1/messages/count_tokens", {}, "anthropic", false],
  ["/v1/models", { "anthropic-version": "2023-06-01" }, "anthropic", false],
  ["/v1/models", { authorization: "Bearer sk-ant-dummy" }, "anthropic", false],
  ["/v1/models", { "x-goog-api-key": "k" }, "gemini", false],
  ["/v1beta/models/m:countTokens", {}, "gemini", false],
  ["/v1/models?next=/v1/messages", { authorization: "Bearer k" }, "responses", false],
  ["/v1/responses/compact", {}, "responses", false],
  ["/v1/threads/t/messages", {}, "responses", false],
])("%s with %j goes to %s", ([path, headers, name, asksTheModel]) => {
  expect(guessProvider(path, headers).name).toBe(name);
  const endpoint = findEndpoint(path);
  expect(endpoint?.purpose === "reply" ? endpoint.format.name : undefined).toBe(asksTheModel ? name : undefined);
});

const USAGE = { input: 10, cacheRead: 700, cacheWrite: 90, output: 5 };
const fromAnthropic = {
  input_tokens: 10,
  cache_read_input_tokens: 700,
  cache_creation_input_tokens: 90,
  output_tokens: 5,
};
const start = (more) => ({
  type: "message_start",
  message: { usage: { ...fromAnthropic, output_tokens: 1, ...more } },
});
const delta = (usage) => ({ type: "message_delta", usage });
const details = { cached_tokens: 700, cache_write_tokens: 90 };
const fromResponses = { input_tokens: 800, input_tokens_details: details, output_tokens: 5 };
const fromChat = { prompt_tokens: 800, prompt_tokens_details: details, completion_tokens: 5 };
const usageMetadata = {
  promptTokenCount: 710,
  cachedContentTokenCount: 700,
  candidatesTokenCount: 2,
  thoughtsTokenCount: 3,
};
const iterations = [
  { type: "compaction", input_tokens: 1000, output_tokens: 50 },
  { type: "message", ...fromAnthropic },
];

test.for([
  ["a whole reply", anthropic, [{ type: "message", usage: fromAnthropic }], {}],
  ["a stream", anthropic, [start(), { type: "ping" }, delta({ input_tokens: null, output_tokens: 5 })], {}],
  [
    "a cache of an hour",
    anthropic,
    [start({ cache_creation: { ephemeral_1h_input_tokens: 60 } }), delta(fromAnthropic)],
    { cacheWrite: 30, longCacheWrite: 60 },
  ],
  ["a compaction", anthropic, [start(), delta({ ...fromAnthropic, iterations })], { input: 1010, output: 55 }],
  ["a whole reply", responses, [{ object: "response", usage: fromResponses }], {}],
  ["a stream", responses, [{ response: { usage: null } }, { response: { usage: fromResponses } }], {}],
  ["a stream", chat, [{ usage: null }, { choices: [], usage: fromChat }], {}],
  ["a stream", gemini, [{ usageMetadata: { promptTokenCount: 710 } }, { usageMetadata }], { cacheWrite: 0 }],
  ["a list of events", gemini, [[{}, { usageMetadata }, {}]], { cacheWrite: 0 }],
  ["Code Assist", gemini, [{ response: { usageMetadata } }], { cacheWrite: 0 }],
])("the usage of %s has parts that do not overlap (%#)", ([, format, events, differences]) => {
  const stream = events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join("");
  expect(readUsage(stream, format)).toStrictEqual({ ...USAGE, ...differences });
});

test("an error has the provider's own form", () => {
  const message = "why";
  expect(anthropic.errorBody(413, message)).toEqual({ type: "error", error: { type: "request_too_large", message } });
  expect(anthropic.errorBody(502, message)).toEqual({ type: "error", error: { type: "api_error", message } });
  expect(chat.errorBody(502, message)).toEqual({ error: { message, type: "server_error", param: null, code: null } });
  expect(gemini.errorBody(502, message)).toEqual({ error: { code: 502, message, status: "UNAVAILABLE" } });
});

test("what OpenAI writes for 12 hours is counted apart", () => {
  const input_tokens_details = { ...details, cache_write_tokens_details: { ttl_12h_tokens: 60, ttl_30m_tokens: 30 } };
  const usage = findEndpoint("/v1/responses").format.readUsage({ usage: { ...fromResponses, input_tokens_details } });
  expect(usage).toEqual({ input: 10, cacheRead: 700, cacheWrite: 30, longCacheWrite: 60, output: 5 });
});
