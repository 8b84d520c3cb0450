// Words the answer of a read: the slices that were found, and for each miss what may have been meant.

import { clip } from "../../text/clip";
import { pageItems, textCost } from "../../text/page";
import { cutRanges } from "../../text/ranges";
import { pluralize } from "../../text/words";
import { makeUnmaskedExcerpt, type Passage, splitLines } from "../excerpt";
import { qualifiedName } from "../parse/symbol";
import { foldBodies, type ReadDetail } from "./fold-bodies";
import type { Miss, Slice } from "./locate";
import { fitNotes, formatLength, formatPithCommand, loneCrNote, type OpenFile, type ParsedOpenFile } from "./open-file";
import { formatSymbolLines, makeOutlineRows } from "./outline-rows";
import type { FileSymbol } from "./similar-names";

export interface ShownSlice {
  readonly file: string;
  /** With its owners, as `Cart.total`. */
  readonly symbol?: string;
  /** Names the file as it was shown, in an edit's `at`. */
  readonly anchor?: string;
  readonly passages: readonly Passage[];
}

const CLIP_NOTE_TOKENS = 30;

/**
 * Shows slices in order until `room` is spent, and says what is left of them. A file with an anchor has its lines
 * numbered.
 */
export function showSlices(
  slices: readonly Slice[],
  room: number,
  detail?: ReadDetail,
  anchorFor?: (file: OpenFile) => string | undefined,
) {
  let text = "";
  const shown: ShownSlice[] = [];
  for (const [index, slice] of slices.entries()) {
    const { file, symbol } = slice;
    const anchor = anchorFor?.(file);
    const note = file.encodingNote && !text.includes(file.encodingNote) ? file.encodingNote : "";
    const head = note + formatSliceHead(slice, detail, anchor);
    const left = room - textCost(text + head) - CLIP_NOTE_TOKENS;
    const whole = { text: file.text, ranges: slice.ranges };
    const source = detail && "parsed" in file ? foldBodies(whole, file.parsed.symbols, detail, symbol) : whole;
    const { passages, rest, isClipped, ...excerpt } = makeUnmaskedExcerpt(source.text, source.ranges, left, !!anchor);
    if (index > 0 && (isClipped || textCost(excerpt.text) > left)) return { text, shown, rest: slices.slice(index) };
    text += head + excerpt.text + (isClipped ? formatClipNote(source.text, passages) : "");
    shown.push({ file: file.name, symbol: symbol && qualifiedName(symbol), anchor, passages });
    if (!rest[0]) continue;
    return {
      text,
      shown,
      rest: [{ file, ranges: cutRanges(slice.ranges, rest[0].first) }, ...slices.slice(index + 1)],
    };
  }
  return { text, shown, rest: [] };
}

/** For example, `[src/cart.ts#Cart.total, method, at 4821]`. */
function formatSliceHead({ file, symbol }: Slice, detail?: ReadDetail, anchor?: string): string {
  const what = symbol ? `#${qualifiedName(symbol)}, ${symbol.kind}${loneCrNote(file.text)}` : `, ${formatLength(file)}`;
  const doubt = "parsed" in file && file.parsed.isPartial ? ", partial: the file has a syntax error" : "";
  return `[${file.name}${what}${detail ? ", without bodies" : ""}${doubt}${anchor ? `, at ${anchor}` : ""}]\n`;
}

/** Says which budget would show a line that had to be cut. */
function formatClipNote(text: string, [passage]: readonly Passage[]): string {
  const line = splitLines(text)[(passage?.first ?? 1) - 1] ?? "";
  const budget = Math.ceil(textCost(line) / 100) * 100 + 300;
  return `[that line has ${pluralize(line.length, "character")}; in a shell, --budget ${budget} shows it whole]\n`;
}

const MOST_TOKENS = 800;
/** Enough for a cause and the nearest names. */
const LEAST_TOKENS = 100;
const OUTLINE_TOKENS = 300;
/** A guess may be wrong, so its source is shown only whole, and within this part of the room. */
const GUESS_SHARE = 0.7;
const MESSAGE_WIDTH = 400;

export const formatTarget = ({ file, symbol }: FileSymbol) => `${file}#${qualifiedName(symbol)}`;

/** For each miss: the cause, the targets that would have worked, the likeliest one's source, and a small outline. */
export function showMisses(misses: readonly Miss[], maxTokens: number, detail?: ReadDetail): string {
  const room = Math.min(MOST_TOKENS, maxTokens, Math.max(LEAST_TOKENS, maxTokens / misses.length));
  const texts = misses.map(({ message, candidates, likeliest, file }, index) => {
    let text = `[pith] ${clip(message, MESSAGE_WIDTH)}${candidates.length > 0 ? ":" : ""}\n`;
    const rows = candidates.map(
      (each) => `${formatTarget(each)} ${each.symbol.kind} ${formatSymbolLines(each.symbol)}\n`,
    );
    text += fitRows(rows, room - textCost(text), "[more: add the file or the class to the name]\n");
    const guess = likeliest && showSlices([likeliest], Infinity, detail).text;
    if (guess && textCost(text + guess) <= room * GUESS_SHARE) text += guess;
    const isFirstOfFile = misses.findIndex((each) => each.file?.name === file?.name) === index;
    return file && isFirstOfFile
      ? text + showSmallOutline(file, Math.min(OUTLINE_TOKENS, room - textCost(text)))
      : text;
  });
  return fitNotes(texts, maxTokens);
}

function showSmallOutline({ name, text, parsed }: ParsedOpenFile, room: number): string {
  const rows = makeOutlineRows(
    text,
    parsed.symbols.filter(({ depth }) => depth < 2),
    0,
  );
  const lines = Array.from(rows, (row, index) => (index === 0 ? `[in ${name}]\n${row.text}` : row.text));
  return fitRows(lines, room, `[outline: ${formatPithCommand("outline", [name], [])}]\n`);
}

function fitRows(rows: readonly string[], room: number, more: string): string {
  return pageItems(rows, { budget: room, print: (row) => row, footer: () => more, ifFirstIsTooLong: "drop" }).text;
}
