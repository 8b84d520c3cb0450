// `pith get --grep`: one page of the lines that match, in one output or in all the outputs of folded turns.

import { type Context, createContext, Script } from "node:vm";
import { isIndex, outputsIn } from "../../fold/record/turn-index";
import { openArtifact } from "../../store/artifacts";
import type { Env } from "../../system/env";
import { readBytes } from "../../text/bytes";
import { attempt, errorCode, PithError } from "../../text/errors";
import { distinctBy } from "../../text/lists";
import { ALL_LINES, formatRanges, type LineRange } from "../../text/ranges";
import { redact } from "../../text/redact";
import { pluralize, shellQuote } from "../../text/words";
import { compilePattern, type PatternRequest } from "./grep-pattern";
import { GrepSearch } from "./grep-rows";
import { FARTHEST, type OutputPaging, type PageCursor, type Retrieved, RowPage, WIDEST_SPAN } from "./line-pages";
import { everyRedraw, shownBatches } from "./stored-lines";
import type { StoredStream } from "./target";

interface GrepRequest extends PatternRequest, OutputPaging {
  readonly ranges: readonly LineRange[];
  readonly context: number;
  /** Where this page starts. Every page searches all the ranges, so totals and context agree between pages. */
  readonly cursor: PageCursor;
}

/** A search starts with this much time, and can save up no more. Each batch of lines earns it some back. */
const MOST_MS = 3000;
const MS_PER_STEP = 100;
const OVERDUE = "the search was stopped because the pattern backtracks too much; simplify it, or add -F for plain text";

/** Among folded turns, one output's matches may take this share of a page, so that no single one hides the others. */
const SHARE_OF_PAGE = 0.4;
/** The last line of a search that fits one page. */
const TOTAL = /\[[\d,]+ matching lines?\]\n$/;

/** Made once, since that takes a millisecond, and a search of folded turns opens hundreds of outputs. */
let shared: Context | undefined;

/** One page of the lines that match. */
export function grepPage({ handle, source }: StoredStream, request: GrepRequest): Retrieved & { matches: number } {
  const pattern = compilePattern(request);
  const within = request.ranges === ALL_LINES ? "" : ` in ${formatRanges(request.ranges)}`;
  const total = (matches: number) => pluralize(matches, "matching line") + within;
  const footer = (matches: number, span: string, next: string) =>
    `[${total(matches)}; shown: ${span}; next: ${next}]\n`;
  const page = new RowPage(request.budget, footer(FARTHEST.line, WIDEST_SPAN, nextCommand(handle, request, FARTHEST)));

  const search = new GrepSearch(pattern, request.context, request.cursor, page);
  const withinTime = limitSearchTime(new PithError("refused", OVERDUE));
  for (const batch of shownBatches(source, request.ranges, everyRedraw)) withinTime(() => search.take(batch));

  const { matches } = search;
  if (matches === 0) return { text: `[no line${within} matches]\n`, matches };
  if (!page.next) return { text: `${page.text}[${total(matches)}]\n`, matches };
  const next = nextCommand(handle, request, page.next);
  return { text: page.text + footer(matches, page.span, next), next, matches };
}

function nextCommand(handle: string, request: GrepRequest, { line, column }: PageCursor): string {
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

/**
 * Gives a function that runs each step of a search, and throws `overdue` once they take far longer than their number explains.
 * Only `vm` can interrupt a regular expression in the middle of a match.
 */
function limitSearchTime(overdue: Error): (step: () => void) => void {
  shared ??= createContext({ step: undefined });
  const context = shared;
  const script = new Script("step()");
  let allowance = MOST_MS;
  return (step) => {
    const started = performance.now();
    context.step = step;
    try {
      script.runInContext(context, { timeout: Math.max(1, Math.ceil(allowance)) });
    } catch (error) {
      const ranOutOfStack = error instanceof RangeError;
      throw ranOutOfStack || errorCode(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT" ? overdue : error;
    }
    allowance = Math.min(MOST_MS, allowance + MS_PER_STEP - (performance.now() - started));
  };
}

/**
 * Searches the index of folded turns and every output that it lists. The matches stand under the calls that they came
 * from, newest first. `undefined` if the artifact is no such index.
 */
export function grepFoldedTurns(index: StoredStream, request: GrepRequest, env: Env) {
  if (!isIndex(readBytes(index.source, 0, 40).toString())) return undefined;
  const outputs = distinctBy(outputsIn(readBytes(index.source).toString()).reverse(), ({ handle }) => handle);
  const sections: string[] = [];
  const sources: string[] = [];
  let matches = 0;
  let missing = 0;
  function search(stream: StoredStream, heading: string, budget: number): void {
    const found = grepPage(stream, { ...request, budget: Math.max(200, Math.round(budget)) });
    matches += found.matches;
    if (found.matches === 0) return;
    sources.push(stream.handle);
    sections.push(`${redact(heading)}: pith get ${stream.handle}\n${found.text.replace(TOTAL, "")}`);
  }
  for (const { call, handle } of outputs) {
    const output = attempt(() => openArtifact(env, handle));
    try {
      if (output) search(output, `turn ${call}`, request.budget * SHARE_OF_PAGE);
      else missing++;
    } finally {
      output?.close();
    }
  }
  search(index, "the index, with what was said and sent", request.budget * (matches > 0 ? SHARE_OF_PAGE : 0.9));
  const gone = missing > 0 ? `; ${pluralize(missing, "output")} no longer stored` : "";
  const total =
    matches > 0 ? `${pluralize(matches, "matching line")} in the folded turns` : "no line of the folded turns matches";
  return { text: `${sections.join("")}[${total}${gone}]\n`, matches, sources };
}
