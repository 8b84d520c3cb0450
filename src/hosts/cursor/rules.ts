// Applies the deny rules of Cursor's command line, and `.cursorignore`, to a command or a path.

import { dirname, join, resolve } from "node:path";
import { type Env, homeFolder } from "../../system/env";
import { findAbove, foldersUpFrom, repositoryRoot } from "../../system/paths";
import type { Rules, Where } from "../host";
import { hidingLine } from "../ignore-file";
import { escapeGlob, matchesGlob, matchesWildcard } from "../permissions/wildcard";
import { type ListedRule, listedRules } from "../settings-file";

/** `base` is the folder from which a relative pattern counts. */
type Rule = ListedRule & { readonly base: string };

export function cursorRules({ env, cwd }: Where): Rules {
  const projects = foldersUpFrom(resolve(cwd)).filter((folder) => folder !== homeFolder(env));
  const rules = [
    ...userFolders(env).flatMap((folder) => deniedIn(join(folder, "cli-config.json"), repositoryRoot(cwd))),
    ...projects.flatMap((folder) => deniedIn(join(folder, ".cursor/cli.json"), folder)),
  ];
  const ignoreFile = findAbove(cwd, ".cursorignore");
  const ignored = ignoreFile ? hidingLine(dirname(ignoreFile), [ignoreFile]) : undefined;
  const covers = ({ pattern, base }: Rule, path: string) => {
    const glob = resolve(
      escapeGlob(base),
      pattern.replace(/^~(?=\/)/, () => escapeGlob(homeFolder(env))),
    );
    return matchesGlob(glob, path);
  };
  return {
    command: (words) => rules.find(({ tool, pattern }) => tool === "Shell" && fitsCommand(pattern, words))?.text,
    path(path, access) {
      // An edit shows a file's text, so a rule for reading binds it too.
      const binds = ({ tool }: Rule) => tool === "Read" || (tool === "Write" && access === "write");
      return rules.find((rule) => binds(rule) && covers(rule, path))?.text ?? ignored?.(path);
    },
  };
}

function userFolders(env: Env): string[] {
  if (env.CURSOR_CONFIG_DIR) return [env.CURSOR_CONFIG_DIR];
  return [join(homeFolder(env), ".cursor"), ...(env.XDG_CONFIG_HOME ? [join(env.XDG_CONFIG_HOME, "cursor")] : [])];
}

const deniedIn = (file: string, base: string): Rule[] => listedRules(file, "deny").map((rule) => ({ ...rule, base }));

/** `git` and `git push` fit any further arguments. In `curl:-X *`, what follows the colon must fit them all. */
function fitsCommand(pattern: string, words: readonly string[]): boolean {
  const [, program, args = ""] = /^([^\s:]+):(.*)$/s.exec(pattern) ?? [];
  if (!program) return matchesWildcard(`${pattern} *`, `${words.join(" ")} `);
  return matchesWildcard(program, words[0] ?? "") && matchesWildcard(args, words.slice(1).join(" "));
}
