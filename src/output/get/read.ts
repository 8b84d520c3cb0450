import { CHARACTERS_PER_TOKEN } from "../../digest/budget";
import type { ByteSource } from "../../text/bytes";
import { PithError } from "../../text/errors";
import { cutRanges, formatRanges, type LineRange } from "../../text/ranges";
import { formatCount, pluralize } from "../../text/words";
import { FAR, OutputPage, type OutputRow, type PageCursor, type Retrieved, rowFrom, WIDEST_SPAN } from "./page";
import { shownBatches } from "./shown";
import type { StoredStream } from "./target";

export interface OutputPaging {
  readonly budget: number;
  /** The words that a next page repeats, to keep the same budget. */
  readonly flags: readonly string[];
}

export interface OutputReading extends OutputPaging {
  readonly ranges: readonly LineRange[];
  /** Where to start in the first line. */
  readonly column: number;
  /** How many lines the stream has. */
  readonly lines: number;
}

/** One page of numbered lines. */
export function readPage({ handle, source }: StoredStream, reading: OutputReading): Retrieved {
  const { ranges, lines, budget, flags } = reading;
  if (lines === 0) return { text: "[0 lines]\n" };
  const command = (rest: readonly LineRange[], { column }: PageCursor) =>
    ["pith get", handle, formatRanges(rest), ...(column > 1 ? ["--column", column] : []), ...flags].join(" ");
  const footer = (span: string, next: string) => `[${span} of ${formatCount(lines)}; next: ${next}]\n`;

  const page = new OutputPage(budget, footer(WIDEST_SPAN, `${command(ranges, FAR)} ${FAR.line}`));
  for (const row of rows(source, reading)) {
    page.add(row);
    if (!page.next) continue;
    const next = command(cutRanges(ranges, page.next.line), page.next);
    return { text: page.text + footer(page.span, next), next };
  }
  return { text: page.text };
}

/** Joins the parts of a long line, but only until they are sure to overflow the page. */
function* rows(source: ByteSource, { ranges, column, budget }: OutputReading): Generator<OutputRow> {
  const start = { line: ranges[0]?.first ?? 1, column };
  let row: OutputRow | undefined;
  let passed = 0;
  for (const { line, texts, isOpen } of shownBatches(source, ranges)) {
    for (const [index, text] of texts.entries()) {
      const part: OutputRow = { kind: "line", line: line + index, column: passed + 1, text };
      row = row ? { ...row, text: row.text + text } : rowFrom(part, start);
      passed += text.length;
      if (isOpen && (row?.text.length ?? 0) <= budget * CHARACTERS_PER_TOKEN) continue;
      if (!row)
        throw new PithError("not-found", `line ${part.line} has ${pluralize(passed, "column")}; lower --column`);
      yield row;
      [row, passed] = [undefined, 0];
    }
  }
}
