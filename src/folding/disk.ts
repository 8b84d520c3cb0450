// What a record asks of the disk. A file's text is only compared with what the model has already seen, and none of
// it enters the record, so no rule of the host's is passed by.

import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import type { Outside } from "../fold/record/record";
import { fileText, findAbove, isFolder, linkedGitFolder } from "../system/paths";
import { attempt } from "../text/errors";

const MAX_FILE_BYTES = 4 * 1024 ** 2;

/**
 * Reads a file for comparison. Gives `null` if it was deleted, and `undefined` if that cannot be told: when its folder
 * is missing too, it may belong to another machine, as behind the proxy.
 */
export function readFile(path: string): ReturnType<Outside["readFile"]> {
  if (!isAbsolute(path)) return undefined;
  const stats = attempt(() => statSync(path));
  if (!stats) return dirname(path) !== "/" && existsSync(dirname(path)) ? null : undefined;
  return stats.isFile() && stats.size <= MAX_FILE_BYTES ? fileText(path) : undefined;
}

/** Finds the git checkout that holds a folder, and its branch. */
export function findCheckout(folder: string): ReturnType<Outside["findCheckout"]> {
  const git = isAbsolute(folder) && isFolder(folder) ? findAbove(folder, ".git") : undefined;
  if (!git) return undefined;
  const root = dirname(git);
  const head = fileText(join(linkedGitFolder(root) ?? git, "HEAD"));
  return { root, branch: head?.match(/^ref: refs\/heads\/(.+)/)?.[1] };
}
