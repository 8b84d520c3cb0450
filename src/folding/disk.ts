// What a record asks of the disk. A file's text is only compared with what the model has already seen, and none of
// it enters the record, so no rule of the host's is passed by.

import { existsSync, statSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import type { Outside } from "../fold/record";
import { fileText, findAbove, isFolder } from "../system/paths";
import { attempt } from "../text/errors";

const MAX_FILE_BYTES = 4 * 1024 ** 2;

/** A file whose folder is not here either belongs to another machine, as it may behind the proxy. */
export function readFile(path: string): ReturnType<Outside["readFile"]> {
  if (!isAbsolute(path)) return undefined;
  const stats = attempt(() => statSync(path));
  if (!stats) return dirname(path) !== "/" && existsSync(dirname(path)) ? null : undefined;
  return stats.isFile() && stats.size <= MAX_FILE_BYTES ? fileText(path) : undefined;
}

export function checkoutOf(folder: string): ReturnType<Outside["checkoutOf"]> {
  const git = isAbsolute(folder) && isFolder(folder) ? findAbove(folder, ".git") : undefined;
  if (!git) return undefined;
  const root = dirname(git);
  // In a linked worktree, `.git` is a file that names the real folder.
  const linked = fileText(git)?.match(/^gitdir: (.+)/)?.[1];
  const head = fileText(join(linked ? resolve(root, linked) : git, "HEAD"));
  return { root, branch: head?.match(/^ref: refs\/heads\/(.+)/)?.[1] };
}
