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

test("a log in the user's own format is still a history", () => {
  const log = lines(300, (n) => `${commitId(n).slice(0, 7)} dev Mon Jan 5 10:00:00 2026 +0000 Tune ${word(n)}`);
  expect(viewOf(log).text).toContain("\n300 commits\n");
});

test.each([
  [
    "a blame",
    lines(90, (n) => `${commitId((n >> 1) % 2).slice(0, 8)} (Ana  2026-01-05 10:00:00 +0100 ${n + 1})   let a${n};`),
    `${commitId(1).slice(0, 8)} (Ana 2026-01-05 10:00:00 +0100)\n3)   let a2;\n4)   let a3;\n${commitId(0).slice(0, 8)}\n5)`,
  ],
  [
    "a status",
    `On branch main\nChanges to be committed:\n\tdeleted:    src/shop/web/a b.ts\n${lines(90, (n) => `\tmodified:   src/shop/web/${word(n)}.ts`)}`,
    `\tdeleted:    src/shop/web/a b.ts\n\tmodified:   in src/shop/web/: ${word(0)}.ts ${word(1)}.ts `,
  ],
  [
    "a table of changes",
    `${lines(90, (n) => ` packages/shop/src/web/${word(n)}.ts      | 3 ++-`)} 90 files changed\n`,
    ` packages/shop/src/web/\n  ${word(0)}.ts | 3 ++-\n  ${word(1)}.ts | 3 ++-\n`,
  ],
  [
    "a log",
    lines(
      40,
      (n) =>
        `commit ${commitId(n)}\nAuthor: Ana <1234567+ana-maria@users.noreply.example.com>\nDate:   3 days ago\n\n    Tune\n`,
    ),
    `example.com>, 3 days ago\n    Tune\ncommit ${commitId(1)}, Ana, 3 days ago\n    Tune\n`,
  ],
])("lays out %s with nothing dropped", (_, output, expected) => {
  const { text } = viewOf(output, { fitsHost: true });
  expect(text).toContain(expected);
  expect(text).toContain(" 0 omitted");
});

test("a summary names the largest changes in git's order, and counts every folder", () => {
  const files = lines(30, (n) => ` ${n < 29 ? "src" : "docs"}/${word(n)}.ts | ${n < 29 ? n + 2 : 1} +`);
  const log = lines(60, (n) => `${commitId(n).slice(0, 7)} Tune ${word(n)}\n${files} 30 files changed`);
  const { text } = viewOf(log);
  expect(text).toContain("files by folder: 29 src/, 1 docs/");
  expect(text).toContain(`src/${word(25)}.ts | 27, src/${word(26)}.ts | 28`);
});
