import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cautiousTokens, estimateTokens, Table } from "../../src/text/tokens";
import { exactTokens } from "../support/tokens";

/** The share of its budget that a view fills by the estimate. */
const FILL = 0.9;
const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const ratio = (text) => estimateTokens(text) / exactTokens(text);
const between = (min, max) => fc.integer({ min, max }).map((code) => String.fromCodePoint(code));
const bytes = fc.uint8Array({ minLength: 12, maxLength: 12 }).map((array) => Buffer.from(array));

const UNUSUAL = {
  "lower-case letters": between(97, 122),
  "upper-case letters": between(65, 90),
  punctuation: fc.constantFrom(..."!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"),
  "printable ASCII": between(32, 126),
  "white space": fc.constantFrom(..." \t\n"),
  digits: between(48, 57),
  hex: bytes.map((buffer) => buffer.toString("hex")),
  base64: bytes.map((buffer) => buffer.toString("base64")),
  "bad UTF-8": bytes.map((buffer) => buffer.toString()),
  "spelled-out control bytes": fc.nat(31).map((code) => `\\x${code.toString(16).padStart(2, "0")}`),
  "accented letters": between(0xc0, 0x17f),
  Cyrillic: between(0x410, 0x44f),
  "rare scripts": between(0x700, 0x1fff),
  ideographs: between(0x4e00, 0x9fff),
  emoji: between(0x1f300, 0x1f64f),
  "other planes": between(0x10000, 0x2ffff),
};

test.each(Object.entries(UNUSUAL))("stays within the margin on random %s", (_, unit) => {
  const word = fc.string({ unit, minLength: 1, maxLength: 8 });
  const words = fc.noBias(fc.array(word, { minLength: 600, maxLength: 600 }));
  const property = fc.property(words, fc.constantFrom("", " ", "\n"), (all, joint) => ratio(all.join(joint)) >= FILL);
  fc.assert(property, { seed: 1, numRuns: 5, endOnFailure: true });
});

test("stays within the margin on a run of any ASCII character", () => {
  const runs = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code).repeat(2000));
  expect(runs.filter((run) => run[0] !== "\n" && ratio(run) < FILL).map((run) => run[0])).toEqual([]);
});

/** By how many percent the worst of some texts would pass a budget. */
const excess = (texts) =>
  Math.round(100 * Math.max(...texts.map((text) => (FILL * exactTokens(text)) / cautiousTokens(text) - 1)));
const madeUp = (unit, minLength, maxLength) =>
  fc.sample(fc.noBias(fc.string({ unit, minLength, maxLength })), { seed: 1, numRuns: 20 });
const SCRIPTS = [
  between(97, 122),
  between(33, 126),
  between(0x410, 0x44f),
  between(0x621, 0x63a),
  between(0x3041, 0x3093),
];

test("a short pattern repeated along a line never passes a budget", () => {
  const patterns = [...SCRIPTS, UNUSUAL.ideographs, UNUSUAL.emoji].flatMap((unit) => madeUp(unit, 1, 8));
  expect(excess(patterns.map((pattern) => pattern.repeat(100)))).toBeLessThanOrEqual(0);
});

test("nonsense passes a budget by what docs/benchmarks.md says", () => {
  const onEachLine = (word) => Array.from({ length: 40 }, (_, index) => `${index}: ${word}\n`).join("");
  expect({
    random: excess(SCRIPTS.flatMap((unit) => madeUp(unit, 600, 600))),
    onEachLine: excess(SCRIPTS.flatMap((unit) => madeUp(unit, 1, 12)).map(onEachLine)),
  }).toEqual({ random: 37, onEachLine: 49 });
});

const logLine = (index) =>
  `2026-03-0${index % 9} 10:${index % 60}:07 INFO worker-${index % 7} sent ${index * 37} bytes\n`;

test.each([
  ["prose", read("LICENSE")],
  ["code", read("src/text/lines.ts")],
  ["JSON", read("package-lock.json")],
  ["a log", Array.from({ length: 200 }, (_, index) => logLine(index)).join("")],
])("is close on %s", (_, text) => {
  expect(ratio(text)).toBeGreaterThan(FILL);
  expect(ratio(text)).toBeLessThan(1.12);
});

test.each([
  "Не удалось открыть файл настроек, потому что у пользователя нет прав на чтение этого каталога.",
  "无法打开配置文件，因为当前用户没有读取这个目录的权限。请检查设置后重新运行。",
  "設定ファイルを開けませんでした。このディレクトリを読み取る権限がありません。",
])("wastes little on %s", (text) => {
  expect(ratio(text)).toBeGreaterThan(FILL);
  expect(ratio(text)).toBeLessThan(1.6);
});

test("adds up over lines", () => {
  const property = fc.property(fc.array(fc.string({ unit: "binary" })), (lines) => {
    const ended = lines.map((line) => `${line}\n`);
    expect(estimateTokens(ended.join(""))).toBeCloseTo(ended.reduce((sum, line) => sum + estimateTokens(line), 0));
  });
  fc.assert(property, { seed: 1 });
});

test("has a weight for every entry of its tables", () => {
  expect(Buffer.from(JSON.parse(read("src/text/token-weights.json")).weights, "base64")).toHaveLength(Table.End);
});
