// Each route takes a sample in as a host would, and throws unless `get` gives it back.

import { type ChildProcess, execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import type { Env } from "../../system/env";
import { clip } from "../../text/clip";
import { shellQuote } from "../../text/words";
import type { Host, SetupTarget } from "../host";

/** `cwd` is a scratch folder. */
export interface RouteTrial extends SetupTarget {
  readonly host: Host;
  readonly sample: string;
  readonly shellVariables?: Env;
}

const TIMEOUT_SECONDS = 20;
const HANDLE = /\b[0-9a-f]{10}\b/;

export async function throughLauncher(trial: RouteTrial): Promise<string> {
  return fetched(await launch(trial, ["digest"], trial.sample), trial);
}

export async function throughShell(trial: RouteTrial): Promise<string> {
  const { host, shell, cwd, sample } = trial;
  const file = join(cwd, "sample");
  writeFileSync(file, sample);
  // The output of `cat` would count as asked for.
  const script = host.shellScript?.(`tr a a < ${shellQuote(file)}`) ?? "";
  return fetched(await run(trial, shell, [script], (child) => child.stdin?.end()), trial);
}

/** Starts a plain shell as the host does, at the head of a process group, and away from the user's start-up files. */
export async function throughStartup(trial: RouteTrial, shell: string): Promise<string> {
  const { cwd, sample, shellVariables } = trial;
  const file = join(cwd, `sample-${shell}`);
  writeFileSync(file, sample);
  const child = spawn(shell, ["-c", `tr a a < ${shellQuote(file)}`], {
    cwd,
    env: { ...trial.env, ...shellVariables, HOME: cwd },
    stdio: ["ignore", "pipe", "ignore"],
    detached: true,
    timeout: TIMEOUT_SECONDS * 1000,
  });
  const [reply] = await Promise.all([readAll(child.stdout), once(child, "close")]);
  return fetched(reply, trial);
}

export async function throughHook(trial: RouteTrial): Promise<string> {
  const { host, sample, cwd } = trial;
  return fetched(await launch(trial, ["hook", host.name], JSON.stringify(host.hook?.sample?.(sample, cwd))), trial);
}

/** The server only reads, so `handle` names the sample as another route stored it. */
export async function throughMcp(trial: RouteTrial, handle: string): Promise<string> {
  const clientInfo = { name: "pith doctor", version: "1" };
  const messages = [
    { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name: "get", arguments: { handle, ranges: ["1"] } } },
  ];
  const replies = await run(trial, trial.launcher, ["mcp", "--host", trial.host.name], ({ stdin, stdout }) => {
    let heard = "";
    for (const message of messages) stdin?.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
    // A server stops when its input does.
    stdout?.on("data", (text) => {
      heard += text;
      if (/"id":2\b/.test(heard)) stdin?.end();
    });
  });
  if (replies.includes(trial.sample.slice(0, trial.sample.indexOf("\n")))) return handle;
  throw new Error(`its get tool answered ${clip(replies.trim().split("\n").at(-1) || "nothing", 200)}`);
}

/** The sample's handle. */
async function fetched(reply: string, trial: RouteTrial): Promise<string> {
  const [handle] = HANDLE.exec(reply.split("pith get").at(-1)?.replaceAll("\\n", " ") ?? "") ?? [];
  if (!handle) throw new Error("large output was not digested");
  const text = await launch(trial, ["get", handle, "--raw"], "");
  if (text.includes(trial.sample)) return handle;
  throw new Error("get did not give back what was printed");
}

function launch(trial: RouteTrial, args: readonly string[], input: string): Promise<string> {
  return run(trial, trial.launcher, args, (child) => child.stdin?.end(input));
}

function run({ env, cwd }: RouteTrial, file: string, args: readonly string[], feed: (child: ChildProcess) => void) {
  const options = { env, cwd, timeout: TIMEOUT_SECONDS * 1000, killSignal: "SIGKILL" } as const;
  return new Promise<string>((resolve, reject) => {
    const child = execFile(file, args, options, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      if (error.code === "EACCES") return reject(new Error(`${file} may not be run; chmod +x ${shellQuote(file)}`));
      const said = stderr
        .trim()
        .split("\n")
        .findLast((line) => line.startsWith("pith: "))
        ?.slice(6);
      const cause = error.killed ? `no answer in ${TIMEOUT_SECONDS} s` : (error.signal ?? error.code);
      reject(new Error(clip(said ?? `${file} failed (${cause})`, 300)));
    });
    child.stdin?.on("error", () => {});
    feed(child);
  });
}
