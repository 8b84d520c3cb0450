// Converts between a text's offsets and its lines, and compares two texts line by line.

import { alignLines } from "../../output/get/align";
import { sumBy } from "../../text/lists";
import { lineAt, lineStart } from "../../text/offsets";
import type { LineRange } from "../../text/ranges";
import { splitLines } from "../excerpt";
import type { Span } from "../parse/symbol";

/** The offset just past the line ending that follows `offset`. */
export const lineEnd = (text: string, offset: number) => text.indexOf("\n", offset) + 1 || text.length;

/** Extends a span to the start of its first line and the end of its last. */
export const widenToLines = (text: string, [start, end]: Span): Span => [
  lineStart(text, start),
  end > start ? lineEnd(text, end - 1) : end,
];

export const spanToLines = (text: string, [start, end]: Span): LineRange => ({
  first: lineAt(text, start),
  last: lineAt(text, Math.max(start, end - 1)),
});

export function linesToSpan(text: string, { first, last }: LineRange): Span {
  const lines = splitLines(text);
  const offsetAfter = (count: number) => sumBy(lines.slice(0, count), (line) => line.length);
  return [offsetAfter(first - 1), offsetAfter(last)];
}

export const leadingSpace = (line: string) => /^[ \t]*/.exec(line)?.[0] ?? "";

export const endWithNewline = (text: string) => (text === "" || text.endsWith("\n") ? text : `${text}\n`);

/**
 * Gives the lines of `added` the endings that the file has at `span`. Each ends like the line that it replaces, or else
 * like the last of those, so a file with both LF and CRLF keeps them as they are.
 */
export function matchLineEndings(text: string, span: Span, added: string): string {
  const [start, end] = widenToLines(text, span);
  const endings = (text.slice(start, end) || text.slice(Math.max(0, start - 2), start)).match(/\r?\n/g);
  const [first] = /\r?\n/.exec(text) ?? [];
  let count = 0;
  return added.replace(/\r?\n/g, (given) => endings?.[count++] ?? endings?.at(-1) ?? first ?? given);
}

/** A stretch of lines that differs. A side with no lines ends before it starts, as in `{ first: 4, last: 3 }`. */
interface EditHunk {
  readonly before: LineRange;
  readonly after: LineRange;
}

export function diffLines(before: string, after: string): EditHunk[] {
  const [left, right] = [splitLines(before), splitLines(after)];
  const hunks: EditHunk[] = [];
  let [fromLeft, fromRight] = [0, 0];
  for (const [toLeft, toRight] of [...alignLines(left, right).pairs, [left.length, right.length] as const]) {
    if (toLeft > fromLeft || toRight > fromRight)
      hunks.push({ before: { first: fromLeft + 1, last: toLeft }, after: { first: fromRight + 1, last: toRight } });
    [fromLeft, fromRight] = [toLeft + 1, toRight + 1];
  }
  return hunks;
}
