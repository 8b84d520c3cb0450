// Searches every file of the project. ripgrep obeys `.gitignore` even for a file that git tracks, so those are named to it.

import { lstatSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import type { Caller } from "../../system/context";
import { isFolder } from "../../system/paths";
import { attempt } from "../../text/errors";
import { memoize } from "../../text/memoize";
import { globFilter, trackedThoughIgnored } from "../index/files";
import { readSource } from "../source";
import { type RipgrepMatches, type RipgrepQuery, ripgrep } from "./ripgrep";

/** Keeps a command line within every system's limit. */
const FILES_A_RUN = 200;

/** A file may come twice. */
export function search(query: RipgrepQuery, caller: Caller): RipgrepMatches {
  const { cwd, env } = caller;
  const isWanted = globFilter(query.glob);
  const folders = (query.paths?.length ? query.paths : ["."]).map((path) => resolve(cwd, path)).filter(isFolder);
  const tracked = folders
    .flatMap((folder) => trackedThoughIgnored(folder, env).map((file) => relative(cwd, join(folder, file))))
    .filter((file) => isWanted(file) && attempt(() => lstatSync(resolve(cwd, file)).isFile()));
  // ripgrep searches a file that is named even if it is binary.
  const isText = memoize((file) => attempt(() => readSource(file, caller)) !== undefined);
  let found = ripgrep(query, caller);
  for (let from = 0; from < tracked.length && !found.isCut; from += FILES_A_RUN) {
    const { matches, isCut } = ripgrep({ ...query, paths: tracked.slice(from, from + FILES_A_RUN) }, caller);
    found = { ...found, isCut, matches: [...found.matches, ...matches.filter(({ file }) => isText(file))] };
  }
  return found;
}
