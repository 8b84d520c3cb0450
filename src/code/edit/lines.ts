// Between offsets and lines.

import { sumBy } from "../../text/lists";
import { lineAt, lineStart } from "../../text/offsets";
import type { LineRange } from "../../text/ranges";
import { splitLines } from "../excerpt";
import type { Span } from "../parse/symbol";

/** Past the line's ending. */
export const lineEnd = (text: string, offset: number) => text.indexOf("\n", offset) + 1 || text.length;

export const wholeLines = (text: string, [start, end]: Span): Span => [
  lineStart(text, start),
  end > start ? lineEnd(text, end - 1) : end,
];

export const linesOf = (text: string, [start, end]: Span): LineRange => ({
  first: lineAt(text, start),
  last: lineAt(text, Math.max(start, end - 1)),
});

export function spanOf(text: string, { first, last }: LineRange): Span {
  const lines = splitLines(text);
  const endOf = (count: number) => sumBy(lines.slice(0, count), (line) => line.length);
  return [endOf(first - 1), endOf(last)];
}

export const indentOf = (line: string) => /^[ \t]*/.exec(line)?.[0] ?? "";

export const asLines = (text: string) => (text === "" || text.endsWith("\n") ? text : `${text}\n`);

/** Each new line ends like the line that it replaces, or else like the last one, so mixed endings stay as they are. */
export function withEndingsAt(text: string, span: Span, added: string): string {
  const [start, end] = wholeLines(text, span);
  const endings = (text.slice(start, end) || text.slice(Math.max(0, start - 2), start)).match(/\r?\n/g);
  const [first] = /\r?\n/.exec(text) ?? [];
  let count = 0;
  return added.replace(/\r?\n/g, (given) => endings?.[count++] ?? endings?.at(-1) ?? first ?? given);
}
