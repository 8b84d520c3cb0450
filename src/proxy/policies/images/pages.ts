// Lays text out on pages, and draws each as a PNG in a pixel font.
// The font is "Seven plus", by Harry Cummings, under the MIT licence. The build puts that licence in dist/.

import { encode } from "fast-png";
import sevenPlus from "js-pixel-fonts/data/seven-plus.json";
import { sumBy } from "../../../text/lists";
import type { ImageTariff } from "./tariffs";

interface Glyph {
  /** Blank rows above the pixels. */
  readonly offset: number;
  readonly pixels: readonly (readonly number[])[];
}

const ROW_HEIGHT = 10;

/** Makes a glyph from rows such as `#.#`, in which `#` is ink. */
const drawGlyph = (offset: number, rows: string): Glyph => ({
  offset,
  pixels: rows.split(" ").map((row) => Array.from(row, (pixel) => Number(pixel === "#"))),
});

/** The font, with ¶ for the end of a line and → for a tab. */
const GLYPHS: Record<string, Glyph> = {
  ...sevenPlus.glyphs,
  "\n": drawGlyph(0, "..####.. .###.#.. .###.#.. ..##.#.. ...#.#.. ...#.#.. ...#.#.. ...#.#.."),
  "\t": drawGlyph(2, "....#... .....#.. .######. .....#.. ....#..."),
};
/** Stands for any character that the font lacks. */
const BOX = drawGlyph(1, "##### ##### ##### ##### ##### #####");

const findGlyph = (character: string): Glyph => GLYPHS[character] ?? BOX;
export const glyphAdvance = (character: string): number => (findGlyph(character).pixels[0]?.length ?? 0) + 1;

export interface ImagePage {
  readonly width: number;
  readonly height: number;
  readonly rows: readonly string[];
}

const MARGIN = 2;

/**
 * Shares the text evenly among the fewest pages. A line runs on after its ¶, since blank pixels cost as much as any
 * others.
 */
export function layOutPages(text: string, { width, minHeight, maxHeight }: ImageTariff): ImagePage[] {
  const rows = wrap(text, width - 2 * MARGIN);
  const count = Math.ceil(rows.length / Math.floor((maxHeight - 2 * MARGIN) / ROW_HEIGHT));
  const rowsEach = Math.ceil(rows.length / count);
  return Array.from({ length: count }, (_, index) => {
    const own = rows.slice(index * rowsEach, (index + 1) * rowsEach);
    return { width, height: Math.max(minHeight, own.length * ROW_HEIGHT + 2 * MARGIN), rows: own };
  });
}

/**
 * Breaks text into rows of `width` pixels. Spaces stay with the word after them, so that none hides at the end of a
 * row.
 */
function wrap(text: string, width: number): string[] {
  const rows: string[] = [];
  let room = 0;
  for (const [word] of text.matchAll(/ *[^ \n]+\n?| *\n| +/g)) {
    const characters = [...word];
    const needed = sumBy(characters, glyphAdvance);
    // A short word moves whole to the next row. A long one is split, which wastes less.
    if (needed > room && needed < width / 4) room = 0;
    for (const character of characters) {
      if (glyphAdvance(character) > room) {
        rows.push("");
        room = width;
      }
      rows[rows.length - 1] += character;
      room -= glyphAdvance(character);
    }
  }
  return rows;
}

/**
 * Draws black on white, one bit a pixel, in base64. The encoder is plain JavaScript, so the bytes do not depend on
 * Node's zlib.
 */
export function drawPage({ width, height, rows }: ImagePage): string {
  const data = new Uint8Array((width / 8) * height).fill(0xff);
  const ink = (bit: number) => {
    data[bit >> 3] = (data[bit >> 3] as number) & ~(0x80 >> (bit & 7));
  };
  rows.forEach((row, index) => {
    let corner = (MARGIN + index * ROW_HEIGHT) * width + MARGIN;
    for (const character of row) {
      const { offset, pixels } = findGlyph(character);
      pixels.forEach((line, y) => {
        for (let x = 0; x < line.length; x++) if (line[x]) ink(corner + (offset + y) * width + x);
      });
      corner += glyphAdvance(character);
    }
  });
  return Buffer.from(encode({ width, height, data, depth: 1, channels: 1 })).toString("base64");
}
