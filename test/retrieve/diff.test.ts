import { applyPatch } from "diff";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diffStreams } from "../../src/output/get/diff";
import { bufferSource } from "../../src/text/bytes";
import { expectError, linesOf, stored, TOKEN } from "./stored";

const diffOf = (...texts) =>
  diffStreams(...texts.map((text) => ({ handle: "a", source: bufferSource(Buffer.from(text)) }))).text;

test("a unified diff goes from the handle to the other", () => {
  const { get, put, handle } = stored(linesOf(20));
  const other = put(linesOf(20).replace("line 10\n", "ten\nmore\n"));
  expect(get("--diff", other).stdout).toBe(
    `--- ${handle}\n+++ ${other}\n@@ -7,7 +7,8 @@\n line 7\n line 8\n line 9\n-line 10\n+ten\n+more\n line 11\n line 12\n line 13\n`,
  );
});

test("only the same bytes are called identical", () => {
  const { get, put, handle } = stored(`${TOKEN}\n`);
  expect(get("--diff", handle).stdout).toBe(`[${handle} and ${handle} are identical]\n`);
  expect(get("--diff", put(`${TOKEN.replace("Zx", "Yy")}\n`)).stdout).toMatch(
    /^\[.* differ only in .*masked text\]\n$/,
  );
});

test("a long diff is paged", () => {
  const { pages, put } = stored(linesOf(300));
  const shown = pages(["--diff", put(linesOf(300, (n) => `other ${n}`))]).join("");
  expect(shown.replace(/^\d+: /gm, "")).toContain(
    linesOf(300, (n) => `-line ${n}`) + linesOf(300, (n) => `+other ${n}`),
  );
});

test("every diff applies", () => {
  const text = fc
    .array(fc.constantFrom(..."abcdefgh"), { maxLength: 60, size: "max" })
    .map((lines) => lines.map((line) => `${line}\n`).join(""));
  const property = fc.property(text, text, text, (shared, one, other) => {
    const [before, after] = [one + shared + other, other + shared];
    fc.pre(before !== after);
    expect(applyPatch(before, diffOf(before, after))).toBe(after);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("too many moved lines give a coarser diff that says so", () => {
  const [before, after] = [linesOf(3000), linesOf(3000, (n) => `line ${3001 - n}`)];
  expect(diffOf(before, after)).toMatch(/^\[too many lines moved.*\n--- a\n\+\+\+ a\n@@ -1,3000 \+1,3000 @@\n/);
});

test("input over the limit is refused", () => {
  const { get, put } = stored("\n".repeat(250_001));
  expectError(get("--diff", put("a\n")), 1, "16 MB and 250,000 lines");
});
