import { describe, expect, test } from "vitest";
import { findEndpoint } from "../../../src/proxy/formats";
import { WaitingCalls } from "../../../src/proxy/formats/conversation-reader";
import { GOOGLE_STAND_IN } from "../../../src/proxy/formats/format";
import { readRequestHistory } from "../../../src/proxy/formats/history-reader";
import { isFolded, ripeAgent } from "./agent";
import { BINDING, UNBOUND } from "./providers";

const SOURCE = "export function tax(net) {\n  return net * RATE_OF_TAX;\n}";
const PNG = { mediaType: "image/png", data: "AAAA" };
const { openai, gemini } = BINDING;

const turnsOf = (path, body) =>
  readRequestHistory(findEndpoint(path).format, body, { model: "m", bindsReasoning: false }).history.turns;

/** The record of a conversation in which these items come shortly before the kept turns. */
function recordWith(provider, added) {
  const { items, send, box } = ripeAgent(provider);
  items.push(...added);
  for (const id of ["a", "b", "c"]) items.push(...provider.reply(items, id, "ls"), ...provider.result(id, "tax.js"));
  expect(isFolded(send().body)).toBe(true);
  return box.pith(["fold", "show"]).stdout;
}

const byFunction = (name, input, output) => [
  { type: "function_call", call_id: name, name, arguments: JSON.stringify(input) },
  { type: "function_call_output", call_id: name, output },
];

function byScript(commands, ...envelopes) {
  const input = commands.map((cmd) => `text(await tools.exec_command(${JSON.stringify({ cmd })}));`).join("\n");
  const printed = envelopes.map((fields) => JSON.stringify({ chunk_id: "2fe510", wall_time_seconds: 0.2, ...fields }));
  const output = ["Script completed\nWall time 0.2 seconds\nOutput:\n", ...printed];
  return [
    { type: "custom_tool_call", call_id: "script", name: "exec", input },
    {
      type: "custom_tool_call_output",
      call_id: "script",
      output: output.map((text) => ({ type: "input_text", text })),
    },
  ];
}

const byGemini = (command, printed) => {
  const [name, output] = ["run_shell_command", `<untrusted_context>\nOutput: ${printed}\n</untrusted_context>`];
  return [
    { role: "model", parts: [{ functionCall: { name, args: { command } }, thoughtSignature: GOOGLE_STAND_IN }] },
    { role: "user", parts: [{ functionResponse: { name, response: { output } } }] },
  ];
};

describe("a record sees through a host's wrapping", () => {
  const enveloped = (output, exit_code) => JSON.stringify({ output, metadata: { exit_code } });
  test.each([
    ["code mode", openai, (line, output, exit_code) => byScript([line], { exit_code, output })],
    ["Codex's metadata", openai, (command, output, exit) => byFunction("shell", { command }, enveloped(output, exit))],
    [
      "Gemini CLI's tag",
      gemini,
      (line, output, exit) => byGemini(line, `${output}${exit ? `\nExit Code: ${exit}` : ""}\nProcess Group PGID: 7`),
    ],
  ])("%s", (_, provider, run) => {
    const record = recordWith(provider, [...run("git push", "rejected", 1), ...run("cat tax.js", SOURCE, 0)]);
    expect(record).toContain("git push: exit 1");
    expect(record).toContain(`File tax.js, whole, as it now is:\n${SOURCE}\n\n`);
  });

  test("a script fails if one of its commands does, and a job keeps its id", () => {
    const both = byScript(["git push", "true"], { exit_code: 128, output: "denied" }, { exit_code: 0, output: "" });
    const record = recordWith(openai, [...both, ...byScript(["./serve"], { session_id: 4711, output: "up" })]);
    expect(record).toContain("git push true: exit 128");
    expect(record).toContain("./serve: running as 4711");
  });
});

describe("where a format cannot mark a failure", () => {
  test("a failed edit, write or read is not taken for a file's text", () => {
    const record = recordWith(openai, [
      ...byFunction("write", { path: "tax.js", content: SOURCE }, "Successfully wrote to tax.js"),
      ...byFunction("edit", { path: "tax.js", oldText: "RATE_OF_TAX", newText: "0" }, "Could not edit file: tax.js."),
      ...byFunction("write", { path: "locked.js", content: SOURCE }, "EACCES: permission denied, open 'locked.js'"),
      ...byFunction("read", { path: "gone.js" }, "ENOENT: no such file or directory, access 'gone.js'"),
    ]);
    expect(record.match(/File .*/g)).toEqual(["File tax.js, whole, as it now is:"]);
    expect(record).toContain(SOURCE);
    expect(record).toContain("files changed, latest first: tax.js\n");
  });

  test.each([
    ["edit", true],
    ["bash", false],
  ])("an error in the result of %s counts as one: %s", (name, isError) => {
    const messages = [
      { role: "assistant", tool_calls: [{ id: "c", function: { name, arguments: "{}" } }] },
      { role: "tool", tool_call_id: "c", content: "Error: no" },
    ];
    expect(turnsOf("/v1/chat/completions", { messages })[0].calls[0].result.isError).toBe(isError);
  });
});

describe("a tool's image that is sent in the user's role stays the tool's", () => {
  const expected = { calls: [{ result: { attachments: [PNG] } }], after: [{ text: "Go on" }, { attachments: [PNG] }] };

  test.each(["Attached image(s) from tool result:", "Attached media from tool result:"])("after %s", (text) => {
    const image = { type: "image_url", image_url: { url: "data:image/png;base64,AAAA" } };
    const messages = [
      { role: "assistant", tool_calls: [{ id: "c", function: { name: "read", arguments: "{}" } }] },
      { role: "tool", tool_call_id: "c", content: "Read image file" },
      { role: "user", content: [{ type: "text", text }, image] },
      { role: "user", content: [{ type: "text", text: "Go on" }, image] },
    ];
    expect(turnsOf("/v1/chat/completions", { messages })).toMatchObject([expected]);
  });

  test("beside Gemini's response", () => {
    const image = { inlineData: { mimeType: "image/png", data: "AAAA" } };
    const contents = [
      { role: "model", parts: [{ functionCall: { name: "read_file" } }] },
      { role: "user", parts: [{ functionResponse: { name: "read_file" } }, image, { text: "Go on" }, image] },
    ];
    expect(turnsOf(gemini.path, { contents })).toMatchObject([expected]);
  });
});

test("a model that calls the made-up tool itself still gets its next fold", () => {
  const { items, talk, pause, ledger } = ripeAgent(UNBOUND["DeepSeek by Responses"]);
  talk(1);
  const [{ index }] = ledger("fold");
  items.push(
    items.findLast(({ type }) => type === "reasoning"),
    ...byFunction("pith_fold", { index }, "unknown tool"),
  );
  talk(14, { policies: ["schemas"] });
  pause();
  talk(1);
  expect(ledger("fold")).toHaveLength(2);
});

test("parallel results in their order are paired with one comparison each", () => {
  const [waiting, ids] = [new WaitingCalls(), Array.from({ length: 1000 }, (_, id) => id)];
  let comparisons = 0;
  for (const id of ids) waiting.add(id);
  const paired = ids.map((id) => waiting.take((each) => ++comparisons > 0 && each === id));
  expect([paired, comparisons]).toEqual([ids, ids.length]);
});
