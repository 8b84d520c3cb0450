import { type ChildProcess, spawn } from "node:child_process";
import { existsSync, readdirSync, readlinkSync } from "node:fs";
import { basename, delimiter, join } from "node:path";
import type { Env } from "../config/env";
import { attempt, codeOf, messageOf } from "../text/errors";
import { SHELLS } from "./shell-words";

/** How a command ended. */
export interface Ending {
  /** As a shell reports it: 128 plus the number of a fatal signal. */
  readonly exit: number;
  readonly signal?: string;
  /** Why it could not be started. */
  readonly problem?: string;
}

export interface Launch {
  readonly cwd: string;
  readonly env: Env;
  /** The child gets this process's input, open files and signals. */
  readonly ownsProcess: boolean;
  readonly outputs: readonly [stdout: number | "inherit" | "pipe", stderr: number | "inherit" | "pipe"];
}

const FORWARDED = ["SIGTERM", "SIGINT", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGALRM"] as const;

/** The user's shell if it speaks POSIX; otherwise bash, whose syntax agents write. */
export function shellWords(line: string, env: Env): string[] {
  const own = env.SHELL && SHELLS.has(basename(env.SHELL)) ? [env.SHELL] : [];
  const bashes = (env.PATH ?? "").split(delimiter).map((folder) => join(folder || "/bin", "bash"));
  return [[...own, ...bashes].find((path) => existsSync(path)) ?? "/bin/sh", "-c", line];
}

/** Starts the command, once. `onStart` is called even if that fails. */
export function runChild(
  words: readonly string[],
  launch: Launch,
  onStart: (child?: ChildProcess) => void,
): Promise<Ending> {
  const [program = "", ...args] = words;
  const { cwd, env, ownsProcess, outputs } = launch;
  return new Promise((resolve) => {
    let child: ChildProcess | undefined;
    const fail = (error: unknown) => resolve(failureToStart(program, cwd, error));
    // The listeners stay, so that a late signal cannot cut the view short.
    if (ownsProcess) for (const signal of FORWARDED) process.on(signal, () => forward(signal, child));
    try {
      const stdio = [ownsProcess ? "inherit" : "ignore", ...outputs, ...(ownsProcess ? inheritedFiles() : [])] as const;
      child = spawn(program, args, { cwd, env, stdio: [...stdio] });
      child.on("error", (error) => child?.pid === undefined && fail(error));
      child.on(outputs.includes("pipe") ? "close" : "exit", (code, signal) => resolve(endingOf(code, signal)));
    } catch (error) {
      fail(error);
    }
    onStart(child);
  });
}

function forward(signal: NodeJS.Signals, child: ChildProcess | undefined): void {
  // A terminal sends its keys to the whole group, and a second interrupt means "abort" to many programs.
  const isFromKeyboard = (signal === "SIGINT" || signal === "SIGQUIT") && require("node:tty").isatty(0);
  if (!isFromKeyboard) child?.kill(signal);
}

function endingOf(code: number | null, signal: NodeJS.Signals | null): Ending {
  if (!signal) return { exit: code ?? 1 };
  const { constants } = require("node:os") as typeof import("node:os");
  return { exit: 128 + constants.signals[signal], signal };
}

function failureToStart(program: string, cwd: string, error: unknown): Ending {
  const code = codeOf(error);
  if (code === "ENOENT" && !existsSync(cwd)) return { exit: 127, problem: `${cwd}: no such folder` };
  if (code === "ENOENT") return { exit: 127, problem: `${program}: command not found` };
  return { exit: 126, problem: `${program}: ${code === "EACCES" ? "permission denied" : messageOf(error)}` };
}

/** Node closes descriptors such as the 3 of `3>file` on exec. Only Linux tells them from Node's own. */
function inheritedFiles(): (number | "ignore")[] {
  const open = (attempt(() => readdirSync("/proc/self/fd")) ?? []).map((name) => ({
    fd: Number(name),
    target: attempt(() => readlinkSync(`/proc/self/fd/${name}`)),
  }));
  // Node's own are event queues, /dev/null, and pipes of which it holds both ends. All of those are still open here.
  const isNodes = (target: string) =>
    target.startsWith("anon_inode:") ||
    target === "/dev/null" ||
    (!open.some((other) => other.fd <= 2 && other.target === target) &&
      open.filter((other) => other.target === target).length > 1 &&
      /^pipe:| \(deleted\)$/.test(target));
  const inherited = open.filter(({ fd, target }) => fd > 2 && target && !isNodes(target)).map(({ fd }) => fd);
  return Array.from({ length: Math.max(2, ...inherited) - 2 }, (_, index) =>
    inherited.includes(index + 3) ? index + 3 : "ignore",
  );
}
