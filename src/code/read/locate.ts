// From a target to the lines that it means.

import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Context } from "../../system/context";
import { PithError } from "../../text/errors";
import { ALL_LINES, type LineRange } from "../../text/ranges";
import { pluralize } from "../../text/words";
import { rangesOf, splitLines } from "../excerpt";
import { type CodeSymbol, qualifiedName } from "../parse/symbol";
import { findDefinitions, parseTarget } from "../target";
import { lengthOf, type OpenFile, openFile, type ParsedOpenFile, shownPath, someOf, withSymbols } from "./file";
import type { IndexedProject } from "./project";
import { type Similar, type SimilarName, similarSymbols } from "./similar";

export interface Slice {
  readonly file: OpenFile | ParsedOpenFile;
  readonly ranges: readonly LineRange[];
  readonly symbol?: CodeSymbol;
}

/** Why a target has no answer, and what it may have meant. */
export interface Miss {
  readonly message: string;
  readonly candidates: readonly SimilarName[];
  /** The first candidate, where it is clearly the one meant. */
  readonly likeliest?: Slice;
  /** The file that was searched in vain. */
  readonly file?: ParsedOpenFile;
}

export interface LocatedSymbol {
  readonly slices: readonly Slice[];
  readonly miss?: Miss;
}

/** More symbols of one name than this are listed instead of shown. */
const MOST_NAMESAKES = 4;
const NEAREST = 3;
/** A guess is clear if it is this near, and this far ahead of the next. */
const CLEAR_FAULT = 1.5;
const CLEAR_LEAD = 0.5;

export async function locate(text: string, project: IndexedProject, context: Context): Promise<LocatedSymbol> {
  const exists = (path: string) => existsSync(resolve(context.cwd, path));
  const target = parseTarget(text, exists);
  if (target.name === undefined) return { slices: [byRanges(openFile(target.file, context), target.ranges)] };
  const { name } = target;
  if (target.file === undefined) {
    const found = await project.named(name);
    if (found.length > 0) return namesakes(name, found, (candidate) => project.open(candidate));
    const but = project.skipped.length > 0 ? `, apart from ${someOf(project.skipped)}` : "";
    return wrongName(
      `no symbol ${name} in this project${but}`,
      similarSymbols(name, undefined, await project.near(name)),
      project,
    );
  }

  const path = shownPath(target.file, context);
  // The named file still deserves an answer where the project cannot be indexed.
  const elsewhere = async () => (await project.near(name).catch(expected)).filter(({ file }) => file !== path);
  if (!exists(path)) {
    const similar = similarSymbols(name, path, await elsewhere());
    if (similar.length > 0) return wrongName(`no file ${path}`, similar, project);
  }
  const file = await withSymbols(openFile(target.file, context));
  const here = (symbols: readonly CodeSymbol[]) => symbols.map((symbol) => ({ file: path, symbol }));
  const found = findDefinitions(file.parsed.symbols, name);
  if (found.length > 0) return namesakes(name, here(found), () => file);
  const similar = similarSymbols(name, path, [...here(file.parsed.symbols), ...(await elsewhere())]);
  const doubt = file.parsed.isPartial ? ", whose outline is partial: it has a syntax error" : "";
  return wrongName(`no symbol ${name} in ${path}${doubt}`, similar, project, file);
}

function byRanges(file: OpenFile, ranges?: readonly LineRange[]): Slice {
  const count = splitLines(file.text).length;
  const first = ranges?.[0]?.first ?? 0;
  if (first <= count) return { file, ranges: ranges ?? ALL_LINES };
  throw new PithError("not-found", `${file.name} has ${lengthOf(file)}, and no line ${first}; ask for earlier lines`);
}

function namesakes(
  name: string,
  found: readonly SimilarName[],
  open: (each: SimilarName) => ParsedOpenFile,
): LocatedSymbol {
  const distinct = [...new Map(found.map((each) => [`${each.file}#${qualifiedName(each.symbol)}`, each])).values()];
  if (distinct.length > MOST_NAMESAKES) {
    return {
      slices: [],
      miss: { message: `${pluralize(distinct.length, "symbol")} are named ${name}`, candidates: distinct },
    };
  }
  return { slices: found.map((each) => sliceOf(each, open(each))) };
}

function wrongName(
  cause: string,
  similar: readonly Similar[],
  project: IndexedProject,
  file?: ParsedOpenFile,
): LocatedSymbol {
  const message = `${cause}; ${similar.length > 0 ? "the nearest" : "none is near it, but pith find searches all text"}`;
  const [best, second] = similar;
  const isClear = best && best.fault <= CLEAR_FAULT && (second?.fault ?? Infinity) - best.fault >= CLEAR_LEAD;
  const likeliest = isClear ? sliceOf(best, best.file === file?.name ? file : project.open(best)) : undefined;
  return { slices: [], miss: { message, candidates: similar.slice(0, NEAREST), likeliest, file } };
}

const sliceOf = ({ symbol }: SimilarName, file: ParsedOpenFile): Slice => ({ file, ranges: rangesOf(symbol), symbol });

function expected(error: unknown): SimilarName[] {
  if (error instanceof PithError) return [];
  throw error;
}
