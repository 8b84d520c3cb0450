// The `find` operation: searches the project's text, and lays the hits out under their files and enclosing symbols.

import { dirname, relative, resolve, sep } from "node:path";
import { checkPath, pathFilter } from "../../hosts/permissions/guard";
import type { Caller } from "../../system/context";
import { isFolder } from "../../system/paths";
import { clip, clipAround } from "../../text/clip";
import { PithError } from "../../text/errors";
import { memoize } from "../../text/memoize";
import { Page, textCost } from "../../text/page";
import { formatRanges } from "../../text/ranges";
import { redact } from "../../text/redact";
import { formatCount, pluralize, shellQuote } from "../../text/words";
import { makeExcerpt } from "../excerpt";
import { isWorktree } from "../index/project-files";
import { type CodeSymbol, qualifiedName } from "../parse/symbol";
import { readSource } from "../source";
import { matchesWholeName, openSearchedFiles, type RankedMatch, rankMatches, type SearchedFiles } from "./find-ranking";
import type { RipgrepMatch, RipgrepQuery } from "./ripgrep";
import { searchProject } from "./ripgrep";

interface FindRequest extends RipgrepQuery {
  readonly from?: number;
  readonly budget?: number;
}

export interface FindResult {
  readonly text: string;
  /** Matching lines, on all pages. */
  readonly total: number;
  /** There were too many to collect, so `total` is too low. */
  readonly isCut: boolean;
  readonly hits: readonly FindHit[];
  /** The `from` of the next page. */
  readonly next?: number;
}

const DEFAULT_BUDGET = 2500;

export async function findInFiles(request: FindRequest, caller: Caller): Promise<FindResult> {
  const { paths = [], from = 1, budget = DEFAULT_BUDGET } = request;
  const searched = paths.length > 0 ? paths : ["."];
  for (const path of searched) checkSearchable(path, caller);
  const { isCut, isTakenAsText, ...found } = searchProject(request, caller);
  const matches = keepVisible(found.matches, searched, caller);
  const total = matches.length;
  if (total > 0 && from > total) {
    throw new PithError("usage", `--from ${from} is past the last of ${pluralize(total, "hit")}; leave it out`);
  }

  const files = new Set(matches.map(({ file }) => file)).size;
  const head = [
    total > 0
      ? `${pluralize(total, "hit")} in ${pluralize(files, "file")}`
      : "no hits outside ignored and binary files",
    ...(isTakenAsText ? ["as plain text, since the pattern is no regular expression"] : []),
    ...(isCut ? ["and more: a path or --glob narrows the search"] : []),
  ].join(", ");
  const rest = (next: number) => `[${formatCount(total - next + 1)} more: ${formatNextCommand(request, next)}]\n`;
  const sources = openSearchedFiles(caller);
  const ranked = await rankMatches(matches, sources);
  const { text, hits } = await layOutFindHits(
    ranked.slice(from - 1),
    sources,
    budget - textCost(head + rest(total)),
    total === 1,
  );
  const next = from + hits.length <= total ? from + hits.length : undefined;
  return { text: `${head}\n${text}${next ? rest(next) : ""}`, total, isCut, hits, next };
}

/** Throws for a path that is denied, missing, binary or a pipe. Reading it gives a clearer error than ripgrep would. */
function checkSearchable(path: string, caller: Caller): void {
  checkPath(path, "read", caller);
  if (!isFolder(resolve(caller.cwd, path))) readSource(path, caller);
}

/**
 * Keeps each match once, with a path from the caller's folder, and drops files that are denied or in a nested worktree.
 */
function keepVisible(matches: readonly RipgrepMatch[], searched: readonly string[], caller: Caller): RipgrepMatch[] {
  const mayRead = pathFilter(caller);
  const starts = searched.map((path) => resolve(caller.cwd, path) + sep);
  const isNested: (folder: string) => boolean = memoize((folder) => {
    const isAskedFor = dirname(folder) === folder || starts.some((start) => start.startsWith(folder + sep));
    return !isAskedFor && (isWorktree(folder) || isNested(dirname(folder)));
  });
  const shownAs = memoize((given) => {
    const path = resolve(caller.cwd, given);
    return mayRead(path) && !isNested(dirname(path)) ? relative(caller.cwd, path) : "";
  });
  const shown = matches.map((match) => ({ ...match, file: shownAs(match.file) })).filter(({ file }) => file);
  return [...new Map(shown.map((match) => [`${match.line} ${match.file}`, match])).values()];
}

function formatNextCommand(
  { pattern, paths = [], glob = [], fixed, ignoreCase, budget }: FindRequest,
  from: number,
): string {
  const words = [pattern, ...paths];
  const flags = [
    ...glob.flatMap((each) => ["--glob", each]),
    ...(fixed ? ["-F"] : []),
    ...(ignoreCase ? ["-i"] : []),
    ...(budget ? ["--budget", `${budget}`] : []),
    ...["--from", `${from}`],
  ];
  const args = words.some((word) => word.startsWith("-")) ? [...flags, "--", ...words] : [...words, ...flags];
  return `pith find ${args.map(shellQuote).join(" ")}`;
}

interface FindHit {
  readonly file: string;
  readonly line: number;
  /** The line without its indent, and cut around the match if it is long. */
  readonly text: string;
  readonly isDefinition: boolean;
  /** What the line defines, or else the innermost symbol around it. */
  readonly symbol?: {
    readonly name: string;
    readonly kind: string;
    readonly firstLine: number;
    readonly lastLine: number;
  };
}

const LINE_WIDTH = 160;
/** The part of a page that the source of definitions may take. */
const SOURCE_SHARE = 0.4;

/** Prints hits while they fit, and at least one, so that paging moves on. A short definition is shown whole. */
async function layOutFindHits(
  ranked: readonly RankedMatch[],
  sources: SearchedFiles,
  budget: number,
  isAlone: boolean,
) {
  const hits: FindHit[] = [];
  const shownWhole: FindHit[] = [];
  const page = new Page(budget);
  let sourceRoom = budget * SOURCE_SHARE;
  let last: FindHit | undefined;
  for (const match of ranked) {
    const hit = await describeMatch(match, sources, Math.min(LINE_WIDTH, Math.max(40, budget)));
    if (!shownWhole.some((whole) => encloses(whole, hit))) {
      // Shown whole are an exact definition, and the symbol around an only hit, which is what would be read next.
      const wanted = isAlone || (match.defines && matchesWholeName(match)) ? hit.symbol : undefined;
      const whole = wanted && makeExcerpt(sources.text(hit.file), wanted, sourceRoom);
      const source = whole && whole.rest.length === 0 && !whole.isClipped ? whole.text : "";
      const entry = formatHeading(hit, last, source !== "") + (source || `${hit.line}: ${hit.text}\n`);
      if (last && !page.fits(entry)) break;
      page.add(entry);
      sourceRoom -= textCost(source);
      if (source) shownWhole.push(hit);
      last = hit;
    }
    hits.push(hit);
  }
  return { text: page.text, hits };
}

async function describeMatch(match: RankedMatch, sources: SearchedFiles, width: number): Promise<FindHit> {
  const { file, line, before, matched, after, defines } = match;
  const isAround = ({ firstLine, lastLine }: CodeSymbol) => firstLine <= line && line <= lastLine;
  const symbol = defines ?? (await sources.symbols(file)).findLast(isAround);
  const whole = (sources.maskedLines(file)[line - 1] ?? redact(before + matched + after)).trim();
  const text = clipAround(whole, before.trimStart().length, width);
  const place = symbol && { kind: symbol.kind, firstLine: symbol.firstLine, lastLine: symbol.lastLine };
  const named = symbol && place && { name: redact(qualifiedName(symbol)), ...place };
  return { file, line, text, isDefinition: defines !== undefined, symbol: named };
}

function encloses({ file, symbol }: FindHit, hit: FindHit): boolean {
  return file === hit.file && symbol !== undefined && symbol.firstLine <= hit.line && hit.line <= symbol.lastLine;
}

/** Names the hit's file and symbol, as far as they differ from those of the hit before. */
function formatHeading(hit: FindHit, last: FindHit | undefined, hasSource: boolean): string {
  const isNewFile = hit.file !== last?.file;
  const place = formatSymbol(hit, !hasSource);
  const isSamePlace = place === (isNewFile || !last ? "" : formatSymbol(last, true));
  return (isNewFile ? `${hit.file}\n` : "") + (isSamePlace ? "" : `${place || " top level"}\n`);
}

function formatSymbol({ symbol, isDefinition }: FindHit, withLines: boolean): string {
  if (!symbol) return "";
  const isLong = symbol.lastLine > symbol.firstLine;
  const lines = withLines && isLong ? ` ${formatRanges([{ first: symbol.firstLine, last: symbol.lastLine }])}` : "";
  return ` ${isDefinition ? symbol.kind : "in"} ${clip(symbol.name, 100)}${lines}`;
}
