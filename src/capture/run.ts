import { attempt } from "../text/errors";
import { type Ending, runChild, shellWords } from "./child";
import type { Context } from "./context";
import { Pipe } from "./pipe";
import { Progress } from "./progress";
import { Session, type StreamResult, type ViewOptions } from "./session";

export interface RunOptions extends ViewOptions {
  readonly wait?: number;
}

export interface RunResult {
  /** The command's own status: 128 plus the number of a fatal signal, and 127 or 126 if it could not start. */
  readonly exit: number;
  readonly signal?: string;
  readonly stdout: StreamResult;
  readonly stderr: StreamResult;
  /** The address of what a background job goes on to print. */
  readonly run?: string;
  /** Faults in the settings, and the reason why a command could not start. */
  readonly problems: readonly string[];
}

/** Output of `cmd > >(filter)` arrives just after the command ends. */
const GRACE_MS = [1, 2, 4, 8, 15, 20];

/** Runs a shell line, or a program with its arguments, and shows what it printed. */
export async function runAndShow(
  command: string | readonly string[],
  options: RunOptions,
  context: Context,
): Promise<RunResult> {
  const { env, terminal, warn } = context;
  const words = typeof command === "string" ? shellWords(command, env) : command;
  const session = new Session(command, options, context);
  const { store, spools } = session;
  const pipes = store && attempt(() => Pipe.open(store, terminal?.merged ? 1 : 2));
  for (const name of (["stdout", "stderr"] as const).slice(0, pipes?.length)) session.openSpool(name, pipes && store);
  const progress = store && pipes && new Progress(spools, store, session.intent.label);
  if (terminal) progress?.start(options.wait ?? session.settings.wait);

  const ending = await (pipes && progress
    ? runPiped(words, context, session, pipes, progress)
    : runBare(words, context, session));
  const { exit, signal, problem } = ending;
  const record = progress?.record;
  const notes = record && ending.hasBackgroundJob ? [`later output under ${record.id}`] : [];
  const settingsNotice = session.problems.slice(0, 1).map((text) => text.slice(0, 300));
  const alreadySaid = [progress?.notice, ...settingsNotice].join("pith: ");
  const shown = session.show({ exit, signal, notes, alreadySaid }, record !== undefined);
  record?.finish({ exit, signal, handles: { stdout: shown[0]?.handle, stderr: shown[1]?.handle } });
  session.close("run", exit, shown);

  // Output that passes whole gets no addition, beyond what a shell would have said.
  const hasView = shown.some(({ passed }) => !passed);
  const remarks = hasView ? settingsNotice : [problem, signal && `${words[0]} was ended by ${signal}`];
  if (terminal) for (const remark of remarks) if (remark) attempt(() => warn(remark));
  return {
    exit,
    signal,
    stdout: session.resultOf("stdout", shown[0]),
    stderr: session.resultOf("stderr", shown[1]),
    run: record?.id,
    problems: [...session.problems, ...(problem ? [problem] : [])],
  };
}

type Finish = Promise<Ending & { readonly hasBackgroundJob?: boolean }>;

async function runPiped(
  words: readonly string[],
  context: Context,
  { spools, settings }: Session,
  pipes: readonly Pipe[],
  progress: Progress,
): Finish {
  const [stdout = -1, stderr = stdout] = pipes.map(({ writeEnd }) => writeEnd);
  const ending = await runChild(words, { ...context, outputs: [stdout, stderr] }, () => {
    for (const [index, pipe] of pipes.entries()) {
      pipe.read((chunk) => {
        spools[index]?.write(chunk);
        progress.noteOutput();
      });
    }
  });
  progress.stop();
  let held = pipes.filter((pipe) => !pipe.drain());
  for (const delay of GRACE_MS) {
    if (held.length > 0) await new Promise((resolve) => setTimeout(resolve, delay));
    held = held.filter((pipe) => !pipe.drain());
  }
  for (const pipe of held) {
    const name = pipe === pipes[0] ? "stdout" : "stderr";
    pipe.handOver(attempt(() => progress.openRecord()?.latePath(name)) ?? "/dev/null", settings.maxCaptureBytes);
  }
  for (const pipe of pipes) pipe.close();
  return { ...ending, hasBackgroundJob: held.length > 0 };
}

/** With a terminal to write to, the command has it to itself, as it would without pith. */
function runBare(words: readonly string[], context: Context, { spools }: Session): Finish {
  const output = context.terminal ? "inherit" : "pipe";
  return runChild(words, { ...context, outputs: [output, output] }, (child) => {
    child?.stdout?.on("data", (chunk) => spools[0]?.write(chunk));
    child?.stderr?.on("data", (chunk) => spools[1]?.write(chunk));
  });
}
