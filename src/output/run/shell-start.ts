// Starts a command through sh, for what Node cannot do: tell of death by a real-time signal, leave a signal ignored,
// and pass on words and variables that are not UTF-8.

import { accessSync, constants, existsSync, readFileSync, statSync } from "node:fs";
import { resolve } from "node:path";
import type { Env } from "../../system/env";
import { attempt } from "../../text/errors";

export interface ShellStart {
  /** For `/bin/sh`. On its stderr it gives the command's process id, and later names a signal that ended it. */
  readonly args: readonly string[];
  readonly env: Env;
}

/** `bin/pith.js` puts its `/proc/self/stat` here, since Node forgets at once which signals were ignored. */
const STAT_VARIABLE = "PITH_PROCESS_STAT";
/** It also notes the limit on open files, which Node raises, and renames the variables that Node would obey. */
const [FILES_VARIABLE, HELD_VARIABLE] = ["PITH_OPEN_FILES", /^PITH_HELD_(?=NODE_)/];
const IGNORED_FIELD = 30;
const [INT, QUIT] = [2, 3];
/** sh sets, resets or obeys these. */
const SHELL_VARIABLES = /^(?:PWD|OLDPWD|IFS|OPTIND|PS\d|SHLVL|_|LINENO)$/;
const READ_ONLY = /^(?:PPID|SHELLOPTS|BASHOPTS)$/;
const REPLACEMENT = "\ufffd";

/** The numbers of the signals that were ignored when pith started, as under `nohup`. */
export function ignoredSignals(env: Env): number[] {
  const field = env[STAT_VARIABLE]?.split(") ").at(-1)?.split(" ")[IGNORED_FIELD];
  const isSet = (number: number) => Boolean((Number(field) >> (number - 1)) & 1);
  // bash ignores QUIT for its own sake. A background job has INT ignored too.
  return Array.from({ length: 31 }, (_, index) => index + 1).filter((n) => isSet(n) && (n !== QUIT || isSet(INT)));
}

/** The environment as it was before `bin/pith.js` made its notes in it. */
export function withoutOwnVariables({ [STAT_VARIABLE]: _, [FILES_VARIABLE]: __, ...env }: Env): Env {
  return Object.fromEntries(Object.entries(env).map(([name, value]) => [name.replace(HELD_VARIABLE, ""), value]));
}

/** Whether a shell would find the program, and may run it. */
export function isRunnable(candidates: readonly string[], cwd: string): boolean {
  const isProgram = (path: string) => attempt(() => accessSync(path, constants.X_OK) ?? statSync(path).isFile());
  // Most candidates do not exist, and an error for each would cost more than the whole search.
  return candidates.map((path) => resolve(cwd, path)).some((path) => existsSync(path) && isProgram(path));
}

/** The command's stderr waits on the descriptor `spare` meanwhile. */
export function shellStart(words: readonly string[], given: Env, spare: number, ownsProcess: boolean): ShellStart {
  const env: Record<string, string | undefined> = {};
  const lines: string[] = [];
  const carriers: string[] = [];
  const exported: string[] = [];
  const exactBytes = (text: string, file: string, later = 0) =>
    ownsProcess && text.includes(REPLACEMENT) ? originalBytes(text, file).at(-1 - later) : undefined;
  /** A word of the script for this text. It travels in a variable, since anyone can read a process's arguments. */
  const carry = (text: string, bytes: Buffer | undefined) => {
    const name = `PITH_CARRIED_${carriers.push(`PITH_CARRIED_${carriers.length + 1}`)}`;
    env[name] = bytes
      ? bytes.toString("latin1").replace(/[\\\x80-\xff]/g, (c) => `\\0${c.charCodeAt(0).toString(8)}`)
      : text;
    if (bytes) lines.push(`${name}=$(printf %bx "$${name}")`);
    return bytes ? `"\${${name}%x}"` : `"$${name}"`;
  };
  const assignments = Object.entries(withoutOwnVariables(given)).flatMap(([name, value]) => {
    if (value === undefined) return [];
    const bytes = exactBytes(`${name}=${value}`, "environ");
    if (!/^[A-Za-z_]\w*$/.test(name) || READ_ONLY.test(name)) return carry(`${name}=${value}`, bytes);
    if (bytes || SHELL_VARIABLES.test(name)) exported.push(carry(`${name}=${value}`, bytes));
    else env[name] = value;
    return [];
  });
  const command = words.map((word, index) => {
    // Two names that differ only in such a byte are decoded alike.
    const later = word.includes(REPLACEMENT) ? words.slice(index + 1).filter((each) => each === word).length : 0;
    const bytes = exactBytes(word, "cmdline", later);
    return bytes ? carry(word, bytes) : `"\${${index + 1}}"`;
  });
  const ignored = ownsProcess ? ignoredSignals(given) : [];
  const openFiles = ownsProcess && Number(given[FILES_VARIABLE]);
  const inner = [
    "echo pid $$ >&2",
    ...lines,
    "unset PWD OLDPWD SHLVL",
    ...exported.map((assignment) => `export ${assignment}`),
    // A very long command would not fit in one script.
    `set -- ${assignments.length > 0 ? `/usr/bin/env -- ${assignments.join(" ")}` : ""} ${lines.length > 0 ? command.join(" ") : '"$@"'}`,
    ...(carriers.length > 0 ? [`unset ${carriers.join(" ")}`] : []),
    ...(ignored.length > 0 ? [`trap '' ${ignored.join(" ")}`] : []),
    ...(openFiles ? [`ulimit -Sn ${openFiles} 2>/dev/null`] : []),
    `exec "$@" 2>&${spare} ${spare}>&-`,
  ];
  // A trap, unlike an ignored signal, is not inherited.
  const outer = `trap : HUP INT QUIT TERM USR1 USR2 ALRM; /bin/sh -c "$@"; exit $?`;
  return { args: ["-c", outer, "pith", inner.join("\n"), "pith", ...words], env };
}

/** The entries that Node decoded as `text`, in this process's own list of words or of variables. */
function originalBytes(text: string, file: string): Buffer[] {
  const entries = attempt(() => readFileSync(`/proc/self/${file}`, "latin1"))?.split("\0") ?? [];
  const spellings = entries.flatMap((entry) =>
    entry.startsWith("--line=") ? [entry, entry.replace("--line=", "")] : entry,
  );
  return spellings.map((entry) => Buffer.from(entry, "latin1")).filter((bytes) => `${bytes}` === text);
}
