import { join } from "node:path";
import { scratchPath } from "../../store/location";
import { RunHistory } from "../../store/run-history";
import type { StreamName } from "../../store/runs";
import type { Context } from "../../system/context";
import { randomName } from "../../system/private-files";
import { firstProblem } from "../../system/text-files";
import { projectFiles } from "../project-files";
import { Session, type StreamResult, type ViewOptions } from "../session";
import { type Ending, shellWords } from "./child";
import { isReadByCaller } from "./destination";
import { type RunEnding, runBare, runPiped } from "./follow";
import { inheritedDescriptors } from "./open-files";
import { Pipe } from "./pipe";
import { Progress } from "./progress";

export interface RunOptions extends ViewOptions {
  readonly wait?: number;
  /** Gives a view also to a pipe or a file. */
  readonly view?: boolean;
}

export interface RunResult {
  /** The command's own status: 128 plus the number of a fatal signal, and 127 or 126 if it could not start. */
  readonly exit: number;
  readonly signal?: string;
  readonly stdout: StreamResult;
  readonly stderr: StreamResult;
  /** The address of what a background job goes on to print. */
  readonly run?: string;
  /** Faults in the settings and packs, and the reason why a command could not start. */
  readonly problems: readonly string[];
}

const STREAMS: readonly StreamName[] = ["stdout", "stderr"];
/** A shell reports every fatal signal but these. */
const QUIET_SIGNALS = ["SIGINT", "SIGPIPE"];

/** Runs a shell line, or a program with its arguments, and shows what it printed. */
export async function runAndShow(
  command: string | readonly string[],
  options: RunOptions,
  context: Context,
): Promise<RunResult> {
  const { env, terminal, ownsProcess } = context;
  const words = typeof command === "string" ? shellWords(command, env) : command;
  const launch = { ...context, words, descriptors: ownsProcess ? inheritedDescriptors() : [] };
  const session = new Session(command, options, context);
  const diverted = terminal && !options.view ? divertedStreams(terminal.merged) : [];
  const captured = STREAMS.slice(0, terminal?.merged ? 1 : 2).filter((name) => !diverted.includes(name));
  const { pipes, report } = openPipes(captured.length, session, context);
  const store = pipes && session.store;
  for (const name of captured) session.openSpool(name, store);
  const progress = store && new Progress(session.spools, store, session.intent.label);
  if (terminal) progress?.start(options.wait ?? session.settings.wait);

  const ending = await (pipes ? runPiped(launch, session, pipes, progress, report) : runBare(launch, session, report));
  report?.close();
  return showRun({ command, program: words[0], ending, progress, diverted }, session, context);
}

interface EndedRun {
  readonly command: string | readonly string[];
  /** Named if a signal ended it, as a shell would. */
  readonly program?: string;
  readonly ending: RunEnding;
  /** Absent when output must pass raw. */
  readonly progress: Progress | undefined;
  /** The streams that the command wrote straight to a pipe or a file of its command line. */
  readonly diverted?: readonly StreamName[];
}

/** Shows what a command printed, and notes the run in the history and the ledger. */
export function showRun(
  { command, program, ending, progress, diverted = [] }: EndedRun,
  session: Session,
  context: Context,
): RunResult {
  const { exit, signal, problem } = ending;
  const store = progress && session.store;
  const record = progress?.record;
  const notes = record && ending.hasBackgroundJob ? [`later output under ${record.id}`] : [];
  const settingsFault = firstProblem(session.problems);
  const alreadySaid = `${progress?.notice ?? ""}${settingsFault ? `pith: ${settingsFault}\n` : ""}`;
  const history = store && diverted.length === 0 ? new RunHistory(store, context.cwd, command) : undefined;
  // A run that was cut short has not reported all its failures.
  const surroundings = { history: signal ? undefined : history, openSource: projectFiles(context) };
  const shown = session.show({ exit, signal, notes, alreadySaid, surroundings }, record !== undefined);
  history?.settle(exit);
  const [stdout, stderr] = STREAMS.map((stream) => shown[session.spools.findIndex(({ name }) => name === stream)]);
  record?.finish({ exit, signal, handles: { stdout: stdout?.handle, stderr: stderr?.handle } });
  session.close("run", exit, shown);

  // Output that passes whole gets no addition, beyond what a shell would have said.
  const hasView = shown.some(({ passed }) => !passed);
  const remarks = hasView
    ? [settingsFault, firstProblem(session.packProblems)]
    : [shellRemark(program, ending, session)];
  for (const remark of diverted.includes("stderr") ? [problem] : remarks) {
    if (context.terminal && remark) context.warn(remark);
  }
  return {
    exit,
    signal,
    stdout: session.resultOf("stdout", stdout),
    stderr: session.resultOf("stderr", stderr),
    run: record?.id,
    problems: [...session.problems, ...session.packProblems, ...(problem ? [problem] : [])],
  };
}

/** Outputs that go to one place share their fate, so `2>&1` alone changes nothing. */
function divertedStreams(isMerged: boolean): readonly StreamName[] {
  if (isMerged) return isReadByCaller(1) ? [] : STREAMS;
  return STREAMS.filter((_, index) => !isReadByCaller(index + 1));
}

/** A pipe for each of `count` outputs, and one for the shell that reports on the command. */
function openPipes(count: number, { store }: Session, { terminal, env }: Context): { pipes?: Pipe[]; report?: Pipe } {
  // Output that is bound to pass raw needs pipes only when it is to be collected.
  const outputs = !store && terminal ? 0 : count;
  const freshPath = () => (store ? scratchPath(store) : join(env.TMPDIR || "/tmp", `pith-pipe-${randomName()}`));
  const [report, ...pipes] = Pipe.open(Array.from({ length: outputs + 1 }, freshPath)) ?? [];
  return { report, pipes: pipes.length > 0 ? pipes : undefined };
}

function shellRemark(program: string | undefined, { problem, signal }: Ending, { intent }: Session) {
  if (!signal || !program || intent.bypass || QUIET_SIGNALS.includes(signal)) return problem;
  return `${program} was ended by ${signal}`;
}
