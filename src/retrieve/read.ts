import { CHARACTERS_PER_TOKEN } from "../digest/budget";
import type { ByteSource } from "../text/bytes";
import { PithError } from "../text/errors";
import { cutRanges, formatRanges, type LineRange } from "../text/ranges";
import { counted, grouped } from "../text/words";
import { type Answer, type Cursor, FAR, Page, type Row, rowFrom, WIDEST_SPAN } from "./page";
import { shownBatches } from "./shown";
import type { Stream } from "./target";

export interface Paging {
  readonly budget: number;
  /** The words that a next page repeats, to keep the same budget. */
  readonly flags: readonly string[];
}

export interface Reading extends Paging {
  readonly ranges: readonly LineRange[];
  /** Where to start in the first line. */
  readonly column: number;
  /** How many lines the stream has. */
  readonly lines: number;
}

/** One page of numbered lines. */
export function readPage({ handle, source }: Stream, reading: Reading): Answer {
  const { ranges, lines, budget, flags } = reading;
  if (lines === 0) return { text: "[0 lines]\n" };
  const command = (rest: readonly LineRange[], { column }: Cursor) =>
    ["pith get", handle, formatRanges(rest), ...(column > 1 ? ["--column", column] : []), ...flags].join(" ");
  const footer = (span: string, next: string) => `[${span} of ${grouped(lines)}; next: ${next}]\n`;

  const page = new Page(budget, footer(WIDEST_SPAN, `${command(ranges, FAR)} ${FAR.line}`));
  for (const row of rows(source, reading)) {
    page.add(row);
    if (!page.next) continue;
    const next = command(cutRanges(ranges, page.next.line), page.next);
    return { text: page.text + footer(page.span, next), next };
  }
  return { text: page.text };
}

/** Joins the parts of a long line, but only until they are sure to overflow the page. */
function* rows(source: ByteSource, { ranges, column, budget }: Reading): Generator<Row> {
  const start = { line: ranges[0]?.first ?? 1, column };
  let row: Row | undefined;
  let passed = 0;
  for (const { line, texts, isOpen } of shownBatches(source, ranges)) {
    for (const [index, text] of texts.entries()) {
      const part: Row = { kind: "line", line: line + index, column: passed + 1, text };
      row = row ? { ...row, text: row.text + text } : rowFrom(part, start);
      passed += text.length;
      if (isOpen && (row?.text.length ?? 0) <= budget * CHARACTERS_PER_TOKEN) continue;
      if (!row) throw new PithError("not-found", `line ${part.line} has ${counted(passed, "column")}; lower --column`);
      yield row;
      [row, passed] = [undefined, 0];
    }
  }
}
