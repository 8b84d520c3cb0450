import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { editFiles } from "../../src/code/edit/edit";
import type { Edit } from "../../src/code/edit/request";
import { readTargets } from "../../src/code/read/read";
import { sandbox } from "../support/sandbox";

const fn = (name: string, body = `${name}Work();`) => `function ${name}() {\n  ${body}\n}\n`;
const [A, B, C] = [fn("a"), fn("b"), fn("c")];

/** A file that was read with one text, and now has another. */
async function drifted(seen: string, now: string) {
  const box = sandbox();
  const context = { cwd: box.cwd, env: box.env, ownsProcess: false, warn: () => {} };
  box.write("f.js", seen);
  const { anchor } = (await readTargets({ targets: ["f.js"] }, context)).slices[0];
  const path = box.write("f.js", now);
  const send = (...edits: Edit[]) =>
    editFiles({ edits: edits.map((each) => ({ file: "f.js", ...each })), force: true }, context);
  return { anchor, context, send, text: () => readFileSync(path, "utf8") };
}

test.each<[string, string, Edit, string]>([
  ["old, not its copy", A + B + C + A, { old: "aWork();", new: "x();" }, fn("a", "x();") + B + C + A],
  ["a symbol, not its copy", A + B + C + A, { symbol: "a", new: "x();" }, `x();\n${B}${C}${A}`],
  ["old that has moved", B + C + A, { old: "aWork();", new: "x();" }, B + C + fn("a", "x();")],
  ["old that was never read", fn("a", "y();") + B, { old: "y();", new: "x();" }, fn("a", "x();") + B],
  ["a symbol, not a comment added to it", `// New.\n${A}${B}`, { symbol: "a", new: "x();" }, `// New.\nx();\n${B}`],
])("an edit finds %s", async (_, now, one, after) => {
  const { send, text } = await drifted(A + B + C, now);
  await send(one);
  expect(text()).toBe(after);
});

test("a look-alike of a target that has gone is refused", async () => {
  const { send } = await drifted(A + B + C, fn("a", "y();") + B + fn("c", "aWork();"));
  expect((await send({ old: "aWork();", new: "x();" })).text).toMatch(/look-alike.*y\(\);/s);
});

test("changed symbols are all refused with their text, and one retry is enough", async () => {
  const { send, text } = await drifted(A + B + C, fn("a", "y();") + fn("b", "z();") + C);
  const edits = ["a", "b"].map((symbol) => ({ symbol, new: "x();" }));
  expect((await send(...edits)).text).toMatch(/a has changed.*y\(\);.*b has changed.*z\(\);/s);
  await send(...edits);
  expect(text()).toBe(`x();\nx();\n${C}`);
});

test("a plain read, an edit and an undo each count as a reading", async () => {
  const { context, send } = await drifted(A + B, fn("a", "y();") + B);
  const rewrite = (body: string) => send({ symbol: "a", new: fn("a", body) });
  await readTargets({ targets: ["f.js"], plain: true }, context);
  expect((await rewrite("one();")).status).toBe("applied");
  const { status, receipt } = await rewrite("two();");
  expect(status).toBe("applied");
  await editFiles({ undo: receipt }, context);
  expect((await rewrite("three();")).status).toBe("applied");
});

test("whole lines do not match the start of a longer line", async () => {
  const { send } = await drifted("// a\n//\n", "// a\n// b\n//\n");
  expect((await send({ old: "// a\n//\n", new: "" })).status).toBe("refused");
});

/** Names lines by the anchor of the reading, and by their text. Each line of a case is one word. */
async function bothWays(seen: string, target: string, now: string) {
  const asText = (words: string) => `${words.replaceAll(" ", "\n").replaceAll(">", "  ").replaceAll("_", "")}\n`;
  const first = seen.slice(0, seen.indexOf(target)).split(" ").length;
  const range = `${first}-${first + target.split(" ").length - 1}`;
  const results = [];
  for (const isAnchored of [true, false]) {
    const { anchor, send, text } = await drifted(asText(seen), asText(now));
    const { status } = await send({
      ...(isAnchored ? { at: `${anchor}:${range}` } : { old: asText(target) }),
      new: "X\n",
    });
    results.push(
      status === "applied" ? text().trimEnd().replaceAll("  ", ">").replace(/^$/gm, "_").replaceAll("\n", " ") : status,
    );
  }
  return results;
}

const THREE = "a{ >a1 } _ b{ >b1 } _ c{ >c1 }";

test.each([
  ["a deletion took its start, and an equal line closed the gap", THREE, "} _ c{", "a{ >a1 } _ c{ >c1 }"],
  ["a deletion may have taken its end", THREE, ">a1 }", "a{ >a1 } _ c{ >c1 }"],
  ["a deletion left a line that differs only in its indent", "a{ >b{ >} >a1 } _ c{", "} _ c{", "a{ >b{ >} _ c{"],
  ["it was copied, and a deletion then took part of it", "a b c d e f g h i", "c d e", "a e f g h i b c d e"],
  ["a copy of it was put into it", "a b c d e f g", "c d e", "a b c new b c d e f new d e f g"],
  ["it was doubled", "a b c d", "b c", "a b c b c d"],
  ["it was copied, and then rewritten", "a b c d e", "b", "a new c d e b"],
])("a target is refused when %s", async (_, seen, target, now) => {
  expect(await bothWays(seen, target, now)).toEqual(["refused", "refused"]);
});

test.each([
  ["the next block was deleted", THREE, "a{ >a1 }", "a{ >a1 } _ c{ >c1 }", "X _ c{ >c1 }"],
  ["the next method was deleted", "k{ >a{ >} _ >b{ >} }", ">a{ >}", "k{ >a{ >} }", "k{ X }"],
  ["a block that ends like it was added", "a{ >a1 } _ c{ }", ">a1 }", "a{ >a1 } _ b{ } _ c{ }", "a{ X _ b{ } _ c{ }"],
  ["both its neighbours changed", "a b c d e", "c", "a new c newer e", "a new X newer e"],
  ["it was copied to just below", "a b c d e f g h", "e", "a b c d e f e g h", "a b c d X f e g h"],
  ["it moved", THREE, "a{ >a1 }", "b{ >b1 } _ c{ >c1 } _ a{ >a1 }", "b{ >b1 } _ c{ >c1 } _ X"],
])("a target is found when %s", async (_, seen, target, now, after) => {
  expect(await bothWays(seen, target, now)).toEqual([after, after]);
});

test("a symbol is refused if its copy, which does not parse as one, may be the original", async () => {
  const { send } = await drifted(`${A}/*\n*/\n${B}`, `${A}/*\n${A}/*\n*/\n${B}`);
  expect((await send({ symbol: "a", new: "x();" })).status).toBe("refused");
});
