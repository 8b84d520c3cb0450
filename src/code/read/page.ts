import { cutRanges } from "../../text/ranges";
import { pluralize } from "../../text/words";
import { costOf, exactExcerpt, type Passage, splitLines } from "../excerpt";
import { qualifiedName } from "../parse/symbol";
import { lengthOf, loneCrNote, type OpenFile } from "./file";
import { fold, type ReadDetail } from "./fold";
import type { Slice } from "./locate";

export interface ShownSlice {
  readonly file: string;
  /** With its owners, as `Cart.total`. */
  readonly symbol?: string;
  /** Names the file as it was shown, in an edit's `at`. */
  readonly anchor?: string;
  readonly passages: readonly Passage[];
}

const CLIP_NOTE_TOKENS = 30;

/** Shows slices in order until `room` is spent, and says what is left of them. A file with an anchor has its lines numbered. */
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
    const head = note + headOf(slice, detail, anchor);
    const left = room - costOf(text + head) - CLIP_NOTE_TOKENS;
    const whole = { text: file.text, ranges: slice.ranges };
    const source = detail && "parsed" in file ? fold(whole, file.parsed.symbols, detail, symbol) : whole;
    const { passages, rest, isClipped, ...excerpt } = exactExcerpt(source.text, source.ranges, left, !!anchor);
    if (index > 0 && (isClipped || costOf(excerpt.text) > left)) return { text, shown, rest: slices.slice(index) };
    text += head + excerpt.text + (isClipped ? clipNote(source.text, passages) : "");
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

function headOf({ file, symbol }: Slice, detail?: ReadDetail, anchor?: string): string {
  const what = symbol ? `#${qualifiedName(symbol)}, ${symbol.kind}${loneCrNote(file.text)}` : `, ${lengthOf(file)}`;
  const doubt = "parsed" in file && file.parsed.isPartial ? ", partial: the file has a syntax error" : "";
  return `[${file.name}${what}${detail ? ", without bodies" : ""}${doubt}${anchor ? `, at ${anchor}` : ""}]\n`;
}

function clipNote(text: string, [passage]: readonly Passage[]): string {
  const line = splitLines(text)[(passage?.first ?? 1) - 1] ?? "";
  const budget = Math.ceil(costOf(line) / 100) * 100 + 300;
  return `[that line has ${pluralize(line.length, "character")}; in a shell, --budget ${budget} shows it whole]\n`;
}
