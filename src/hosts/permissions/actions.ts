// What a command would do, as far as its words tell. Variables and scripts are not looked into.

import { isAbsolute, join } from "node:path";
import { walkShell } from "../../text/shell";
import { type NamedFile, namedFiles } from "./named-files";

/** One simple command, or one file that it names. */
export type GuardedAction = { readonly words: readonly string[] } | NamedFile;

export function actionsOf(command: string | readonly string[]): GuardedAction[] {
  const actions = walkShell(command).flatMap((event): GuardedAction[] => {
    if ("path" in event) return [event];
    const { words, command } = event;
    return words.length > 0 ? [{ words }, ...namedFiles(command.program, command.args)] : [];
  });
  const from = (folder: string, path: string) => (isAbsolute(path) || /^[~$]/.test(path) ? path : join(folder, path));
  let folder = ".";
  return actions.flatMap((action) => {
    if ("words" in action && action.words[0] === "cd") folder = from(folder, action.words.at(-1) ?? ".");
    // The `cd` may have failed, or been in a subshell.
    return "path" in action && folder !== "." ? [action, { ...action, path: from(folder, action.path) }] : [action];
  });
}
