import type { Service } from "./services";
import { CiStep } from "./step";
import type { Unwrapped } from "./unwrap";

const RUN = "##[group]Run ";
const JOB_START = "Current runner version: ";
const JOB_NAME = "Complete job name: ";
const SETTINGS = /^(?:shell: |env:$)/;

/** Cuts a log into steps, and yields each once nothing more can be added to it. */
export function* stepsOf(lines: Iterable<Unwrapped>, service: Service): Generator<CiStep> {
  let job: string | undefined;
  /** The last step of the job's own, and the chore that has followed it. */
  let step: CiStep | undefined;
  let chore: CiStep | undefined;
  let header: "script" | "settings" | undefined;

  for (const [line, next] of withNext(lines)) {
    const { text } = line;
    const open = chore ?? step;
    const isNewJob = line.job !== open?.first.job || text.startsWith(JOB_START);
    if (isNewJob) job = line.job;
    if (text.startsWith(JOB_NAME)) job = line.job ?? text.slice(JOB_NAME.length);
    const column = line.step === "UNKNOWN STEP" ? undefined : line.step;
    const isRun = text.startsWith(RUN) && startsHeader(text.slice(RUN.length), next?.text ?? "");
    const title = isRun ? text.slice(RUN.length) : service.step.exec(text)?.[1];

    if (service.cleanUp?.test(text) && !isNewJob && open) {
      if (chore) yield chore;
      chore = new CiStep(line, job, column ?? text, true);
    } else if (!open || isNewJob || title !== undefined || line.step !== open.first.step) {
      yield* [step, chore].filter((done) => done !== undefined);
      step = new CiStep(line, job, column ?? title, text.startsWith(JOB_START));
      chore = undefined;
      header = isRun ? "script" : undefined;
      if (title !== undefined) continue;
    }

    const current = chore ?? step;
    const echo = service.echo?.exec(text)?.[0];
    if (echo && current?.hasFailed === false) current.script = [{ ...line, text: text.slice(echo.length) }];
    if (service.verdict.test(text)) {
      (service.judgesLast ? step : current)?.addVerdict(line);
      header = undefined;
    } else if (header && !text.startsWith("##[error]")) {
      if (text.startsWith("##[endgroup]")) header = undefined;
      else if (SETTINGS.test(text)) header = "settings";
      else if (header === "script") current?.addScript(line);
    } else if (!service.markup.test(text)) current?.addOutput(line);
  }
  yield* [step, chore].filter((done) => done !== undefined);
}

/** The lines that `stepsOf` gave to a step as its output, out of those from its first on. */
export function* outputOf(lines: Iterable<Unwrapped>, last: Unwrapped, service: Service): Generator<Unwrapped> {
  for (const line of lines) {
    if (line.line > last.line) return;
    if (!service.verdict.test(line.text) && !service.markup.test(line.text)) yield line;
  }
}

/** A tool may open a group called `Run tests` too. The runner's own goes on with the script or the action's inputs. */
function startsHeader(title: string, next: string): boolean {
  const isAction = /^(?:\.\/\S*|docker:\S+|\S+@\S+)$/.test(title);
  return isAction || next.trim() === title.trim() || /^(?:with:$|env:$|shell: |\s*$)/.test(next);
}

function* withNext<T>(items: Iterable<T>): Generator<[T, T | undefined]> {
  let held: T | undefined;
  for (const item of items) {
    if (held) yield [held, item];
    held = item;
  }
  if (held) yield [held, undefined];
}
