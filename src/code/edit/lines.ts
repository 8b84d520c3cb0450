// Between offsets and lines.

import { alignLines } from "../../output/get/align";
import { sumBy } from "../../text/lists";
import { lineAt, lineStart } from "../../text/offsets";
import type { LineRange } from "../../text/ranges";
import { splitLines } from "../excerpt";
import type { Span } from "../parse/symbol";

/** Past the line's ending. */
export const lineEnd = (text: string, offset: number) => text.indexOf("\n", offset) + 1 || text.length;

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
  const endOf = (count: number) => sumBy(lines.slice(0, count), (line) => line.length);
  return [endOf(first - 1), endOf(last)];
}

export const leadingSpace = (line: string) => /^[ \t]*/.exec(line)?.[0] ?? "";

export const endWithNewline = (text: string) => (text === "" || text.endsWith("\n") ? text : `${text}\n`);

/** Each new line ends like the line that it replaces, or else like the last one, so mixed endings stay as they are. */
export function matchLineEndings(text: string, span: Span, added: string): string {
  const [start, end] = widenToLines(text, span);
  const endings = (text.slice(start, end) || text.slice(Math.max(0, start - 2), start)).match(/\r?\n/g);
  const [first] = /\r?\n/.exec(text) ?? [];
  let count = 0;
  return added.replace(/\r?\n/g, (given) => endings?.[count++] ?? endings?.at(-1) ?? first ?? given);
}

/** Lines that differ. A side that has none ends before it starts. */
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
