// Runs one program with a fresh home, an empty environment, a time limit and, where Linux allows it, no network.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync } from "node:fs";
import { join } from "node:path";

const UNSHARE = ["unshare", "--map-root-user", "--net"];
export const isOffline = spawnSync(UNSHARE[0], [...UNSHARE.slice(1), "true"]).status === 0;

const CLOSED_PORT = "http://127.0.0.1:9";
const PROXIES = isOffline ? {} : { http_proxy: CLOSED_PORT, https_proxy: CLOSED_PORT };

/** A home, a working folder, and a `bin` that leads PATH. */
export function newSandbox(scratch) {
  const folder = mkdtempSync(join(scratch, "run-"));
  const [home, work, bin] = ["home", "work", "bin"].map((name) => join(folder, name));
  for (const path of [home, work, bin]) mkdirSync(path);
  return { folder, home, work, bin };
}

/** Resolves to stdout and stderr as one text, the exit status, and the CPU seconds of the program and its children. */
export async function runIn({ folder, home, work, bin }, words, { env, seconds }) {
  const script = 'TIMEFORMAT="%3U %3S"; { time "$@" >"$0/output" 2>&1; } 2>"$0/clock"';
  const [program, ...args] = [...(isOffline ? UNSHARE : []), "/bin/bash", "-c", script, folder, ...words];
  const base = { HOME: home, TMPDIR: folder, PATH: `${bin}:/usr/bin:/bin`, LANG: "C.UTF-8", DO_NOT_TRACK: "1" };
  const child = spawn(program, args, {
    cwd: work,
    env: { ...base, ...PROXIES, ...env },
    stdio: "ignore",
    detached: true,
  });
  // The child leads its own process group, so that a time-out ends what it started too.
  const timer = setTimeout(() => process.kill(-child.pid, "SIGKILL"), seconds * 1000);
  const [exit] = await once(child, "exit").finally(() => clearTimeout(timer));
  if (exit === null) throw new Error(`did not finish in ${seconds} s`);
  const [user, system] = readFileSync(join(folder, "clock"), "utf8").trim().split(/\s/).slice(-2).map(Number);
  return { view: readFileSync(join(folder, "output"), "utf8"), exit, cpu: user + system };
}
