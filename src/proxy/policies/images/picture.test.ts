import { inflateSync } from "node:zlib";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { estimateTokens } from "../../../text/tokens";
import { drawPage, glyphAdvance, layOutPages } from "./pages";
import { drawPicture, listIdentifiers, type Picture } from "./picture";
import { findImageTariff, type ImageTariff } from "./tariffs";

const CODE = "  if (total > limit) throw new Error(`too many: ` + total);\n".repeat(150);
const draw = (text: string, options = {}) =>
  drawPicture(text, { model: "claude-sonnet-4-5", mostImages: 9, store: () => "0123456789", ...options });

describe("tariffs", () => {
  test.each([
    ["claude-sonnet-4-5", 1000, 1000, 1296],
    ["us.anthropic.claude-opus-4-1-v1:0", 1092, 1092, 1521],
    ["gpt-4o-2024-08-06", 768, 1536, 1105],
    ["openai/gpt-4.1", 768, 768, 765],
    ["gpt-5-codex", 768, 768, 630],
    ["gpt-5.1", 768, 768, 630],
    ["o3", 768, 768, 675],
    ["gpt-4.1-mini", 1024, 1024, 1659],
    ["gpt-5-nano", 1024, 1024, 2520],
    ["o4-mini", 1024, 1024, 1762],
    ["gpt-5.6-sol", 1600, 1600, 3000],
    ["gemini-3.1-pro-preview", 896, 224, 1120],
  ])("%s charges for %i by %i pixels %i tokens", (model, width, height, tokens) => {
    expect(findImageTariff(model)?.tokens(width, height)).toBe(tokens);
  });

  test.each(["gpt-4o-mini", "o3-mini", "gpt-5.3-codex-spark", "claude-3-5-haiku", "gemini-2.5-pro", "qwen3", ""])(
    "%j has none",
    (model) => expect(findImageTariff(model)).toBeUndefined(),
  );
});

describe("pages", () => {
  test.each(["claude-sonnet-4-5", "gpt-5"])("hold every character in order, at a size that %s takes", (model) => {
    const tariff = findImageTariff(model) as ImageTariff;
    const piece = fc.oneof(fc.string({ unit: "binary" }), fc.string(), fc.constantFrom(" ", "\n", "\t", "W"));
    const runs = fc.array(fc.tuple(piece, fc.nat(1500)), { maxLength: 8 });
    const holds = fc.property(runs, (parts) => {
      const text = parts.map(([part, times]) => part.repeat(times)).join("");
      const pages = layOutPages(text, tariff);
      const rows = pages.flatMap((page) => page.rows);
      const widths = rows.map((row) => [...row].reduce((sum, character) => sum + glyphAdvance(character), 0));
      expect(rows.join("")).toBe(text);
      expect(widths.filter((width) => width > tariff.width - 4)).toEqual([]);
      expect(pages.filter(({ height }) => height < tariff.minHeight || height > tariff.maxHeight)).toEqual([]);
    });
    fc.assert(holds, { seed: 5, numRuns: 25 });
  });

  test("are drawn black on white, with marks for a tab, a foreign character and a line's end", () => {
    const png = Buffer.from(drawPage({ width: 32, height: 10, rows: ["L\té\n"] }), "base64");
    const lines = inflateSync(png.subarray(png.indexOf("IDAT") + 4));
    const art = (y: number) =>
      lines
        .readUInt32BE(y * 5 + 1)
        .toString(2)
        .replaceAll("1", ".")
        .replaceAll("0", "#");
    expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([32, 10]);
    expect(Array.from({ length: 10 }, (_, y) => art(y))).toMatchInlineSnapshot(`
      [
        "................................",
        "................................",
        "..#......................####...",
        "..#..............#####..###.#...",
        "..#.........#....#####..###.#...",
        "..#..........#...#####...##.#...",
        "..#......######..#####....#.#...",
        "..#..........#...#####....#.#...",
        "..#####.....#....#####....#.#...",
        "..........................#.#...",
      ]
    `);
  });
});

describe("identifiers", () => {
  test.each([
    ["commit 9bce51f: done, as 9bce51f.", ["9bce51f"]],
    ['{"id":"550e8400-e29b-41d4-a716-446655440000"}', ["550e8400-e29b-41d4-a716-446655440000"]],
    ["at run (src/a.ts:12:3) from https://example.com?a=b", ["src/a.ts:12:3", "https://example.com?a=b"]],
    ["deadbeef qWxZrTpLmK== pid=48213 v1.2.3", ["deadbeef", "qWxZrTpLmK==", "pid=48213", "v1.2.3"]],
    ["café 日本語 🙂", ["café", "日本語", "🙂"]],
    ["2026-01-02T03:04:05.678Z  120\tconst readFileSync = a / b; // 42", []],
  ])("of %j", (text, identifiers) => expect(listIdentifiers(text)).toEqual(identifiers));
});

describe("a picture", () => {
  test("costs its images and its text, which has the address and the identifiers", () => {
    const { text, pngs, tokens } = draw(`${CODE}built 9bce51f\n`) as Picture;
    const height = Buffer.from(pngs[0] as string, "base64").readUInt32BE(20);
    expect(text).toMatch(/^\[pith: .* 1 image\. .*pith get 0123456789\]\n.*: 9bce51f$/);
    expect(tokens).toBe(32 * Math.ceil(height / 28) + Math.ceil(estimateTokens(text)));
  });

  test("is the same for CRLF and for coloured text", () => {
    expect(draw(CODE.replaceAll("\n", "\r\n").replaceAll("throw", "\x1b[31mthrow\x1b[0m"))).toEqual(draw(CODE));
  });

  const hashes = Array.from({ length: 500 }, (_, index) => Math.imul(index + 1, 0x9e3779b1).toString(16)).join("\n");
  test.each([
    ["hashes", hashes, {}, "saves-too-little"],
    ["another script", "строка текста без латиницы\n".repeat(300), {}, "not-ascii"],
    ["a short text", "ok\n", {}, "saves-too-little"],
    ["no text", "", {}, "saves-too-little"],
    ["a huge text", CODE.repeat(30), {}, "too-long"],
    ["a full conversation", CODE, { mostImages: 0 }, "too-many-images"],
    ["an unknown model", CODE, { model: "qwen3" }, "no-formula"],
  ])("is declined for %s, and nothing is stored", (_, text, options, declined) => {
    const store = vi.fn();
    expect(draw(text, { ...options, store })).toEqual({ declined });
    expect(store).not.toHaveBeenCalled();
  });
});
