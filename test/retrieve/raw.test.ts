import { generateKeyPairSync } from "node:crypto";
import { expect, test } from "vitest";
import { copyRaw } from "../../src/output/get/raw";
import { bufferSource } from "../../src/text/bytes";
import { ALL_LINES } from "../../src/text/ranges";
import { linesOf, MASK, stored, TOKEN } from "./stored";

const BYTES = Buffer.from(`caf\xe9\x01\xff\r\n\x1b[1m${TOKEN}\n\nend`, "latin1");

test("the bytes are exact: whole, by range, and as base64 in JSON", () => {
  const { get, handle } = stored(BYTES);
  expect(get("--raw")).toMatchObject({ bytes: BYTES, stderr: "" });
  expect(get("1,3-9", "--raw").bytes).toEqual(Buffer.from("caf\xe9\x01\xff\r\n\nend", "latin1"));
  const result = { handle, mode: "raw", size: BYTES.length, masked: false, bytes: BYTES.toString("base64") };
  expect(JSON.parse(get("--raw", "--json").stdout)).toEqual(result);
});

test("settings that forbid raw output mask it, and it says so only when bytes changed", () => {
  const box = stored(BYTES);
  box.settings("allow_raw = false\n");
  const { bytes, stderr } = box.get("--raw");
  expect(bytes.toString("latin1")).toBe(BYTES.toString("latin1").replace(TOKEN, MASK));
  expect(stderr).toMatch(/^pith: --raw changed bytes.*\n$/);
  expect(box.get("4", "--raw")).toMatchObject({ stdout: "end", stderr: "" });
});

test("rows that end in CR keep their numbers when a key in a cell is masked", () => {
  const { privateKey } = generateKeyPairSync("ed25519");
  const key = privateKey.export({ type: "pkcs8", format: "pem" });
  const box = stored(Buffer.from(`id,note\r1,"${key}"\r${linesOf(900).replaceAll("\n", "\r")}`));
  box.settings("allow_raw = false\n");
  expect(box.get("302", "--raw")).toMatchObject({ stdout: "line 300\r", stderr: "" });
  expect(box.get("2", "--raw").stdout).toContain("[redacted private-key]");
});

test("piped into head it gives one line and no error", () => {
  const { sh, handle } = stored(linesOf(200_000));
  expect(sh(`pith get ${handle} --raw | head -n 1`)).toMatchObject({ stdout: "line 1\n", stderr: "" });
});

test("copying stops when the reader has gone", () => {
  const source = bufferSource(Buffer.alloc(4_000_000));
  const { size } = copyRaw(source, ALL_LINES, true, { terminal: { stdout: () => false }, warn() {} });
  expect(size).toBeLessThan(source.size / 10);
});
