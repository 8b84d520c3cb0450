// Tells an output that a command line has piped, redirected or substituted from one that pith's caller reads itself.

import { fstatSync, lstatSync, readdirSync, readFileSync, readlinkSync, type Stats, statSync } from "node:fs";
import { basename } from "node:path";
import { attempt } from "../../text/errors";

const SHELL_PROGRAM = /^-?(?:r?ba|da|z|a|[mo]?k|ya|fi|t?c)?sh(?:[-\d][\d.]*|-static)?$|^(?:nu|pwsh|busybox)$/;
/** These run command lines as a shell does, and use the output as data: `$(shell …)`, `getline`, a filter of git's. */
const SUBSTITUTING_PROGRAM = /^(?:[gb]?make|[gmn]?awk|g?sed|g?m4|git|g?tar|cmake|just|parallel|n?vim?)(?:\.\w+)?$/;
/** Claude Code reads a command's output from such a file, and its sandbox hides that it does. */
const HOST_FILE = /\/tasks\/[^/]+\.output$/;
/** The descriptors on which the reading half of `pith-shell` holds a script's stdout and stderr. */
const CAPTURED = ["4", "6"];
/** In the mode of a descriptor's link. */
export const [READABLE, WRITABLE] = [0o400, 0o200];

/**
 * Whether what pith writes to `fd` is read by a person, a host or the program that started pith. In doubt it is not.
 *
 * The first ancestor that writes elsewhere has set the output up, and so decides. The parent alone would mislead:
 * dash redirects its own output for the time of a command, and zsh becomes the last command of its line.
 */
export function isReadByCaller(fd: number): boolean {
  const output = attempt(() => fstatSync(fd));
  if (!output) return false;
  if (output.isCharacterDevice()) return require("node:tty").isatty(fd);
  let pid = statusOf("self", "PPid");
  // No shell but ksh joins commands by a socket, and Node starts every program with one.
  if (pid === undefined) return output.isSocket();
  const isHostFile = output.isFile() && HOST_FILE.test(attempt(() => readlinkSync(`/proc/self/fd/${fd}`)) ?? "");

  for (let child = "self"; pid && pid !== "0"; [child, pid] = [pid, statusOf(pid, "PPid")]) {
    if (holdsFile(pid, "1", output) || holdsFile(pid, "2", output)) continue;
    const words = attempt(() => readFileSync(`/proc/${pid}/cmdline`, "utf8").split("\0")) ?? [];
    const programs = [words[0], attempt(() => readlinkSync(`/proc/${pid}/exe`))];
    const isOneOf = (names: RegExp) => programs.some((path) => path && names.test(basename(path)));
    if (isOneOf(SHELL_PROGRAM))
      return words[words.indexOf("-c") + 2] === "pith-shell" && isCaptured(output, pid, child);
    if (isOneOf(SUBSTITUTING_PROGRAM)) return false;
    if (output.isSocket() || isHostFile) return true;
    const open = openDescriptors(pid);
    // A sandbox or a hardened host hides its descriptors. So does `sudo`, which may well stand in a pipeline.
    if (!open) return output.isFIFO() && statusOf(pid, "Uid") === statusOf("self", "Uid") && !hasReaderBeside(output);
    // A shell that has become `wc` or `diff` has the output as its input, or names it, as in `diff <(a) <(b)`.
    const isInput = (name: string) => name === "0" || words.some((word) => word.endsWith(`/fd/${name}`));
    const held = open.filter((name) => holdsFile(pid as string, name, output));
    return held.length > 0 && !held.some(isInput);
  }
  // The output comes from outside a sandbox or a container.
  return output.isFile() ? isHostFile : !hasReaderBeside(output);
}

/**
 * Whether a process that is no ancestor reads this pipe. The shell that set it up may be gone, as after `(pith … &) | wc`,
 * and then the ancestors tell nothing.
 */
function hasReaderBeside(output: Stats): boolean {
  const ancestors = new Set<string>();
  for (let pid = statusOf("self", "PPid"); pid; pid = statusOf(pid, "PPid")) ancestors.add(pid);
  return output.isFIFO() && processIds().some((pid) => !ancestors.has(pid) && hasOpen(pid, output, READABLE));
}

export function processIds(): string[] {
  return (attempt(() => readdirSync("/proc")) ?? []).filter((name) => /^\d+$/.test(name));
}

/** Whether the process has `file` open under any descriptor, with this access. */
export function hasOpen(pid: string, file: Stats, access: number): boolean {
  return (openDescriptors(pid) ?? []).some(
    (fd) => holdsFile(pid, fd, file) && attempt(() => lstatSync(`/proc/${pid}/fd/${fd}`).mode & access),
  );
}

/** Whether the process has `file` open under this descriptor. */
export function holdsFile(pid: string, fd: string, file: Stats): boolean {
  const found = attempt(() => statSync(`/proc/${pid}/fd/${fd}`));
  return found?.ino === file.ino && found.dev === file.dev;
}

/** Whether the output is the pipe that `pith-shell` gave its script, which is the supervisor's child `script`. */
function isCaptured(output: Stats, supervisor: string, script: string): boolean {
  const children = attempt(() => readFileSync(`/proc/${supervisor}/task/${supervisor}/children`, "latin1"));
  if (!children) return output.isFIFO();
  const isReader = (pid: string) => pid !== script && CAPTURED.some((fd) => holdsFile(pid, fd, output));
  return children.trim().split(" ").some(isReader);
}

/** `undefined` if the process does not let pith see what they lead to. */
function openDescriptors(pid: string): string[] | undefined {
  return attempt(() => readlinkSync(`/proc/${pid}/exe`) && readdirSync(`/proc/${pid}/fd`)) || undefined;
}

/** Ids are taken from `/proc` alone, since a sandbox may number its processes in another way. */
function statusOf(pid: string, name: "PPid" | "Uid"): string | undefined {
  const status = attempt(() => readFileSync(`/proc/${pid}/status`, "latin1"));
  return status?.split(`\n${name}:\t`)[1]?.split("\n", 1)[0];
}
