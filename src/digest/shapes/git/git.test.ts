import { expect, test } from "vitest";
import { lines } from "../../../../test/digest/samples/sample";
import { word } from "../../../../test/digest/samples/words";
import { viewOf } from "../../../../test/support/views";
import { commitId } from "./samples";

test("a short status leads with its conflict", () => {
  const { text } = viewOf(`## main\n${lines(300, (n) => `?? shots/${n}.png`)} M a.ts\nUU b.ts\n`);
  expect(text).toContain(
    "## main\n302 paths\nUU b.ts\n M a.ts\n?? 300 paths\nshots/ (300 files): 300 *.png (0.png … 299.png)",
  );
});

test("a long log of one line each keeps its ends and a revert", () => {
  const subject = (n) => (n === 900 ? 'Revert "Cache sessions"' : `Update ${word(n % 400)}`);
  const entry = (n) => `${commitId(n).slice(0, 7)} ${subject(n)}`;
  const { text } = viewOf(lines(1200, entry));
  for (const fact of ["1,200 commits", entry(0), entry(900), entry(1199)]) expect(text).toContain(fact);
});

test.each([
  ["status", (n) => `?? build/part${n}.o`],
  ["blame", (n) => `${commitId(n % 9).slice(0, 8)} (dev 2026-01-05 10:00:00 +0000 ${n + 1}) let a;`],
])("the counts of a very long %s say what they leave out", { timeout: 60_000 }, (_, line) => {
  expect(viewOf(lines(210_000, line)).text).toMatch(/\(without [\d,]+ lines in the middle\)/);
});

test("a log in the user's own format is still a history", () => {
  const log = lines(300, (n) => `${commitId(n).slice(0, 7)} dev Mon Jan 5 10:00:00 2026 +0000 Tune ${word(n)}`);
  expect(viewOf(log).text).toContain("\n300 commits\n");
});
