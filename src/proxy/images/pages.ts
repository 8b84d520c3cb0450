import { encode } from "fast-png";
import { sumBy } from "../../text/lists";
import { advanceOf, glyphOf, ROW_HEIGHT } from "./font";
import type { Tariff } from "./tariffs";

export interface ImagePage {
  readonly width: number;
  readonly height: number;
  readonly rows: readonly string[];
}

const MARGIN = 2;

/** Lines run on after their end mark, since blank pixels cost as much as any others. */
export function layOut(text: string, { width, minHeight, maxHeight }: Tariff): ImagePage[] {
  const rows = wrap(text, width - 2 * MARGIN);
  const count = Math.ceil(rows.length / Math.floor((maxHeight - 2 * MARGIN) / ROW_HEIGHT));
  const rowsEach = Math.ceil(rows.length / count);
  return Array.from({ length: count }, (_, index) => {
    const own = rows.slice(index * rowsEach, (index + 1) * rowsEach);
    return { width, height: Math.max(minHeight, own.length * ROW_HEIGHT + 2 * MARGIN), rows: own };
  });
}

/** Spaces stay with the word after them, so that none hides at the end of a row. */
function wrap(text: string, width: number): string[] {
  const rows: string[] = [];
  let room = 0;
  for (const [word] of text.matchAll(/ *[^ \n]+\n?| *\n| +/g)) {
    const characters = [...word];
    const needed = sumBy(characters, advanceOf);
    if (needed > room && needed < width / 4) room = 0;
    for (const character of characters) {
      if (advanceOf(character) > room) {
        rows.push("");
        room = width;
      }
      rows[rows.length - 1] += character;
      room -= advanceOf(character);
    }
  }
  return rows;
}

/** Black on white, in base64. The encoder is plain JavaScript, so the bytes do not depend on Node's zlib. */
export function pngOf({ width, height, rows }: ImagePage): string {
  const data = new Uint8Array((width / 8) * height).fill(0xff);
  const ink = (bit: number) => {
    data[bit >> 3] = (data[bit >> 3] as number) & ~(0x80 >> (bit & 7));
  };
  rows.forEach((row, index) => {
    let corner = (MARGIN + index * ROW_HEIGHT) * width + MARGIN;
    for (const character of row) {
      const { offset, pixels } = glyphOf(character);
      pixels.forEach((line, y) => {
        for (let x = 0; x < line.length; x++) if (line[x]) ink(corner + (offset + y) * width + x);
      });
      corner += advanceOf(character);
    }
  });
  return Buffer.from(encode({ width, height, data, depth: 1, channels: 1 })).toString("base64");
}
