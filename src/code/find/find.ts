import { dirname, relative, resolve, sep } from "node:path";
import { checkPath, pathFilter } from "../../hosts/permissions/guard";
import type { Caller } from "../../system/context";
import { isFolder } from "../../system/paths";
import { PithError } from "../../text/errors";
import { memoize } from "../../text/memoize";
import { formatCount, pluralize, shellQuote } from "../../text/words";
import { costOf } from "../excerpt";
import { isWorktree } from "../index/files";
import { readSource } from "../source";
import { type FindHit, layOutHits } from "./page";
import { rank } from "./rank";
import type { RipgrepMatch, RipgrepQuery } from "./ripgrep";
import { search } from "./search";
import { sourcesFor } from "./sources";

export interface FindRequest extends RipgrepQuery {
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

export async function find(request: FindRequest, caller: Caller): Promise<FindResult> {
  const { paths = [], from = 1, budget = DEFAULT_BUDGET } = request;
  const searched = paths.length > 0 ? paths : ["."];
  for (const path of searched) checkSearchable(path, caller);
  const { isCut, isTakenAsText, ...found } = search(request, caller);
  const matches = visible(found.matches, searched, caller);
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
  const rest = (next: number) => `[${formatCount(total - next + 1)} more: ${commandFor(request, next)}]\n`;
  const sources = sourcesFor(caller);
  const ranked = await rank(matches, sources);
  const { text, hits } = await layOutHits(
    ranked.slice(from - 1),
    sources,
    budget - costOf(head + rest(total)),
    total === 1,
  );
  const next = from + hits.length <= total ? from + hits.length : undefined;
  return { text: `${head}\n${text}${next ? rest(next) : ""}`, total, isCut, hits, next };
}

/** Reading gives the clear error for what is missing, binary or a pipe. */
function checkSearchable(path: string, caller: Caller): void {
  checkPath(path, "read", caller);
  if (!isFolder(resolve(caller.cwd, path))) readSource(path, caller);
}

/** Once each, relative to the caller, and without files that are denied or belong to a nested worktree. */
function visible(matches: readonly RipgrepMatch[], searched: readonly string[], caller: Caller): RipgrepMatch[] {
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

function commandFor({ pattern, paths = [], glob = [], fixed, ignoreCase, budget }: FindRequest, from: number): string {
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
