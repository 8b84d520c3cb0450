// Output of more lines than a shape reads. Each case takes about a second, so they are not beside the code.

import { expect, test } from "vitest";
import { commitId } from "../../src/digest/shapes/git/samples";
import { viewOf } from "../support/views";
import { actions, FAILED, step } from "./samples/github-actions";
import { lines } from "./samples/sample";

test.each([
  ["status", (n) => `?? build/part${n}.o`],
  ["blame", (n) => `${commitId(n % 9).slice(0, 8)} (dev 2026-01-05 10:00:00 +0000 ${n + 1}) let a;`],
])("the counts of a very long %s say what they leave out", (_, line) => {
  expect(viewOf(lines(210_000, line)).text).toMatch(/\(without [\d,]+ lines in the middle\)/);
});

test("an early error outlives a step that is too long to hold", () => {
  const output = `fatal: the mirror is gone\n${lines(100_000, (index) => `copied ${index}`)}${FAILED}`;
  expect(viewOf(actions(step("./copy", output))).text).toMatch(/fatal: the mirror is gone.*copied 99999/s);
});

test("long steps share what is read, and say what is not", () => {
  const long = (name) => step(name, `${lines(70_000, (index) => `copied ${index}`)}${name} gave up\n${FAILED}`);
  const { text } = viewOf(actions(long("./one"), long("./two")));
  expect(text).toMatch(/step \.\/one, lines [\d-]+ \([\d,]+ early ones not read\).*one gave up.*two gave up/s);
});
