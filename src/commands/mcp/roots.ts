import { realpathSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import type { Root } from "@modelcontextprotocol/server";
import { folderHolds, realPath } from "../../system/paths";
import { attempt } from "../../text/errors";

/**
 * Where a call may read, and where its relative paths start. `listed` is undefined if the client has roots
 * but did not tell them, and then no file may be read.
 */
export function projectOf(listed: readonly Root[] | undefined, workingFolder: string) {
  const cwd = realPath(workingFolder);
  // Desktop clients start their servers at the top of the disk, which is nobody's project.
  if (listed?.length === 0) return { cwd, roots: dirname(cwd) === cwd ? [] : [cwd] };
  const roots = (listed ?? []).flatMap(({ uri }) => attempt(() => realpathSync.native(fileURLToPath(uri))) ?? []);
  const isInProject = roots.some((root) => folderHolds(root, cwd));
  return { cwd: isInProject ? cwd : (roots[0] ?? cwd), roots };
}
