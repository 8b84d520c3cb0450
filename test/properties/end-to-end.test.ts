import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import fc from "fast-check";
import { expect, test } from "vitest";
import { transformRequest } from "../../src/proxy/transform";
import { whatIf } from "../../src/report/what-if";
import { SAMPLES } from "../proxy/wires/samples";
import { conversation, jsonl } from "../report/what-if/transcripts";
import { stored } from "../retrieve/stored";
import { handlesIn, ROOT, sandbox } from "../support/sandbox";
import { expectBounded } from "../support/views";
import { damaged, misshapen } from "./damage";
import { expectFinite, holds, holdsWhenAccepted, SECONDS, unlessRefused } from "./holds";

const { edit, get, PithError } = createRequire(import.meta.url)(ROOT);
const contextOf = ({ cwd, env }) => ({ cwd, env, ownsProcess: false, warn() {} });
const log = (count: number) => Array.from({ length: count }, (_, n) => `INFO größe ${n} took ${n % 90}ms\r\n`).join("");

test("any bytes that a command prints come back exactly", () => {
  const { pith, write } = sandbox();
  const piece = fc.oneof(fc.uint8Array({ maxLength: 20_000, size: "max" }), damaged([log(900)]).map(Buffer.from));
  const check = (pieces) => {
    const bytes = Buffer.concat(pieces);
    const shown = pith(["run", "--", write("print", "#!/bin/sh\ncat bytes\n", 0o755), write("bytes", bytes)]);
    const [handle] = handlesIn(shown.stdout);
    expect((handle ? pith(["get", handle, "--raw"]) : shown).bytes.equals(bytes)).toBe(true);
  };
  return holds(fc.array(piece, { maxLength: 4 }), check, 5);
});

test("a page of stored output is bounded", () => {
  const box = stored("");
  const check = async ([text, budget, grep]) =>
    expectBounded((await get({ handle: box.put(`log\n${text}`), ranges: ["1-"], budget, grep }, box)).text, budget);
  return holds(fc.tuple(damaged([log(90)]), fc.constantFrom(300, 2500), fc.constantFrom(undefined, "o")), check, 10);
});

test("the proxy sends the same history again, except when it evicts", async () => {
  const context = contextOf(sandbox());
  const turn = fc.record({
    name: fc.constantFrom("Read", "Bash", "Write"),
    lines: fc.constantFrom(0, 3, 40, 120),
    written: fc.constantFrom(0, 60),
    minutes: fc.constantFrom(0, 0, 0, 1, 6, 90),
  });
  let [tasks, evictions] = [0, 0];
  const check = (turns) => {
    const messages = [{ role: "user", content: `Task ${tasks++}` }];
    let [now, before] = [0, ""];
    for (const [n, { name, lines, written, minutes }] of turns.entries()) {
      const [id, input] = [`toolu_${n}`, { command: "make", file_path: `${n}.ts`, content: log(written) }];
      messages.push({ role: "assistant", content: [{ type: "tool_use", id, name, input }] });
      messages.push({ role: "user", content: [{ type: "tool_result", tool_use_id: id, content: n + log(lines) }] });
      now += minutes * 60_000;
      const request = {
        path: "/v1/messages",
        body: JSON.stringify({ model: "claude-sonnet-4-5", tools: [{ name: "Bash" }], messages }),
      };
      const send = () => transformRequest(request, { now, policies: ["digest", "evict", "evict-inputs"] }, context);
      const { body, outcomes } = send();
      expect(outcomes.map(({ declined }) => declined)).not.toContain("fault");
      const evicted = outcomes.some(({ policy, handles }) => policy !== "digest" && handles);
      if (evicted) evictions++;
      expect(body.startsWith(before)).toBe(!evicted);
      expect(send().body).toBe(body);
      before = body.slice(0, -"]}".length);
    }
  };
  await holds(fc.array(turn, { minLength: 12, maxLength: 24 }), check, 4);
  if (!SECONDS) expect(evictions).toBeGreaterThan(0);
});

test.each(SAMPLES)("a misshapen $name request with nothing to shorten is forwarded as it came", ({ path, body }) => {
  const context = contextOf(sandbox());
  const check = (text) => {
    const sent = transformRequest({ path, body: text }, { policies: ["digest", "evict"] }, context);
    expect(sent.body).toBe(text);
    expect(sent.outcomes.map(({ declined }) => declined)).not.toContain("fault");
  };
  return holds(misshapen(body), check, 30);
});

const item = (payload) => ({ type: "response_item", timestamp: "2026-01-01T00:00:00Z", payload });
const said = (id, parentId, message) => ({ type: "message", id, parentId, message });
const TRANSCRIPTS = {
  claude: conversation(2, { tool: "Bash", input: { command: "make" }, result: "done" }),
  codex: [
    { type: "session_meta", payload: { id: "s" } },
    { type: "turn_context", payload: { model: "gpt-5" } },
    ...SAMPLES[1].body.input.map(item),
    { type: "event_msg", payload: { type: "token_count", info: { last_token_usage: { input_tokens: 9 } } } },
    { type: "compacted", payload: { message: "So far" } },
  ],
  pi: [
    { type: "session", version: 3, id: "s", cwd: "/" },
    said("a", null, { role: "assistant", model: "m", usage: { input: 9 }, content: [{ type: "toolCall", id: "c" }] }),
    said("b", "a", { role: "toolResult", toolCallId: "c", content: [{ type: "text", text: "done" }] }),
    { type: "compaction", id: "d", parentId: "b", summary: "So far", firstKeptEntryId: "a" },
  ],
};

test.each(Object.entries(TRANSCRIPTS))("a damaged %s transcript is refused, or gives finite figures", (_, lines) => {
  const box = sandbox();
  const check = (text) => {
    const figures = unlessRefused(() => whatIf([box.write("a.jsonl", text)], contextOf(box)));
    expectFinite(figures);
    return figures !== undefined;
  };
  const misshapenLines = misshapen(lines).map((json) => jsonl(JSON.parse(json)));
  return holdsWhenAccepted(fc.oneof(misshapenLines, damaged([jsonl(lines)])), check, 30);
});

test("an edit is applied, or changes nothing", () => {
  const box = sandbox();
  const source = "class A {\n  f() {\n    return 1;\n  }\n\n\tg() {\n    return 2;\n  }\n}\n";
  const check = async ([text, old, action]) => {
    const file = box.write("a.txt", text);
    const { status } = await edit({ edits: [{ file, old, [action]: "MARK" }] }, box).catch((error) => {
      expect(error).toBeInstanceOf(PithError);
      return { status: "refused" };
    });
    if (status === "refused") expect(readFileSync(file, "utf8")).toBe(text);
    else expect(readFileSync(file, "utf8")).toContain("MARK");
    return status !== "refused";
  };
  const old = damaged(["f() {\n  return 1;\n}", "return 2;"]);
  return holdsWhenAccepted(fc.tuple(damaged([source]), old, fc.constantFrom("new", "before", "after")), check, 30);
});
