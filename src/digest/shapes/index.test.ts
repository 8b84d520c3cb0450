import { describe, expect, test } from "vitest";
import { lines } from "../../../test/digest/samples/sample";
import { word } from "../../../test/digest/samples/words";
import { viewOf } from "../../../test/support/views";
import { patch } from "./diff/samples";
import { commitId } from "./git/samples";

const SHAPES = ["diff", "git", "search", "listing"];

test.each([
  ["a compiler's errors", (n) => `src/${word(n >> 3)}.c:${n}:4: error: no member named ${word(n)}`],
  ["a linter's messages", (n) => `src/${word(n >> 3)}.py:${n}:1: E302 expected 2 blank lines`],
  ["tsc --pretty", (n) => `src/${word(n >> 3)}.ts:${n}:4 - error TS2304: Cannot find name`],
  ["test names", (n) => `tests/test_${word(n >> 3)}.py::test_${word(n)} PASSED`],
  ["a log that names its source", (n) => `app/${word(n % 5)}.py:${10 + (n % 7)}:handled ${word(n)}`],
  ["a log with request ids", (n) => `${commitId(n).slice(0, 8)} GET /${word(n)} 200`],
  ["checksums", (n) => `${commitId(n)}  ${word(n)}.txt`],
  ["addresses", (n) => `https://example.com/${word(n)}.html`],
  ["a tree of packages", (n) => `├── ${word(n)}.js@1.${n}.0`],
  ["numbered source", (n) => `${n + 1}\tsrc/${word(n)}`],
  ["an assertion's diff", (n) => `--- expected\n+++ actual\n@@ -1 +1 @@\n-${word(n)}\n+${n}`],
  ["a diff in a failure", (n) => `FAIL ${word(n)}\n  the output differs:\n${patch("out.txt", "a", "b")}`],
])("no shape for files claims %s", (_, line) => {
  const { shapes } = viewOf(lines(900, line), { failed: true });
  expect(shapes.filter((shape) => SHAPES.includes(shape))).toEqual([]);
});

describe("a line in focus names what it stands under", () => {
  const many = (count, part) => Array.from({ length: count }, (_, n) => part(n)).join("");
  const commit = (n) =>
    `commit ${commitId(n)}\nAuthor: dev <dev@example.com>\nDate:   Mon Jan 5 10:00:00 2026 +0000\n\n    Tune ${word(n)}\n\n    For case${n}.\n\n`;

  test.each([
    ["a diff", (n) => `${patch(`src/${word(n)}.ts`, "a", `case${n}.`)}\n`, `+case70.  (in src/${word(70)}.ts)`],
    ["a log", commit, `For case70.  (in ${commitId(70).slice(0, 9)})`],
    ["a listing", (n) => `lib/${word(n)}:\ncase${n}.ts\nindex.ts\n\n`, `case70.ts  (in lib/${word(70)}/)`],
    ["a search", (n) => `src/${word(n)}.ts\n4:run(case${n}.id);\n\n`, `(case70.id);  (in src/${word(70)}.ts)`],
  ])("in %s", (_, part, expected) => {
    expect(viewOf(many(400, part), { focus: "case70." }).text).toContain(expected);
  });
});
