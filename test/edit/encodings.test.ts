// Reading and editing files that are not UTF-8.

import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeChange } from "../../src/code/edit/transaction/encode";
import { decodeSource } from "../../src/code/source";
import { sandbox } from "../support/sandbox";

/** Each character of `bytes` is one byte, here and in what `saved` returns. */
function fileOf(bytes: string) {
  const box = sandbox();
  const path = box.write("a.txt", Buffer.from(bytes, "latin1"));
  return {
    pith: box.pith,
    edit: (edit: object, ...flags: string[]) =>
      box.pith(["edit", ...flags], { input: JSON.stringify([{ file: "a.txt", ...edit }]) }),
    saved: () => readFileSync(path, "latin1"),
  };
}

const STRAY = "caf\xc3\xa9\nodd \xff\nn = 1\n";

test("a stray byte is said, and the rest is read as UTF-8", () => {
  const { stdout } = fileOf(STRAY).pith(["read", "a.txt", "--plain"]);
  expect(stdout).toMatch(/^\[pith\] a.txt is not UTF-8.*--encoding.*\n.*\n1-3:\ncafé\nodd \ufffd\n/);
});

test("without an encoding, an edit keeps the other bytes and takes only ASCII", () => {
  const { pith, edit, saved } = fileOf(STRAY);
  for (const text of ["é", "\ufffd"]) {
    expect(edit({ old: "1", new: text })).toMatchObject({ status: 1, stderr: expect.stringContaining("--encoding") });
  }
  const { receipt } = JSON.parse(edit({ old: "odd", new: "stray" }, "--json").stdout);
  expect(saved()).toBe(STRAY.replace("odd", "stray"));
  pith(["edit", "--undo", receipt]);
  expect(saved()).toBe(STRAY);
});

test("captures that look alike each keep their own bytes in a rewrite", () => {
  const { pith, write } = sandbox();
  const path = write("a.js", Buffer.from('f("\xe9", f("\xe8", "\x80")); // \xff\n', "latin1"));
  pith(["rewrite", "f($A, $B)", "g($B, $A)", "--apply"]);
  expect(readFileSync(path, "latin1")).toBe('g(g("\x80", "\xe8"), "\xe9"); // \xff\n');
});

test("a rewrite reads and writes the named encoding", () => {
  const { pith, write } = sandbox();
  // In Shift JIS, the second byte of 表 is that of a backslash.
  const path = write("a.js", Buffer.from('f("\x95\x5c");\n', "latin1"));
  pith(["rewrite", "f($A)", 'g($A, "日")', "--apply", "--encoding", "shift_jis"]);
  expect(readFileSync(path, "latin1")).toBe('g("\x95\x5c", "\x93\xfa");\n');
});

test("of two lines that look alike, the one that stays keeps its own byte", () => {
  const { pith, edit, saved } = fileOf("caf\xe9\ncaf\xe8\ncaf\xea");
  const [, anchor] = /at (\d+)\]/.exec(pith(["read", "a.txt"]).stdout) ?? [];
  edit({ at: `${anchor}:2`, new: "" });
  expect(saved()).toBe("caf\xe9\ncaf\xea");
});

test.each([
  ["cp1252", "9\x9617, 5 \x80\r\n", "9–17, 5 €", "é…", "\xe9\x85"],
  ["shift_jis", "5 \x95\x5c\r\n", "5 表", "日本", "\x93\xfa\x96\x7b"],
  ["utf-16le", "5\0\r\0\n\0", "5", "é", "\xe9\0"],
])("--encoding %s reads and writes it", (encoding, bytes, text, added, addedBytes) => {
  const { pith, edit, saved } = fileOf(bytes);
  const { stdout } = pith(["read", "a.txt", "--plain", "--encoding", encoding]);
  expect(stdout.trimEnd()).toBe(`[a.txt, 1 line]\n1: ${text}`);
  edit({ old: "5", new: added }, "--encoding", encoding);
  expect(saved()).toBe(bytes.replace(/5\0?/, addedBytes));
});

test("a symbol that is found by name alone is cut in the named encoding", () => {
  const box = sandbox();
  box.write(
    "a.py",
    Buffer.from(`# ${"\x93\xfa".repeat(12)}\ndef pay(a):\n    b = a + 100000\n    return b\n`, "latin1"),
  );
  const signature = (target: string) => box.pith(["read", target, "--signature", "--encoding", "shift_jis"]).stdout;
  expect(signature("#pay")).toContain("def pay(a):");
  expect(signature("#pay")).toBe(signature("a.py#pay"));
});

test("an unknown encoding, one that lacks a character, and one that misreads the file are refused", () => {
  const { edit, saved } = fileOf("n = 1 \x81\n");
  const refusal = (text: string, encoding: string) => edit({ old: "1", new: text }, "--encoding", encoding).stderr;
  expect(refusal("2", "klingon")).toContain("must name an encoding");
  expect(refusal("日", "latin1")).toContain('WINDOWS-1252 cannot hold "日"');
  expect(refusal("2", "shift_jis")).toContain("check the encoding");
  expect(saved()).toBe("n = 1 \x81\n");
});

test("whatever bytes surround it, only the replaced text changes", () => {
  const piece = fc.constantFrom(
    "a",
    "\n",
    "\xe9",
    "\xc3\xa9",
    "\xe2\x82",
    "\xf0\x9f\xa6",
    "\x8a",
    "\xef\xbf\xbd",
    "\xed\xa0\x80",
  );
  const bytes = fc.array(piece).map((pieces) => pieces.join(""));
  const keepsTheRest = (mark: string, left: string, right: string) => {
    const before = { path: "a", ...decodeSource(Buffer.from(`${mark}${left}OLD${right}`, "latin1")) };
    const start = before.text.indexOf("OLD");
    const splices = [{ span: [start, start + 3] as const, text: "newer" }];
    const written = encodeChange({ path: "a", before, after: before.text.replace("OLD", "newer"), splices });
    expect(written.toString("latin1")).toBe(`${mark}${left}newer${right}`);
  };
  fc.assert(fc.property(fc.constantFrom("", "\xef\xbb\xbf"), bytes, bytes, keepsTheRest), { seed: 1, numRuns: 500 });
});
