import { expect, test } from "vitest";
import { lines } from "../../../../test/digest/samples/sample";
import { word } from "../../../../test/digest/samples/words";
import { viewOf } from "../../../../test/support/views";
import { patch } from "./samples";

const lockfile = patch("package-lock.json", "{", lines(300, (n) => `"${word(n)}": "1.${n}.0",`).trim());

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
