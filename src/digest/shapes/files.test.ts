import { describe, expect, test } from "vitest";
import { patch } from "../../../test/digest/samples/diff";
import { commitId } from "../../../test/digest/samples/git";
import { lines } from "../../../test/digest/samples/sample";
import { viewOf } from "../../../test/support/views";

const SHAPES = ["diff", "git", "search", "listing"];

/** A word without digits, so that lines are not of one form. */
const word = (n) =>
  commitId(n)
    .slice(0, 6)
    .replace(/\d/g, (digit) => "ghiklmnopr"[digit]);
const lockfile = patch("package-lock.json", "{", lines(300, (n) => `"${word(n)}": "1.${n}.0",`).trim());
const hits = (count) => lines(count, (n) => `src/unit${n >> 4}/handlers.ts:${n + 1}:  // TODO: ${word(n % 4)}`);

describe("diff", () => {
  const asked = { askedFor: ["diff"] };

  test("that was asked for keeps every hunk but a lockfile's, whatever the budget", () => {
    const edit = patch("schema.sql", "-- a/old", "++ b/new\n\ttrailing  ");
    const { text } = viewOf(`${edit}\n${lockfile}\n`, { ...asked, budget: 100 });
    expect(text).toContain(`2 files +302 -2\nschema.sql +2 -1\n${edit.slice(edit.indexOf("@@"))}\n`);
    expect(text).toContain("package-lock.json +300 -1 (lockfile, lines 10-316 of the output)\n[");
  });

  test.each([
    ["a word diff", "diff --git a/a.ts b/a.ts\n--- a/a.ts\n+++ b/a.ts\n@@ -1 +1 @@\nlet [-a-]{+b+};"],
    ["a diff in the normal format", "3c3\n< a\n---\n> b"],
    ["a change of line ending", patch("a.ts", "a", "a\r")],
    ["a very long line", patch("a.ts", "a", "a ".repeat(3000))],
  ])("that was asked for passes whole with %s", (_, other) => {
    expect(viewOf(`${lockfile}\n${other}\n`, asked)).toEqual({ passed: "asked-for" });
  });

  test("leads with a conflict", () => {
    const conflict = "diff --cc z.py\n--- a/z.py\n+++ b/z.py\n@@@ -1,1 -1,1 +1,5 @@@\n";
    const sides = "++<<<<<<< HEAD\n +ours\n++=======\n+ theirs\n++>>>>>>> topic\n";
    expect(viewOf(`${lockfile}\n${conflict}${sides}`).text).toContain(
      `conflicts in z.py\nz.py +5 -0\n@@@ -1,1 -1,1 +1,5 @@@\n${sides}package-lock.json`,
    );
  });

  test("says a rename once, and shows the edit that hides in it", () => {
    const renamed = (n) =>
      patch(`src/${word(n)}.ts`, `${word(n)}(userId)`, `${word(n)}(accountId${n === 150 ? ", true" : ""})`);
    const { text } = viewOf(lines(200, renamed));
    expect(text).toContain("(+198 alike)");
    expect(text).toContain(`+${word(150)}(accountId, true)`);
  });

  test("names renames, modes and binary files", () => {
    const heads = [
      "diff --git a/a.py b/b c.py\nsimilarity index 100%\nrename from a.py\nrename to b c.py",
      "diff --git a/run b/run\nold mode 100644\nnew mode 100755",
      "diff --git a/logo.png b/logo.png\nindex 1a2b3c4..5d6e7f8 100644\nBinary files a/logo.png and b/logo.png differ",
    ];
    expect(viewOf(`${heads.join("\n")}\n${lockfile}\n`).text).toContain(
      "b c.py (similarity index 100%, rename from a.py)\nrun (old mode 100644, new mode 100755)\nlogo.png (Binary files differ)",
    );
  });
});

describe("git", () => {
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
});

describe("search", () => {
  test("leaves another command's output alone", () => {
    const { text } = viewOf(`${hits(900)}==\n1.42.7\n`);
    expect(text).toContain("900 hits in 57 files");
    expect(text).toContain("1.42.7");
  });

  test("that was asked for keeps every hit, also one that it cannot read", () => {
    const { text } = viewOf(`${hits(160)}my notes:7:TODO: call back\n`, { askedFor: ["search"], budget: 100 });
    expect(text).toContain(`src/unit9/handlers.ts\n145,149,153,157:  // TODO: ${word(0)}\n`);
    expect(text).toContain("my notes:7:TODO: call back\n[161 shown, 0 omitted");
  });

  test("reads headings, and finds the definition", () => {
    const file = (n) => `src/${word(n)}.go\n${lines(9, (line) => `${line + 1}:\t${word(n * 9 + line)} := Load(path)`)}`;
    const { text } = viewOf(`${lines(90, file)}src/z.go\n40:func Load(path string) {\n`);
    expect(text).toContain("811 hits in 91 files");
    expect(text).toContain("src/z.go (1 hit)\n40: func Load(path string) {");
  });
});

describe("listing", () => {
  test.each(["25. Dez 05:59", "25 déc.  2024", "12月 25 05:59", "2024-12-25 05:59:01.000000000 +0100"])(
    "reads ls -l with the date %s",
    (date) => {
      const entry = (n) =>
        `-rw-r--r-- 1 ${n === 70 ? "root" : "dev"} 1000 ${n === 9 ? "1,5G" : "4,0K"} ${date} scan ${n}.pdf`;
      const { text } = viewOf(`insgesamt 1,6G\n${lines(300, entry)}`);
      expect(text).toContain("300 files, 1.5 GB");
      expect(text).toContain(`rare owner:\n  -rw-r--r-- root 1000 4,0K ${date} scan 70.pdf`);
    },
  );

  test("rebuilds paths from a drawn tree", () => {
    const { text } = viewOf(
      `app\n├── shots\n${lines(300, (n) => `│\xa0\xa0 ├── ${n}.png`)}│\xa0\xa0 └── db.sql\n└── main.py\n`,
    );
    expect(text).toContain("app/: shots/ 301; main.py");
    expect(text).toContain("app/shots/db.sql");
  });
});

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

test("wc gives its total and its largest files", () => {
  const counts = lines(300, (n) => `${`${n === 140 ? 9000 : 10 + (n % 7)}`.padStart(6)} ${word(n)}.ts`);
  expect(viewOf(`${counts} 12887 total\n`).text).toContain(
    `300 entries, largest first\n12887\ttotal\n9000\t${word(140)}.ts\n`,
  );
});

test("the top folder is in the smallest view of a tree", () => {
  const paths = lines(900, (n) => `vendor/${word(n % 90)}-${word(n % 90)}/${word(n)}.js`);
  expect(viewOf(paths, { budget: 200 }).text).toMatch(/\nvendor\/: .*\+80 more/);
});

test("an odd name does not cut a listing's count short", () => {
  expect(viewOf(`Xorg\n[\n${lines(900, (n) => `${word(n)}.sh`)}`).text).toContain("\n902 entries\n");
});
