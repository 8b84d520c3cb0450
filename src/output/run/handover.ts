// Takes over from `bin/pith-shell` when output is large or slow. The script is already running: this starts nothing.

import { fstatSync } from "node:fs";
import { SMALL_BYTES } from "../../digest/small";
import { parsingReader } from "../../hosts/calling-host";
import { isAlive } from "../../store/runs";
import { type Context, workingFolder } from "../../system/context";
import { ownTerminal } from "../../system/terminal";
import { parseWithTimeLimit } from "../../system/time-limit";
import { attempt, noteFault } from "../../text/errors";
import { simpleCommands } from "../../text/shell";
import { Capture, isDueRaw } from "../shorten";
import { decodeStatus, type Ending, FORWARDED_SIGNALS } from "./child";
import { followOutputs } from "./follow";
import { leaveReader, type OutputPipe, Pipe } from "./pipe";
import { Progress } from "./progress";
import { showRun } from "./run";

/** The descriptors that `pith-shell` passes. */
const FD = { events: 3, stdoutRest: 4, stdoutHead: 5, stderrRest: 6, stderrHead: 7, stdout: 8, stderr: 9 };
/** How long `pith-shell` waits before it calls a script late. */
const WAITED_SECONDS = 2;
/** On any status but `SHOWN`, `pith-shell` passes on whatever is still in the pipes. On any but these, it first gives the address of what was read. */
const [SHOWN, DECLINED] = [97, 96];
/** How Claude Code's script ends. What comes before it would take several milliseconds to parse. */
const LAST_EVAL = / && (eval (?:'[^']*'|"'")+)(?: < \/dev\/null)? && pwd -P >\| [^&]*$/;

export async function handOver([streams, reason, status, pid, script, host]: readonly string[]): Promise<number> {
  const terminal = ownTerminal(FD.stdout, FD.stderr);
  // Without pith-shell, these descriptors would be Node's own.
  if (script === undefined || !attempt(() => fstatSync(FD.events).isFIFO())) {
    ownTerminal().stderr("pith: handover is for pith-shell; to run a command, use pith run\n");
    return 2;
  }
  // A signal to the whole group is meant for the script, whose output is still to be shown.
  for (const signal of FORWARDED_SIGNALS) process.on(signal, () => {});
  const context: Context = {
    cwd: workingFolder(process.env.PWD),
    env: process.env,
    ownsProcess: true,
    host: host ?? "claude",
    terminal,
    warn: (message) => terminal.stderr(`pith: ${message}\n`),
  };
  const command = host ? script : findModelCommand(script);
  const reader = parsingReader(host, process.env);
  const capture = new Capture({ kind: "run", command, ranHere: true }, { reader }, context);
  const { store, spools, settings, intent } = capture;
  if (!store) return DECLINED;

  const relays = [new ShellStream(FD.stdoutHead, FD.stdoutRest)];
  if (streams === "2") relays.push(new ShellStream(FD.stderrHead, FD.stderrRest));
  for (const name of (["stdout", "stderr"] as const).slice(0, relays.length)) capture.openStream(name);
  const progress = new Progress(spools, store, intent.label, () => isDueRaw(capture));
  progress.start(settings.wait);
  ownTerminal().stdout(progress.safeguard() ?? "");
  try {
    const ended = status ? Promise.resolve(decodeStatus(Number(status))) : reportedEnding(Number(pid));
    const following = followOutputs(ended, capture, relays, progress);
    if (reason === "late" && !status && settings.wait <= WAITED_SECONDS) progress.speak();
    showRun(capture, { ending: await following, progress });
    return SHOWN;
  } catch (error) {
    noteFault("handover", error);
    for (const spool of spools) attempt(() => spool.goRaw());
    return DECLINED;
  } finally {
    progress.release();
  }
}

/** The model's own command, which the host's script evaluates last. It serves only as a hint. */
export function findModelCommand(script: string): string {
  const commands = attempt(() =>
    parseWithTimeLimit(script, () => simpleCommands(LAST_EVAL.exec(script)?.[1] ?? script)),
  );
  const evaluation = commands?.findLast(({ program }) => program === "eval");
  return evaluation?.args.join(" ") ?? script;
}

/** `pith-shell` reports the script's status, unless it was killed outright. */
function reportedEnding(pid: number): Promise<Ending> {
  return new Promise((resolve) => {
    setInterval(() => isAlive(pid) || resolve({ exit: 137, signal: "SIGKILL" }), 1000);
    let events = "";
    inheritedPipe(FD.events).read((chunk) => {
      events += chunk;
      const [, status] = /^exit (\d+)\n/m.exec(events) ?? [];
      if (status) resolve(decodeStatus(Number(status)));
    });
  });
}

/** A stream from `bin/pith-shell`: one pipe has what it counted, and the script's own pipe has the rest. */
class ShellStream implements OutputPipe {
  readonly #head: Pipe;
  #rest: Pipe | undefined;
  #consume: (chunk: Buffer) => void = () => {};

  constructor(
    private readonly headFd: number,
    readonly fd: number,
  ) {
    this.#head = inheritedPipe(headFd);
  }

  read(consume: (chunk: Buffer) => void): void {
    this.#consume = consume;
    let counted = 0;
    const onHead = (chunk: Buffer) => {
      consume(chunk);
      counted += chunk.length;
      if (counted > SMALL_BYTES) this.#openRest();
    };
    this.#head.read(onHead, () => this.#openRest());
    if (this.#head.drain()) this.#openRest();
  }

  drain(): boolean {
    if (this.#head.drain()) this.#openRest();
    return this.#rest?.drain() ?? false;
  }

  handOver(path: string, cap: number): void {
    if (this.#rest) this.#rest.handOver(path, cap);
    else leaveReader([this.headFd, this.fd], path, cap);
  }

  /** `pith-shell` holds these pipes too, so closing them would only leave the script blocked. */
  close(): void {}

  #openRest(): void {
    if (this.#rest) return;
    this.#rest = inheritedPipe(this.fd);
    this.#rest.read(this.#consume);
  }
}

/** Opened anew, so that on Linux the shell's own copy stays blocking, and `cat` can take over. */
function inheritedPipe(fd: number): Pipe {
  return new Pipe(`/dev/fd/${fd}`);
}
