// Reads the hits of a search, and tells them from the diagnostics and logs that also start with `path:line:`.

import type { Line } from "../../stream";

export interface SearchHit {
  /** The line in the output. */
  readonly line: number;
  readonly path: string;
  /** The line in the file, perhaps with a column. Empty when the search printed none. */
  readonly place: string;
  readonly text: string;
}

export interface SearchOutput {
  readonly hits: readonly SearchHit[];
  /** Headings, and the blank lines between them. */
  readonly layout: readonly number[];
  /** Lines around the hits. */
  readonly context: readonly number[];
}

/** `path:12:text`, `path:12:4:text` or `path:text`. */
const PREFIXED = /^((?:[A-Z]:\\)?[^\s:][^:]{0,300}):(?:(\d+(?::\d+(?=:))?):)?(.*)$/s;
/** Below the name of a file: `12:text` for a hit, and `12-text` for context. */
const UNDER_HEADING = /^(\d+(?::\d+(?=:))?)([:-])(.*)$/s;
/** The same, but not a time or a date. It makes the line above a heading. */
const BELOW_HEADING = /^\d+(?::(?!\d\d:\d\d)|-(?!\d))/;
/** What the search itself says between its hits, which does not end them. */
const REMARK = /^(?:Binary file|grep:|rg:) /;
const WITH_EXTENSION = /^[^\s"'(=[]+(?:\/[^"=]*)?\.[A-Za-z]\w{0,9}$/;
const WITHOUT_EXTENSION = /^[\w.@~/-]*(?:\/[A-Za-z.][\w.-]*|[a-z]file|README|LICENSE)$|^\.[a-z]+$/;
/** A compiler or a linter puts one space before its message. Source starts at the margin, or is indented further. */
const MESSAGE = /^ [^\s*]|^\d+ |^:|^\d+$/;
const SEVERITY = /^(?:\d+ -)? ?(?:fatal error|error|warning|note)(?:\[\S+)?(?::| TS\d)/;
/** Logs, package coordinates and image tags also follow a dotted name and a colon. */
const NOT_SOURCE = /^\W?[\d/-]{5,10}[T ]\d\d:|^[A-Z][a-z]{2} [ \d]\d \d\d:|^[\w.:@/-]+(?:$| {2}| \(| ->)/;
const MIN_HITS = 5;

const isPath = (text: string) => text.length < 300 && (WITH_EXTENSION.test(text) || WITHOUT_EXTENSION.test(text));

/** Reads unbroken runs of hits, and keeps the runs that behave like a search. */
export function readSearch(lines: readonly Line[]): SearchOutput {
  const runs: SearchHit[][] = [[]];
  const layout: number[] = [];
  const context: number[] = [];
  let heading: string | undefined;
  const prefixed = lines.map(({ number, text }) => prefixedHit(number, text));
  const known = new Set(prefixed.flatMap((hit) => (hit?.place ? hit.path : [])));

  for (const [index, { number, text }] of lines.entries()) {
    const [, place = "", mark, source = ""] = (heading && UNDER_HEADING.exec(text)) || [];
    const hit = heading && mark ? { line: number, path: heading, place, text: source } : prefixed[index];
    const run = runs.at(-1) ?? [];
    if (mark === "-" || (text === "--" && run.length > 0) || (!hit?.place && isContext(text, known)))
      context.push(number);
    else if (hit) run.push(hit);
    else if (BELOW_HEADING.test(lines[index + 1]?.text ?? "") && isPath(text)) {
      heading = text;
      layout.push(number);
    } else {
      if (heading && text === "") layout.push(number);
      else if (run.length > 0 && !REMARK.test(text)) runs.push([]);
      heading = undefined;
    }
  }

  const hits = runs.filter((run) => isSearch(run, lines.length)).flat();
  const [first, last] = [hits[0]?.line ?? 0, hits.at(-1)?.line ?? 0];
  return { hits, layout: layout.filter((line) => line >= first - 20 && line <= last), context };
}

function prefixedHit(line: number, whole: string): SearchHit | undefined {
  const [, path = "", place = "", text = ""] = PREFIXED.exec(whole) ?? [];
  return isPath(path) && !SEVERITY.test(text) ? { line, path, place, text } : undefined;
}

/** Whether a line is `path-12-text`, for one of the paths that have hits. A path may hold dashes itself. */
function isContext(text: string, paths: ReadonlySet<string>): boolean {
  return [...text.slice(0, 300).matchAll(/-\d+(?=-)/g)].some(({ index }) => paths.has(text.slice(0, index)));
}

function isSearch(run: readonly SearchHit[], lineCount: number): boolean {
  const share = (test: (hit: SearchHit, index: number) => boolean) => run.filter(test).length / run.length;
  if (run.length < MIN_HITS || share(({ text }) => MESSAGE.test(text)) > 0.5) return false;
  if (share(({ text }) => NOT_SOURCE.test(text)) > 0.7) return false;
  // A search finishes one file before it starts the next, and goes down each. A log that names its source jumps about,
  // so it starts each file many times.
  const files = new Set(run.map(({ path }) => path)).size;
  const starts = share(({ path, place }, index) => {
    const before = run[index - 1];
    return path !== before?.path || Number.parseInt(place, 10) < Number.parseInt(before.place, 10);
  });
  if (starts * run.length > files * 3) return false;
  return share(({ place }) => place !== "") > 0.9 || (files > 1 && run.length > lineCount / 2);
}
