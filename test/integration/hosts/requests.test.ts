import { expect, test } from "vitest";
import { findEndpoint } from "../../../src/proxy/formats";
import { applyJsonEdits } from "../../../src/text/json-edits";
import { hostSandbox } from "./harness";
import { WIRES } from "./wires";

const inCodeMode = (cmd) => ({ code: `text((await tools.exec_command(${JSON.stringify({ cmd })})).output)` });
const piSpeaks = (api) => (box) => {
  const mock = { baseUrl: `${box.url}/v1`, api, apiKey: "dummy", models: [{ id: "m", contextWindow: 1e6 }] };
  box.write("../.pi/agent/models.json", JSON.stringify({ providers: { mock } }));
};

test.for([
  { host: "claude", path: "/v1/messages?beta=true", args: ["--allowedTools", "Bash"] },
  { host: "codex", path: "/v1/responses", args: ["-m", "gpt-5.5"], before: "[^]*exited with code 0[^]*Output:\n" },
  { host: "codex", path: "/v1/responses", step: inCodeMode, before: "Script completed[^]*Output:\n" },
  { host: "pi", path: "/v1/messages" },
  { host: "pi", path: "/v1/chat/completions", prepare: piSpeaks("openai-completions") },
  {
    host: "gemini",
    path: "/v1beta/models/gemini-2.5-pro:streamGenerateContent?alt=sse",
    args: ["--yolo"],
    before: "<untrusted_context>\nOutput: ",
    after: "\nProcess Group .*\n</untrusted_context>",
  },
  { host: "opencode", path: "/v1/messages" },
])(
  "the proxy reads and changes what $host sends to $path",
  async ({ host, path, args, step, prepare, before = "", after = "" }) => {
    const box = await hostSandbox(host);
    prepare?.(box);
    const { requests } = await box.session(
      ["expr 4000 + 1", "expr 4000 + 2", "expr 4000 + 3"].map((command) => step?.(command) ?? command),
      { args },
    );
    const read = (body) => findEndpoint(path).format.read(body, path);
    const { model, opening, schemas, turns } = read(requests.at(-1));
    const calls = turns.flatMap((turn) => turn.calls);

    expect(model).not.toBe("");
    expect(opening.join("\n")).toMatch(/^"?go"?$/m);
    expect(schemas.map(({ schema }) => schema.type)).toContain("object");
    expect(turns.map((turn) => turn.calls.length)).toEqual([1, 1, 1]);
    expect(calls.map(({ input }) => JSON.stringify(input).match(/4000 \+ \d/)[0])).toEqual([
      "4000 + 1",
      "4000 + 2",
      "4000 + 3",
    ]);
    expect(calls.map(({ result }) => result.text.match(/\b400[1-3]$/m)[0])).toEqual(["4001", "4002", "4003"]);

    // A latch finds its place by content, so a turn must read the same in every later request.
    for (const [count, request] of requests.entries()) {
      expect(read(request).opening).toEqual(opening);
      expect(JSON.stringify(read(request).turns)).toBe(JSON.stringify(turns.slice(0, count)));
    }

    const changed = applyJsonEdits(
      JSON.stringify(requests.at(-1)),
      calls.flatMap(({ result }, n) => result.withText(`stub ${n}`)),
    );
    const received = WIRES.find((wire) => wire.path.test(path)).results(JSON.parse(changed));
    for (const n of [0, 1, 2]) expect(received[n].text).toMatch(new RegExp(`^${before}stub ${n}${after}$`));
  },
);
