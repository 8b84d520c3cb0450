// The limits of docs/settings.md, and smaller ones, that the tests of their own parts leave out.

import { truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "./support/sandbox";

const MB = 2 ** 20;

test.each([
  ["edit", "the request is over 32 MB; split it"],
  ["script", "the script is over 32 MB; split it"],
])("%s refuses input that never ends", (command, message) => {
  expect(sandbox().sh(`yes | pith ${command}`)).toMatchObject({ status: 1, stderr: `pith: ${message}\n` });
});

test("a broken edit request that is nested without end is bad JSON", () => {
  const { status, stderr } = sandbox().pith(["edit"], { input: "[".repeat(100_000) });
  expect([status, stderr]).toEqual([2, expect.stringContaining("bad JSON: Unexpected end")]);
});

test("the MCP server says why a message of over 10 MB ends it", () => {
  expect(sandbox().pith(["mcp"], { input: "x".repeat(11 * MB) }).stderr).toContain("a message is over 10 MB");
});

test("definitions below 500 levels of syntax are no symbols, and those around them still are", () => {
  const box = sandbox();
  const nested = Array.from({ length: 3000 }, (_, n) => `function f${n}() {\n`).join("") + "}\n".repeat(3000);
  box.write("deep.ts", `${nested}function last() {}\n`);
  const read = (name) => box.pith(["read", "--signature", `deep.ts#${name}`]).status;
  expect(["f200", "last", "f300"].map(read)).toEqual([0, 0, 1]);
});

test("settings that are nested without end are ignored, and the command runs", () => {
  const box = sandbox();
  box.settings(`exclude = ${"[".repeat(30_000)}${"]".repeat(30_000)}`);
  const { stdout, stderr } = box.pith(["digest"], { input: "done\n" });
  expect([stdout, stderr]).toEqual(["done\n", expect.stringMatching(/config\.toml:1: .*nested.*the file is ignored/)]);
});

test.each([
  ["case.json", 1],
  ["stdout", 256],
])("a case whose %s is over %i MB is refused", (name, megabytes) => {
  const box = sandbox();
  box.write("cases/a/case.json", '{"argv":["make"],"exit":0,"needles":[{"kind":"must","answer":["done"]}]}');
  box.write("cases/a/stdout", "done\n");
  truncateSync(box.write(`cases/a/${name}`, ""), megabytes * MB + 1);
  const { status, stdout, stderr } = box.pith(["eval", "cases"]);
  expect([status, stdout + stderr]).toEqual([1, expect.stringContaining(`${name}: larger than ${megabytes} MB`)]);
});

test("an agent's settings of over 256 MB are refused", () => {
  const box = sandbox();
  truncateSync(box.write("../.claude/settings.json", "{}"), 256 * MB + 1);
  const { status, stdout, stderr } = box.pith(["setup", "claude"]);
  expect([status, stdout + stderr]).toEqual([1, expect.stringContaining("settings.json: larger than 256 MB")]);
});

test("a hook does nothing with an event that never ends", () => {
  expect(sandbox().sh("yes | pith hook claude")).toMatchObject({ status: 0, stdout: "", stderr: "" });
});

test.each([
  ["client", "pith mcp --wrap -- cat < /dev/zero"],
  ["server", "pith mcp --wrap -- cat /dev/zero"],
])("a line that never ends, from a wrapped %s, ends the server", (sender, line) => {
  const { stdout, stderr } = sandbox().sh(line);
  expect([stdout, stderr]).toEqual(["", expect.stringContaining(`pith: a message from the ${sender} is over 64 MB`)]);
});

test("find says that there are more hits than 16 MB hold", () => {
  const box = sandbox();
  box.write("a.txt", `total ${"x".repeat(4000)}\n`.repeat(5000));
  expect(box.pith(["find", "total"]).stdout).toMatch(/^4,0\d\d hits in 1 file, and more: a path or --glob narrows/);
});

test("rewrite refuses more matches than 256 MB hold", () => {
  const box = sandbox();
  // ast-grep repeats the whole line with each match.
  box.write("a.js", `${"\n".repeat(1000)}${"f(1);".repeat(3000)}// ${"x".repeat(100_000)}\n`);
  const { status, stderr } = box.pith(["rewrite", "f($A)", "g($A)", "a.js"]);
  expect([status, stderr]).toEqual([1, "pith: too many matches; name fewer files\n"]);
});

test("a file of 8 MB takes 8 edits in one request, and no more", () => {
  const box = sandbox();
  const names = [..."abcdefghi"];
  box.write("a.txt", `${names.join("\n").padEnd(8 * MB - 1, "-")}\n`);
  const edit = (some) =>
    box.pith(["edit"], { input: JSON.stringify(some.map((old) => ({ file: "a.txt", old, new: "X" }))) }).stdout;
  expect(edit(names)).toMatch(/1 fault\nedits\[0\] a\.txt: a file of this size takes 8 edits at once; split/);
  expect(edit(names.slice(1))).toContain("a.txt +8 -8");
});

test("edits that inherit an anchor count against its file alone", () => {
  const box = sandbox();
  box.write("big.txt", `first\nsecond\n${"some words\n".repeat(MB / 10)}`);
  const small = Array.from({ length: 70 }, (_, n) => `<${n}>`);
  box.write("small.txt", `first\n${small.join("\n")}\n`);
  const editsOf = (file, olds) => {
    const [, anchor] = /at (\d+)/.exec(box.pith(["read", `${file}:1-1`]).stdout);
    return [{ at: `${anchor}:1`, new: "1st" }, ...olds.map((old) => ({ old, new: "X" }))];
  };
  const input = JSON.stringify([...editsOf("big.txt", ["second"]), ...editsOf("small.txt", small)]);
  expect(box.pith(["edit"], { input }).stdout).toMatch(/big.txt \+2 -2.*small.txt \+71 -71/s);
});

test("JSON of over 32 MB passes --lossless unchanged", () => {
  const input = `[${" ".repeat(32 * MB)}1]`;
  expect(sandbox().pith(["digest", "--lossless"], { input }).stdout === input).toBe(true);
});

test("a project of over 200,000 files is refused", () => {
  const box = sandbox();
  const input = Array.from({ length: 200_001 }, (_, n) => `100644 ${"1".repeat(40)}\t${1e6 + n}.ts\n`).join("");
  box.sh("git init -q && git update-index --index-info", { input });
  expect(box.pith(["map"])).toMatchObject({ status: 1, stderr: expect.stringContaining("holds over 200,000 files") });
});
