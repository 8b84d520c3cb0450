// The two ways of running a command: through real pipes, or without them.

import type { Socket } from "node:net";
import type { StreamName } from "../../store/runs";
import type { Context } from "../../system/context";
import { attempt } from "../../text/errors";
import type { Session } from "../session";
import { type ChildLaunch, type Ending, runChild, startChild } from "./child";
import { hasFinishingFilter } from "./open-files";
import type { OutputPipe, Pipe } from "./pipe";
import type { Progress } from "./progress";

export interface RunEnding extends Ending {
  /** Something that the command started still holds its output open. */
  readonly hasBackgroundJob?: boolean;
}

/** Output of `cmd > >(filter)` arrives just after the command ends. */
const GRACE_MS = [1, 2, 4, 8, 15, 20];
/** A filter that is seen to be at work gets about ten seconds more. `echo y | server &` looks the same. */
const FILTER_MS = [50, 100, 150, 200, ...Array<number>(19).fill(500)];

export function runPiped(
  launch: ChildLaunch,
  session: Session,
  pipes: readonly Pipe[],
  progress: Progress | undefined,
  report: Pipe | undefined,
): Promise<RunEnding> {
  const outputFor = (stream: StreamName) =>
    pipes[session.spools.findIndex(({ name }) => name === stream)]?.writeEnd ?? "inherit";
  const [stdout, stderr] = [outputFor("stdout"), outputFor(launch.terminal?.merged ? "stdout" : "stderr")] as const;
  return followOutputs(runChild(launch, [stdout, stderr], report), launch, session, pipes, progress);
}

/** Spools a command's outputs until it has ended. */
export async function followOutputs(
  ended: Promise<Ending>,
  { terminal, ownsProcess }: Context,
  session: Session,
  pipes: readonly OutputPipe[],
  progress: Progress | undefined,
): Promise<RunEnding> {
  for (const [index, pipe] of pipes.entries()) {
    const spool = session.spools[index];
    pipe.read((chunk) => {
      spool?.write(chunk);
      progress?.noteOutput();
      // The command must learn that its reader has gone, or `yes | head` would never end.
      if (spool?.isUnread && !terminal?.failure) pipe.close();
    });
  }
  const ending = await ended;
  progress?.stop();
  const slow = await stillOpen(pipes, (pipe) => pipe.drain());
  await stillOpen(slow, (pipe) => pipe.drain() || !hasFinishingFilter(pipe.fd), FILTER_MS);
  const held = slow.filter((pipe) => !pipe.drain());
  for (const pipe of held) {
    const name = session.spools[pipes.indexOf(pipe)]?.name ?? "stdout";
    const path = attempt(() => progress?.openRecord()?.latePath(name));
    attempt(() => pipe.handOver(path ?? "/dev/null", session.settings.maxCaptureBytes));
  }
  // A process that is about to exit closes the others at no cost.
  for (const pipe of ownsProcess ? held : pipes) pipe.close();
  return { ...ending, hasBackgroundJob: held.length > 0 };
}

/** With a terminal to write to, the command has it to itself, as it would without pith. */
export async function runBare(launch: ChildLaunch, { spools }: Session, report: Pipe | undefined): Promise<RunEnding> {
  if (launch.terminal) return runChild(launch, ["inherit", "inherit"], report);
  const { child, ended } = startChild(launch, ["pipe", "pipe"]);
  const sockets = [child?.stdout, child?.stderr].flatMap((socket) => (socket as Socket | undefined) ?? []);
  for (const [index, socket] of sockets.entries()) socket.on("data", (chunk) => spools[index]?.write(chunk));
  const ending = await ended;
  // A background job may go on writing, but must not keep the caller's process alive.
  for (const socket of await stillOpen(sockets, ({ closed }) => closed)) socket.removeAllListeners("data").unref();
  return ending;
}

async function stillOpen<T>(outputs: readonly T[], hasEnded: (output: T) => boolean, delays = GRACE_MS): Promise<T[]> {
  let open = outputs.filter((output) => !hasEnded(output));
  for (const delay of delays) {
    if (open.length === 0) break;
    await new Promise((resolve) => setTimeout(resolve, delay));
    open = open.filter((output) => !hasEnded(output));
  }
  return open;
}
