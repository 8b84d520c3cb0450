// A server reports only on open files, and a changed signature breaks other files than its own.

import { basename, dirname, join, parse, relative, sep } from "node:path";
import type { Caller } from "../../../system/context";
import { readUserFile, userFileText } from "../../../system/text-files";
import { attempt } from "../../../text/errors";
import { isTooWide, listFiles } from "../../index/files";
import { HUGE_BYTES, readSource, type Source } from "../../source";
import type { FileChange } from "../change";

const MOST_FILES = 20;
const NAMED_BY_FOLDER = /^(?:index|__init__|mod)$/;
const IMPORT_LINE = /^.*\b(?:import|from|require|use|include)\b.*$/gm;

export interface ImporterSearch {
  readonly root: string;
  readonly serves: (path: string) => boolean;
  /** As `Date.now()` counts. */
  readonly deadline: number;
}

/**
 * Files with an import that names a changed file: first those that import a word of a changed line, then the nearest.
 * It goes by text, since building the index has no time limit.
 */
export function importersOf(
  changes: readonly FileChange[],
  { root, serves, deadline }: ImporterSearch,
  caller: Caller,
): Source[] {
  if (isTooWide(root, caller.env.HOME)) return [];
  const paths = changes.map(({ path }) => path);
  const names = new Set(paths.map(moduleName));
  const touched = new Set(changes.flatMap(replacedLines).flatMap(wordsOf));
  const folder = dirname(paths[0] ?? root);
  const candidates = (attempt(() => listFiles(root, caller.env)) ?? [])
    .map((file) => join(root, file))
    .filter((path) => serves(path) && !paths.includes(path))
    .map((path) => ({ path, steps: relative(folder, path).split(sep).length }))
    .sort((a, b) => a.steps - b.steps);
  return candidates
    .flatMap(({ path }) => {
      const bytes = Date.now() < deadline ? attempt(() => readUserFile(path, HUGE_BYTES)) : undefined;
      const lines = (bytes && userFileText(bytes).match(IMPORT_LINE)) ?? [];
      const imported = lines.map(wordsOf).filter((words) => words.some((word) => names.has(word)));
      return imported.length > 0 ? { path, shared: imported.flat().filter((word) => touched.has(word)).length } : [];
    })
    .sort((a, b) => b.shared - a.shared)
    .slice(0, MOST_FILES)
    .flatMap(({ path }) => attempt(() => readSource(path, caller)) ?? []);
}

const wordsOf = (line: string): string[] => line.match(/[\p{L}\p{N}_-]+/gu) ?? [];

function replacedLines({ before, after = "" }: FileChange): string[] {
  const kept = new Set(after.split("\n"));
  return before?.text.split("\n").filter((line) => !kept.has(line)) ?? [];
}

function moduleName(path: string): string {
  const { name, dir } = parse(path);
  return (NAMED_BY_FOLDER.test(name) ? basename(dir) : name).replace(/(?<=.)\..*/, "");
}
