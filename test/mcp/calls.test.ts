import { expect, test } from "vitest";
import { putBytes } from "../../src/store/artifact-writer";
import { writableStore } from "../../src/store/location";
import { handlesIn, sandbox } from "../support/sandbox";
import { answer, connect, refusal } from "./client";

const lines = (count, line) => Array.from({ length: count }, (_, index) => `${line(index + 1)}\n`).join("");
const LOG = lines(5000, (n) => (n === 2500 ? "ERROR pool exhausted on shard 4" : `INFO order ${n} routed`));
const stored = (box, text) => putBytes(writableStore(box.env), Buffer.from(text));

/** A hint's words as fields, by the rule in the tool's description. */
function callFor(hint) {
  const [handle, ...words] = hint.split(" ").slice(2);
  const input = { handle };
  while (words.length > 0) {
    const word = words.shift();
    if (!word.startsWith("-")) input.ranges = [word];
    else input[word.replace(/^-+/, "")] = ["-i", "-F"].includes(word) || words.shift();
  }
  return input;
}

test("a digest's handle works in the shell, and in a later server in another folder", async () => {
  const box = sandbox();
  box.write("logs/a b.log", LOG);
  const view = await (await connect(box)).digest("logs/a b.log");
  expect(view).toEqual(answer(box.pith(["digest", "logs/a b.log"]).stdout));
  expect(view.text).toContain("2500: ERROR pool exhausted");
  const [handle] = handlesIn(view.text);
  expect(box.pith(["get", handle, "--raw"]).stdout).toBe(LOG);

  const { call } = await connect(box, { cwd: box.home });
  expect(await call("get", { handle, ranges: ["7"] })).toEqual(answer("7: INFO order 7 routed\n"));
  expect((await call("more", { op: "store list" })).text).toContain(handle);
  expect((await call("get", { handle, grep: "absent" })).isError).toBe(false);
});

test.each([
  [{}, { ranges: ["1-900"] }],
  [{ PITH_BUDGET: "50000" }, { ranges: ["1-900"] }],
  [{}, { ranges: ["1-900"], grep: "info", ignoreCase: true, fixed: true, budget: 90_000 }],
])("hints lead through every line, a page at a time: %j %j", async (env, first) => {
  const box = sandbox(env);
  const { call } = await connect(box);
  const shown = [];
  for (let input = { handle: stored(box, LOG), ...first }; input; ) {
    const { text } = await call("get", input);
    shown.push(...text.match(/^\d+: .*\n/gm));
    const hint = /next: (pith get .*)\]\n$/.exec(text)?.[1];
    input = hint && callFor(hint);
  }
  expect(shown.join("")).toBe(lines(900, (n) => `${n}: INFO order ${n} routed`));
});

test("text that would pass whole in a shell is paged, and none of it is lost", async () => {
  const box = sandbox();
  const text = LOG.slice(0, 20_000);
  box.write("a.log", text);
  const { call } = await connect(box);
  const page = await call("more", { op: "digest", input: { file: "a.log", command: "cat a.log" } });
  expect(page.text).toMatch(/^1: INFO order 1 routed\n/);
  expect(box.pith(["get", handlesIn(page.text)[0], "--raw"]).stdout).toBe(text);
});

test("a wrong call is an error result with the next step", async () => {
  const { call } = await connect(sandbox());
  const help = await call("more", { op: "digest", help: true });
  expect(JSON.parse(help.text.split("input: ")[1]).required).toEqual(["file"]);
  expect(await call("more", { op: "digest" })).toEqual({ text: `pith: file is missing\n${help.text}`, isError: true });
  const cases = [
    ["get", { handle: "0123456789" }, "unknown handle 0123456789"],
    ["get", { handle: "0123456789", grap: "x" }, "did you mean grep?"],
    ["get", { handle: "0123456789", raw: true }, "no field raw here"],
    ["more", { op: "digets" }, "did you mean digest"],
    ["more", { op: "get" }, "call the tool get"],
    ["more", { op: "run", input: { command: ["true"] } }, 'more has no op "run"'],
    ["more", { op: "store purge" }, 'more has no op "store purge"'],
    ["more", { op: "digest", input: { file: "-" } }, "give file"],
    ["digest", { file: "a" }, 'call the tool more with op "digest"'],
  ];
  for (const [tool, input, words] of cases) expect(await call(tool, input)).toEqual(refusal(words));
});

test("a wild pattern holds up no other call, and jq's failure is only a result", async () => {
  const box = sandbox();
  const { call } = await connect(box);
  const [wild, json] = [stored(box, `${"a".repeat(60)}!\n`), stored(box, '{"a":[1,2]}')];
  const slow = call("get", { handle: wild, grep: "^(a+)+\\1$" });
  expect(await Promise.race([slow, call("get", { handle: json, jq: ".a[1]" })])).toEqual(answer("2\n"));
  expect(await call("get", { handle: json, jq: ".[" })).toEqual(refusal("bad filter"));
  expect((await slow).isError).toBe(true);
});
