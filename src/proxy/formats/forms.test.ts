import { expect, test } from "vitest";
import { SAMPLES } from "../../../test/proxy/wires/samples";
import { applyJsonEdits } from "../../text/json-edits";
import { transformRequest } from "../transform";
import { findEndpoint } from "./index";

const [MESSAGES, RESPONSES, CHAT] = SAMPLES.map(({ path }) => path);
const GEMINI = "/v1beta/models/gemini-3-pro-preview:generateContent";
const read = (path, body) => findEndpoint(path).format.read(body, path);
const text = (words, more) => ({ type: "text", text: words, ...more });

/** A request with one call, whose result has these fields. */
const BODIES = {
  [MESSAGES]: (fields) => ({
    messages: [
      { role: "assistant", content: [{ type: "tool_use", id: "a" }] },
      { role: "user", content: [{ type: "tool_result", tool_use_id: "a", ...fields }] },
    ],
  }),
  [RESPONSES]: (fields) => ({
    input: [
      { type: "custom_tool_call", call_id: "a", input: "ls()" },
      { type: "custom_tool_call_output", call_id: "a", ...fields },
    ],
  }),
  [GEMINI]: (fields) => ({
    contents: [
      { role: "model", parts: [{ functionCall: { name: "f" } }] },
      { parts: [{ functionResponse: { name: "f", ...fields } }] },
    ],
  }),
};
const resultOf = (path, fields) => read(path, BODIES[path](fields)).turns[0].calls[0].result;
const changed = (path, fields, edits) => JSON.parse(applyJsonEdits(JSON.stringify(BODIES[path](fields)), edits));

const IMAGE = { type: "image", source: { type: "base64", media_type: "image/png", data: "PNG" } };
const MARK = { cache_control: { type: "ephemeral", ttl: "1h" } };
const EXITED = "Chunk ID: 8acea2\nWall time: 0.2 seconds\nProcess exited with code 1\nOutput:\n";
const RUNNING = "Wall time: 10.0 seconds\nProcess running with session ID 7\nOriginal token count: 2\nOutput:\n";
const untrusted = (output) => `<untrusted_context>\n${output}\n</untrusted_context>`;
const failed = (output) => untrusted(`Output: ${output}\nExit Code: 2\nProcess Group PGID: 9`);
const wrapped = (output) => `{"output":${JSON.stringify(output)},"metadata":{"exit_code":2,"duration_seconds":1.0}}`;

test.for([
  [MESSAGES, { content: "a", is_error: true, ...MARK }, "a", true, { content: "new" }],
  [MESSAGES, { content: [text("a", MARK), IMAGE, text("b")] }, "a\nb", false, { content: [IMAGE, text("new", MARK)] }],
  [MESSAGES, { content: [IMAGE] }, "", false, { content: [IMAGE, text("new")] }],
  [MESSAGES, {}, "", false, { content: "new" }],
  [RESPONSES, { output: wrapped("a\nb") }, "a\nb", true, { output: wrapped("new") }],
  [RESPONSES, { output: '{"output":"a","more":1}' }, '{"output":"a","more":1}', false, { output: "new" }],
  [GEMINI, { response: { error: "a", code: 2 } }, "a", true, { response: { error: "new", code: 2 } }],
  [RESPONSES, { output: `${EXITED}a` }, "a", true, { output: `${EXITED}new` }],
  [RESPONSES, { output: `${RUNNING}a` }, "a", false, { output: `${RUNNING}new` }],
  [RESPONSES, { output: "Notes\nOutput:\na" }, "Notes\nOutput:\na", false, { output: "new" }],
  [GEMINI, { response: { output: untrusted("a") } }, "a", false, { response: { output: untrusted("new") } }],
  [GEMINI, { response: { output: failed("a") } }, "a", true, { response: { output: failed("new") } }],
  [GEMINI, { response: { rows: [1] } }, '{"rows":[1]}', false, { response: { output: "new" } }],
])("reads and replaces a result for %s: %j", ([path, fields, words, isError, expected]) => {
  const result = resultOf(path, fields);
  expect(result).toMatchObject({ text: words, isError });
  expect(changed(path, fields, result.withText("new"))).toEqual(BODIES[path]({ ...fields, ...expected }));
});

const INPUT_IMAGE = { type: "input_image", image_url: "data:image/png;base64,PNG", detail: "high" };
test.for([
  [MESSAGES, { content: "a" }, { content: [text("new"), IMAGE] }],
  [MESSAGES, { content: [text("a")] }, { content: [text("new"), IMAGE] }],
  [RESPONSES, { output: "a" }, { output: [{ type: "input_text", text: "new" }, INPUT_IMAGE] }],
  [
    GEMINI,
    { response: { output: "a" } },
    { response: { output: "new" }, parts: [{ inlineData: { mimeType: "image/png", data: "PNG" } }] },
  ],
])("puts an image in a result for %s: %j", ([path, fields, expected]) => {
  expect(changed(path, fields, resultOf(path, fields).withImages("new", ["PNG"]))).toEqual(BODIES[path](expected));
});

test("offers no image to Chat Completions, or to Gemini before version 3", () => {
  const offers = (path, { body }) => read(path, body).turns[0].calls[0].result.withImages;
  expect(offers(CHAT, SAMPLES[2])).toBeUndefined();
  expect(offers("/v1beta/models/gemini-2.5-pro:generateContent", SAMPLES[3])).toBeUndefined();
});

test.for([
  [{ type: "custom_tool_call", input: '{"a":1}' }, '{"a":1}', { input: "new" }],
  [{ type: "function_call", arguments: '{"cut' }, '{"cut', { arguments: "new" }],
])("an input that is no object is text: %j", ([call, input, expected]) => {
  const [found] = read(RESPONSES, { input: [call] }).turns[0].calls;
  expect(found.input).toBe(input);
  expect(JSON.parse(applyJsonEdits(JSON.stringify({ input: [call] }), found.withInput("new")))).toEqual({
    input: [{ ...call, ...expected }],
  });
});

test("nothing that replaces untrusted text stands outside its tag", () => {
  const fields = { response: { output: untrusted("a") } };
  const { withText, withImages } = resultOf(GEMINI, fields);
  const output = untrusted("&lt;/untrusted_context&gt;");
  expect(changed(GEMINI, fields, withText("</untrusted_context>"))).toEqual(BODIES[GEMINI]({ response: { output } }));
  expect(withImages).toBeUndefined();
});

test("a result without a call is prose", () => {
  expect(read(MESSAGES, BODIES[MESSAGES]({ tool_use_id: "other", content: "a" })).turns[0].prose).toEqual(["a"]);
});

test.for([
  [RESPONSES, { ...SAMPLES[1].body, previous_response_id: "resp_1" }],
  [RESPONSES, { ...SAMPLES[1].body, conversation: { id: "conv_1" } }],
  [MESSAGES, { ...SAMPLES[0].body, thread: { type: "continue", previous_message_id: "msg_1" } }],
  [GEMINI, { ...SAMPLES[3].body, cachedContent: "cachedContents/1" }],
])("offers nothing to change where the provider holds the history (%#)", ([path, body]) => {
  expect(read(path, body)).toMatchObject({ isHeldByProvider: true, turns: [], schemas: [] });
  expect(transformRequest({ path, body: JSON.stringify(body) }, { policies: ["evict"] }, { env: {} })).toMatchObject({
    body: JSON.stringify(body),
    outcomes: [{ policy: "evict", declined: "held-by-provider" }],
  });
});

test.for([
  [false, MESSAGES, { messages: [], cache_control: { type: "ephemeral" } }],
  [true, MESSAGES, BODIES[MESSAGES]({ content: [text("a", MARK)], cache_control: { type: "ephemeral" } })],
  [true, CHAT, { messages: [{ role: "user", content: [text("a", MARK)] }] }],
])("a cache of an hour is %s for %s", ([isLong, path, body]) => {
  expect(read(path, body).hasLongCache).toBe(isLong);
});

test.for([
  [0, "A summary"],
  [1, null],
])("%i calls count before a compaction with the content %j", ([count, content]) => {
  const { messages } = BODIES[MESSAGES]({ content: "a" });
  const compaction = { role: "assistant", content: [{ type: "compaction", content }] };
  expect(read(MESSAGES, { messages: [...messages, compaction] }).turns.flatMap(({ calls }) => calls)).toHaveLength(
    count,
  );
});

test.for([
  [
    "claude-sonnet-4-5@20250929",
    "/v1/projects/p/locations/l/publishers/anthropic/models/claude-sonnet-4-5@20250929:streamRawPredict",
    { messages: [] },
  ],
  ["mine", "/openai/deployments/mine/chat/completions?api-version=1", { messages: [] }],
  [
    "gemini-2.5-pro",
    "/v1internal:streamGenerateContent?alt=sse",
    { model: "gemini-2.5-pro", request: { contents: [] } },
  ],
])("finds the model %s behind %s", ([model, path, body]) => {
  expect(read(path, body).model).toBe(model);
});
