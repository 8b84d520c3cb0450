import { readdirSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { drifted, seeded } from "../../bench/edit/drift.mjs";
import { followLines, mapLines } from "../../src/code/edit/seen/line-map";
import { resolveAnchor } from "../../src/code/edit/seen/moved";
import { read } from "../../src/index";
import { sandbox } from "../support/sandbox";

const guarded = (name: string) =>
  `function ${name}(a) {\n  if (!a) {\n    return null;\n  }\n  return ${name}s[a];\n}\n\n`;
const [CART, TILL, TAX] = ["cart", "till", "tax"].map(guarded);

async function afterRead(content: string | Buffer = CART + TILL + TAX) {
  const box = sandbox();
  const write = (text: string | Buffer) => box.write("né 1.js", text);
  write(content);
  const { text, slices } = await read({ targets: ["né 1.js"] }, box);
  const { anchor } = slices[0];
  const resolve = (lines: string, more = {}) => resolveAnchor(`${anchor}:${lines}`, { ...box, ...more });
  return { box, text, anchor, write, resolve };
}

test("a read prints an anchor and numbers each line that is not empty", async () => {
  const { box, text, anchor } = await afterRead("a\r\n\r\n  b\r\n\tc");
  expect(anchor).toMatch(/^\d{9}$/);
  expect(text).toBe(`[né 1.js, 4 lines, at ${anchor}]\n1\ta\r\n\r\n3\t  b\r\n4\t\tc\n`);
  expect(box.pith(["read", "né 1.js:2,4"]).stdout).toBe(`[né 1.js, 4 lines, at ${anchor}]\n2\t\r\n4\t\tc\n`);
});

test("plain and folded reads, and those without a store, have no anchor", async () => {
  const { box, anchor } = await afterRead();
  const blocked = box.write("blocked", "");
  for (const [flags, env] of [[["--plain"]], [["--folded"]], [[], { PITH_HOME: blocked, TMPDIR: blocked }]]) {
    const { stdout } = box.pith(["read", "né 1.js#cart", ...flags], { env });
    expect(stdout).toMatch(/^\[né 1\.js#cart, function[a-z, ]*\]\n1(-6)?:/);
    expect(stdout).not.toContain(anchor);
  }
});

test.each([
  ["nothing", CART + TILL + TAX, 10],
  ["new lines above", `// a\n// b\n${CART}${TILL}${TAX}`, 12],
  ["a twin above", guarded("fee") + CART + TILL + TAX, 17],
  ["a move", TAX + CART + TILL, 17],
  ["a swap", TILL + CART + TAX, 3],
  ["other line endings", (CART + TILL + TAX).replaceAll("\n", "\r\n"), 10],
])("a line that every function has is found after %s", async (_, now, line) => {
  const { write, resolve } = await afterRead();
  write(now);
  expect(resolve("10")).toMatchObject({ lines: { first: line, last: line }, hasMoved: line !== 10 });
});

test.each([
  ["its function was deleted", CART + TAX],
  ["its function was replaced by a twin", CART + guarded("fee") + TAX],
  ["its function was doubled", CART + TILL + TILL + TAX],
  ["it was changed after its function was copied", CART + TILL.replace("null", "0") + TAX + TILL],
  ["the file was emptied", ""],
])("a line is refused when %s", async (_, now) => {
  const { write, resolve } = await afterRead();
  write(now);
  expect(() => resolve("10")).toThrow(/^né 1\.js:10 .* since it was read/);
});

test("a refusal holds the current text, under an anchor that works", async () => {
  const { box, write, resolve } = await afterRead();
  write(`// a\n${CART}${TILL.replace("null", "0")}${TAX}`);
  const message = await (async () => resolve("10"))().catch((error) => error.message);
  const [, fresh, shown] = /has changed since it was read; it is now, at (\d+):\n(.*)/s.exec(message) ?? [];
  expect(shown).toBe("9\tfunction till(a) {\n10\t  if (!a) {\n11\t    return 0;\n12\t  }\n13\t  return tills[a];");
  expect(resolveAnchor(`${fresh}:11`, box)).toMatchObject({ lines: { first: 11, last: 11 }, hasMoved: false });
});

test("an anchor names its file from any folder, in any encoding, within the roots", async () => {
  const { box, resolve } = await afterRead(Buffer.from(`\ufeff${CART}`, "utf16le"));
  expect(resolve("6-", { cwd: box.home })).toMatchObject({
    path: join(box.cwd, "né 1.js"),
    lines: { first: 6, last: 7 },
  });
  expect(() => resolve("1", { roots: [box.env.TMPDIR] })).toThrow("outside the project");
  rmSync(join(box.cwd, "né 1.js"));
  expect(() => resolve("1")).toThrow("no file né 1.js");
});

test.each([
  ["", "bad anchor"],
  ["1,3", "bad anchor"],
  ["0", "counted from 1"],
  ["5-2", "ends before it starts"],
  ["20-22", "had 21 lines"],
  ["30-", "no line 30"],
])("the lines %j are refused with the cause", async (lines, cause) => {
  const { resolve } = await afterRead();
  expect(() => resolve(lines)).toThrow(cause);
});

test("a damaged, expired or purged anchor is unknown until the next read", async () => {
  const { box, anchor, resolve } = await afterRead();
  const stored = join(box.store, "anchors", anchor);
  for (const lose of [
    () => writeFileSync(stored, `${join(box.cwd, "né 1.js")}\0${TILL}`),
    () => [utimesSync(stored, 1, 1), box.pith(["store", "gc"])],
    () => box.pith(["store", "purge"]),
  ]) {
    lose();
    expect(() => resolve("1")).toThrow(`anchor ${anchor} is unknown or has expired`);
    await read({ targets: ["né 1.js"] }, box);
    expect([
      resolve("1").hasMoved,
      readdirSync(join(box.store, "anchors")).filter((name) => !name.startsWith("last-")),
    ]).toEqual([false, [anchor]]);
  }
});

test("after seeded drift in repetitive code, no target is misplaced and most are found", () => {
  const random = seeded(1);
  const lines = Array.from({ length: 40 }, (_, n) => guarded(`step${n}`))
    .join("")
    .split(/(?<=\n)/);
  let [unchanged, found] = [0, 0];
  for (let round = 0; round < 500; round++) {
    const [start, length] = [random(lines.length - 6), 1 + random(6)];
    const { texts, place, standIns } = drifted(lines, { start, length }, random);
    const { lines: now, doubt } = followLines(mapLines(lines.join(""), texts.join("")), {
      first: start + 1,
      last: start + length,
    });
    if (place !== undefined) unchanged++;
    if (doubt) continue;
    if (place !== undefined) found++;
    expect(place === undefined ? standIns : [place], `round ${round}`).toContain(now.first - 1);
  }
  expect(found / unchanged).toBeGreaterThan(0.9);
});
