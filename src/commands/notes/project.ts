import { projectRoot } from "../../code/index/project-files";
import type { Env } from "../../system/env";
import { mainCheckoutOf, realPath } from "../../system/paths";

export interface NotesProject {
  /** The top of this checkout. Cited files are relative to it. */
  readonly root: string;
  /** The folder that stands for all worktrees of a repository. */
  readonly main: string;
}

export function projectOf(cwd: string, env: Env): NotesProject {
  const root = projectRoot(realPath(cwd), env.HOME && realPath(env.HOME));
  return { root, main: mainCheckoutOf(root) };
}
