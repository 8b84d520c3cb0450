// Each fault that `npm run fuzz` has found, with the others of its kind.

import { describe, expect, test } from "vitest";
import { parseEditRequest } from "../../src/code/edit/request";
import { findNewSyntaxError } from "../../src/code/edit/syntax";
import { SqlSchema } from "../../src/code/graph/sql/schema";
import { parseFile } from "../../src/code/parse/parse";
import { checkCommand } from "../../src/hosts/permissions/guard";
import { matchesGlob } from "../../src/hosts/permissions/wildcard";
import { editDocument } from "../../src/hosts/setup/edit/document";
import { compilePattern } from "../../src/output/get/grep-pattern";
import { inferIntent } from "../../src/output/intent";
import { formatRanges, parseRanges } from "../../src/text/ranges";
import { linesOf, stored } from "../retrieve/stored";
import { mockBucket } from "../support/bucket";
import { podList } from "../support/pods.mjs";
import { handlesIn, sandbox } from "../support/sandbox";
import { exactTokens } from "../support/tokens";
import { checkedView, digest } from "../support/views";

describe("JSON nested deeper than the stack", () => {
  const deep = "[".repeat(30_000) + "]".repeat(30_000);

  test("is refused in a host's settings", () => {
    expect(() => editDocument("a.json", `{"a":${deep}}`, ["b"], 1)).toThrow("a.json: nested too deep; mend it");
  });

  test("can be edited", async () => {
    expect(await findNewSyntaxError({ path: "a.json", after: deep })).toBeUndefined();
  });

  test("in a manifest hides no import", () => {
    const { write, pith } = sandbox();
    for (const name of ["tsconfig.json", "package.json"]) write(name, `{"a":${deep}}`);
    write("a.ts", 'import "left-pad";\nimport "./b";\n');
    write("b.ts", "export {};\n");
    expect(pith(["graph", "deps", "a.ts"])).toMatchObject({ status: 0, stdout: expect.stringContaining("b.ts") });
  });
});

test("a line break in bad JSON does not break the error that quotes it", () => {
  expect(() => parseEditRequest('{"edits":\n[x]}')).toThrow(/^bad JSON: .*"edits": \[x\].*$/);
});

describe("text that repeats itself keeps to a budget", () => {
  const ideographs = linesOf(12, (n) => `${"語".repeat(300)} ${n};`);
  const headings = linesOf(300, (n) => `<h2 class="note of today">Part ${n}</h2>`);

  test.each([
    ["an ideograph", ideographs, 300],
    ["escapes", JSON.stringify(podList(9), null, 2).slice(0, 12_000).replaceAll(" ", "\\ud800"), 2500],
    ["short headings", `<!doctype html><html><title>Status</title>\n<p>\nodd\n</p>\n${headings}`, 1000],
    [
      "words between backticks",
      linesOf(83, (n) =>
        `keeps ${"x".repeat(n % 40)} in a cart with several lines of large zero amount;`.replaceAll(" ", "`"),
      ),
      1000,
    ],
  ])("in a view of %s", (_, text, budget) => {
    expect(checkedView(text, { budget, failed: true, focus: "error" })).toBeDefined();
  });

  test("in pages", () => {
    expect(stored(ideographs).pages(["1-4", "--budget", "1000"], 1000)).toHaveLength(2);
  });
});

describe("input on which a library's parser is very slow", () => {
  const line = `cat ${"$(".repeat(400_000)}`;

  test("gives no hints as a shell line", () => {
    expect(inferIntent(line, [])).toEqual(inferIntent("", []));
  });

  test("is refused where a host's rules must be checked", () => {
    expect(() => checkCommand(line, sandbox({ CLAUDECODE: "1" }))).toThrow("rules, so split it up; nothing was run");
  });

  test("is refused as a host's TOML", () => {
    const text = `${"[[a]]\nb = 1\n".repeat(20_000)}[c]\nb = 2\n`;
    expect(() => editDocument("a.toml", text, ["c", "b"], undefined)).toThrow("cannot change c.b safely");
  });
});

test("an SQL statement with no semicolon ends at the next, so thousands of them are read once each", () => {
  const schema = new SqlSchema();
  const changes = "ALTER TABLE b ADD m int, DROP n\n".repeat(5000);
  schema.apply("a.sql", `CREATE TABLE a (n int); CREATE TABLE b (n int); ALTER TABLE a ADD k int\n${changes}`);
  expect(schema.tables[0].columns.map(({ name }) => name)).toEqual(["n", "k"]);
});

test("a glob full of unclosed brackets fits only itself", () => {
  const name = "[".repeat(200_000);
  expect([matchesGlob(name, name), matchesGlob(name, "a")]).toEqual([true, false]);
});

test.each([true, false])("a pattern too large for V8 is refused; fixed: %s", (fixed) => {
  const pattern = "(a|b) [0-9]".repeat(9000);
  expect(() => compilePattern({ pattern, fixed, ignoreCase: true })).toThrow("over 10,000 characters");
});

test("a ledger line that is JSON but misshapen is passed over by every command that reads it", async () => {
  const { box, pith } = await mockBucket();
  const [handle] = handlesIn(box.pith(["run", "--", "seq", "50000"]).stdout);
  const run = { time: "2999-01-01T00:00:00.000Z", kind: "run", project: box.cwd, shownBytes: 1, rawBytes: 1 };
  const lines = [
    ...[[null], ["no handle"], 7].map((handles) => ({ ...run, command: "make", handles })),
    { ...run, command: [], handles: [handle] },
    { ...run, command: "make", handles: [handle], project: "/a".repeat(20_000) },
    { ...run, kind: "request", model: "m", policies: null },
  ];
  box.write("../.local/state/pith/ledger/2999-01.jsonl", lines.map((line) => JSON.stringify(line)).join("\n"));
  expect(box.pith(["note", "find", "seq"]).stdout).toContain(handle);
  expect(JSON.parse(box.pith(["store", "list", "--json"]).stdout).items).toMatchObject([{ command: "seq" }]);
  expect(JSON.parse((await pith(["store", "push", "--all", "--json"])).stdout).pushed).toEqual([handle]);
});

test("a range that ends past any line is open", () => {
  expect(formatRanges(parseRanges([`10-4${"0".repeat(21)}`]))).toBe("10-");
});

test("one line with CRs in it counts as several", () => {
  expect(checkedView(`c\r${"$$\r".repeat(300)}${"send(input);".repeat(900)}`, { budget: 100 }).lines.total).toBe(302);
});

test("a grammar that rescans the text for every bad token is stopped, and keeps what came before", async () => {
  const { symbols, isPartial } = await parseFile(
    "a.lua",
    `function first() end\n\nrun(function()\n${"*".repeat(100_000)}\n`,
  );
  expect([symbols[0].name, isPartial]).toEqual(["first", true]);
});

// The estimate errs in the same way on every line. docs/benchmarks.md states this limit.
test.each([
  ["a made-up word", (n) => `<h2>Pért ${n}</h2><p cléss="note">From mirror todéy</p>`],
  ["a byte order mark", (n) => `?( größe ${n} too\ufeff ${n}ms`],
  ["brackets for spaces", (n) => `]]libva${n}]libvdpau-va-gl1]libvorbis0a]libvorbisenc2`],
])("%s on every line keeps the bound in characters, and nearly that in tokens", (_, line) => {
  const { text } = digest(`<!doctype html>\n${linesOf(900, line)}`, { failed: true });
  expect(text.length).toBeLessThanOrEqual(9500);
  expect(exactTokens(text)).toBeLessThanOrEqual(2500 * 1.05);
});
