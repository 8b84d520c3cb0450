import { PithError } from "../../text/errors";
import { ALL_LINES, formatRanges, type LineRange } from "../../text/ranges";
import { pluralize, shellQuote } from "../../text/words";
import { deadline } from "./deadline";
import { FAR, OutputPage, type PageCursor, type Retrieved, WIDEST_SPAN } from "./page";
import { compilePattern, type PatternRequest } from "./pattern";
import type { OutputPaging } from "./read";
import { GrepSearch } from "./search";
import { everyRedraw, shownBatches } from "./shown";
import type { StoredStream } from "./target";

export interface GrepRequest extends PatternRequest, OutputPaging {
  readonly ranges: readonly LineRange[];
  readonly context: number;
  /** Where this page starts. Every page searches all the ranges, so totals and context agree between pages. */
  readonly cursor: PageCursor;
}

const OVERDUE = "the search was stopped because the pattern backtracks too much; simplify it, or add -F for plain text";

/** One page of the lines that match. */
export function grepPage({ handle, source }: StoredStream, request: GrepRequest): Retrieved & { matches: number } {
  const pattern = compilePattern(request);
  const within = request.ranges === ALL_LINES ? "" : ` in ${formatRanges(request.ranges)}`;
  const total = (matches: number) => pluralize(matches, "matching line") + within;
  const footer = (matches: number, span: string, next: string) =>
    `[${total(matches)}; shown: ${span}; next: ${next}]\n`;
  const page = new OutputPage(request.budget, footer(FAR.line, WIDEST_SPAN, command(handle, request, FAR)));

  const search = new GrepSearch(pattern, request.context, request.cursor, page);
  const run = deadline(new PithError("refused", OVERDUE));
  for (const batch of shownBatches(source, request.ranges, everyRedraw)) run(() => search.take(batch));

  const { matches } = search;
  if (matches === 0) return { text: `[no line${within} matches]\n`, matches };
  if (!page.next) return { text: `${page.text}[${total(matches)}]\n`, matches };
  const next = command(handle, request, page.next);
  return { text: page.text + footer(matches, page.span, next), next, matches };
}

function command(handle: string, request: GrepRequest, { line, column }: PageCursor): string {
  const { ranges, pattern, fixed, ignoreCase, context, flags } = request;
  return [
    `pith get ${handle}`,
    ranges !== ALL_LINES && formatRanges(ranges),
    `--grep ${shellQuote(pattern)}`,
    fixed && "-F",
    ignoreCase && "-i",
    context > 0 && `-C ${context}`,
    `--from ${line}`,
    column > 1 && `--column ${column}`,
    ...flags,
  ]
    .filter(Boolean)
    .join(" ");
}
