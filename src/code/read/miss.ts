import { clip } from "../../text/clip";
import { costOf } from "../excerpt";
import { linesOf, rowsOf } from "../outline/rows";
import { qualifiedName } from "../parse/symbol";
import { nextCommand, notesWithin, type ParsedOpenFile } from "./file";
import type { ReadDetail } from "./fold";
import type { Miss } from "./locate";
import { showSlices } from "./page";
import type { SimilarName } from "./similar";

const MOST_TOKENS = 800;
/** Enough for a cause and the nearest names. */
const LEAST_TOKENS = 100;
const OUTLINE_TOKENS = 300;
/** A guess may be wrong, so its source is shown only whole, and within this part of the room. */
const GUESS_SHARE = 0.7;
const MESSAGE_WIDTH = 400;

export const targetOf = ({ file, symbol }: SimilarName) => `${file}#${qualifiedName(symbol)}`;

/** For each miss: the cause, the targets that would have worked, the likeliest one's source, and a small outline. */
export function missesText(misses: readonly Miss[], maxTokens: number, detail?: ReadDetail): string {
  const room = Math.min(MOST_TOKENS, maxTokens, Math.max(LEAST_TOKENS, maxTokens / misses.length));
  const texts = misses.map(({ message, candidates, likeliest, file }, index) => {
    let text = `[pith] ${clip(message, MESSAGE_WIDTH)}${candidates.length > 0 ? ":" : ""}\n`;
    const rows = candidates.map((each) => `${targetOf(each)} ${each.symbol.kind} ${linesOf(each.symbol)}\n`);
    text += fitting(rows, room - costOf(text), "[more: add the file or the class to the name]\n");
    const guess = likeliest && showSlices([likeliest], Infinity, detail).text;
    if (guess && costOf(text + guess) <= room * GUESS_SHARE) text += guess;
    const isFirstOfFile = misses.findIndex((each) => each.file?.name === file?.name) === index;
    return file && isFirstOfFile ? text + smallOutline(file, Math.min(OUTLINE_TOKENS, room - costOf(text))) : text;
  });
  return notesWithin(texts, maxTokens);
}

function smallOutline({ name, text, parsed }: ParsedOpenFile, room: number): string {
  const rows = rowsOf(
    text,
    parsed.symbols.filter(({ depth }) => depth < 2),
    0,
  );
  const lines = Array.from(rows, (row, index) => (index === 0 ? `[in ${name}]\n${row.text}` : row.text));
  return fitting(lines, room, `[outline: ${nextCommand("outline", [name], [])}]\n`);
}

function fitting(rows: readonly string[], room: number, more: string): string {
  let text = "";
  for (const row of rows) {
    if (costOf(text + row + more) > room) return text + more;
    text += row;
  }
  return text;
}
