import { expect, test } from "vitest";
import { compilePattern } from "../../src/output/get/grep-pattern";
import { expectError, linesOf, MASK, stored, TOKEN } from "./stored";

test("matches are numbered and counted, with context, within the ranges", () => {
  const { get } = stored(linesOf(30));
  expect(get("--grep", "^LINE 1?9$", "-iC1").stdout).toBe(
    "8- line 8\n9: line 9\n10- line 10\n18- line 18\n19: line 19\n20- line 20\n[2 matching lines]\n",
  );
  expect(get("10-20", "--grep", "9").stdout).toBe("19: line 19\n[1 matching line in 10-20]\n");
  expect(get("--grep", "line.", "-F")).toMatchObject({ status: 1, stdout: "[no line matches]\n", stderr: "" });
});

test.each([
  ["a\\|b", "b", "|"],
  ["foo(\\|bar", "foo(", "foo"],
  ["x\\(a\\|b\\)\\+y", "xaby", "a"],
  ["^\\| a", "| a", "b a"],
  ["a\\|b|c", "a|b", "a"],
  ["^[[:digit:]_]\\{2\\}$", "4_", "d]"],
  ["\\<id\\>", "an id", "idle"],
  ["(?i)error", "ERROR", "i"],
  ["^\\p{Lu}", "É", "p{Lu}"],
  [".*a.*z", "baz", "za"],
])("the pattern %s matches %j and not %j", (pattern, yes, no) => {
  const compiled = compilePattern({ pattern, fixed: false, ignoreCase: false });
  expect([compiled.test(yes), compiled.test(no)]).toEqual([true, false]);
});

test("colour and redraws do not hide a match", () => {
  const { get } = stored("\x1b[31mFAIL\x1b[0m cart\r\nslow disk\r100%\n");
  expect(get("--grep", "^FAIL cart$|slow").stdout).toBe("1: FAIL cart\n2: slow disk\\x0d100%\n[2 matching lines]\n");
});

test("pages with context equal one large page, whatever the pattern holds", () => {
  const { get, pages } = stored(linesOf(300, (n) => (n % 9 === 0 ? `-it's $HOME [${n}]` : `quiet ${n}`)));
  const args = ["5-290", "-F", "--grep=-it's $HOME [", "-C", "3"];
  const shown = pages([...args, "--budget", "300"], 300);
  expect(shown.length).toBeGreaterThan(4);
  expect(shown.join("")).toBe(get(...args, "--budget", "9000").stdout);
});

test("a long line shows a window around each match, and pages through them", () => {
  const line = linesOf(40, (n) => `${"filler ".repeat(4681)}hit-${n}`).replaceAll("\n", " ");
  const shown = stored(`${line}\n`).pages(["--grep", "hit-\\d+", "--budget", "900"], 900).join("");
  const windows = [...shown.matchAll(/^1: …(.*?)…? \[column (\d+)\]$/gm)];
  expect(windows.map(([, text]) => text.match(/hit-\d+/g).join())).toEqual(
    linesOf(40, (n) => `hit-${n}`).split("\n", 40),
  );
  for (const [, text, column] of windows) expect(line.startsWith(text, column - 1)).toBe(true);
  expect(shown).toMatch(/\[1 matching line\]\n$/);
});

test("a match is whole across the parts of a long line, whose anchors are its true ends", () => {
  const match = `<${"y".repeat(900)}>`;
  const { get } = stored(`a${"x".repeat(512 * 1024 - 400)}${match}${"x".repeat(700_000)}z\n`);
  expect(get("--grep", "<y+>").stdout).toContain(`x${match}x`);
  expect(get("--grep", "^x|x$").status).toBe(1);
});

test("a match longer than a page goes on in the next", () => {
  const match = `<${"word ".repeat(900)}>`;
  const shown = stored(match).pages(["--grep", "<.*>", "--budget", "400"], 400).join("");
  expect([...shown.matchAll(/^1: …?(.*?)…? \[column/gm)].map(([, text]) => text).join("")).toBe(match);
});

test("a search cannot see masked text", () => {
  const { get } = stored(`key ${TOKEN}\n${"x ".repeat(262_140)}${TOKEN}\n`);
  expect(get("--grep", TOKEN.slice(-6)).status).toBe(1);
  expect(get("--grep", "redacted").stdout.split(MASK)).toHaveLength(3);
});

test("a pattern that backtracks is stopped", () => {
  expectError(
    stored(`${"a".repeat(80)}!\n`).get("--grep", "^(a+)+$"),
    1,
    "backtracks too much; simplify it, or add -F",
  );
});
