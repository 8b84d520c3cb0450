// Shows some lines of a source file, labelled or numbered, as far as they fit a budget.

import { clipToBudget, textCost } from "../text/page";
import { cutRanges, formatRanges, type LineRange } from "../text/ranges";
import { redact } from "../text/redact";
import type { CodeSymbol } from "./parse/symbol";

/** A symbol, or ranges in order and without overlap. */
export type WantedLines = readonly LineRange[] | Pick<CodeSymbol, "firstLine" | "lastLine">;

/** Lines that follow each other, with their line endings. */
export interface Passage extends LineRange {
  readonly source: string;
}

export interface Excerpt {
  /** Ends in a newline, unless it is empty. */
  readonly text: string;
  readonly passages: readonly Passage[];
  /** The lines that did not fit. The text does not mention them. */
  readonly rest: readonly LineRange[];
  /** The first line alone was over the budget, and ends in `…`. */
  readonly isClipped: boolean;
}

/** What is set aside for a passage's label, such as `120-134:`. */
const LABEL_TOKENS = 6;

/** Splits a text into lines that keep their endings. */
export const splitLines = (text: string): string[] => text.match(/[^\n]*\n|[^\n]+/g) ?? [];

export const toLineRanges = (lines: WantedLines): readonly LineRange[] =>
  "firstLine" in lines ? [{ first: lines.firstLine, last: lines.lastLine }] : lines;

/** Shows lines with credentials masked. `text` is the whole file. */
export function makeExcerpt(text: string, wanted: WantedLines, maxTokens = Infinity): Excerpt {
  return makeUnmaskedExcerpt(redact(text), wanted, maxTokens);
}

/** Takes whole lines in order while they fit. It always takes something of the first, so that paging moves on. */
export function makeUnmaskedExcerpt(
  text: string,
  wanted: WantedLines,
  maxTokens = Infinity,
  isNumbered = false,
): Excerpt {
  const layOut = isNumbered ? formatNumbered : formatLabelled;
  const finish = (passages: Passage[], rest: LineRange[], isClipped = false): Excerpt => ({
    text: passages.map(layOut).join(""),
    passages,
    rest,
    isClipped,
  });
  const lines = splitLines(text);
  const ranges = cutRanges(toLineRanges(wanted), 1, lines.length);
  const passages: Passage[] = [];
  let room = maxTokens;
  for (const { first, last } of ranges) {
    let next = first;
    for (room -= LABEL_TOKENS; next <= last; next++) {
      room -= textCost(isNumbered ? withNumber(lines[next - 1] ?? "", next) : (lines[next - 1] ?? ""));
      if (room < 0) break;
    }
    if (next > first) passages.push({ first, last: next - 1, source: lines.slice(first - 1, next - 1).join("") });
    if (next > last) continue;
    if (passages.length > 0) return finish(passages, cutRanges(ranges, next));
    const source = clipToBudget(lines[first - 1] ?? "", maxTokens - LABEL_TOKENS);
    return finish([{ first, last: first, source }], cutRanges(ranges, first + 1), source !== lines[first - 1]);
  }
  return finish(passages, []);
}

const ended = (text: string) => (text.endsWith("\n") ? text : `${text}\n`);

/** A tab follows the number, since a space would read as indentation. bench/edit/numbering.mjs prices each way. */
const withNumber = (line: string, number: number) => `${number}\t${line}`;

/**
 * Numbers each line. An empty one goes without its number, which would cost two tokens, unless it starts the passage.
 */
function formatNumbered({ first, source }: Passage): string {
  const isBare = (line: string, index: number) => index > 0 && /^\r?\n$/.test(line);
  return ended(
    splitLines(source)
      .map((line, index) => (isBare(line, index) ? line : withNumber(line, first + index)))
      .join(""),
  );
}

/**
 * Puts the range above the lines. That costs less than a number on each, and leaves the text fit to copy into an edit.
 */
function formatLabelled(passage: Passage): string {
  const { first, last, source } = passage;
  return `${formatRanges([passage])}:${first === last ? " " : "\n"}${ended(source)}`;
}
