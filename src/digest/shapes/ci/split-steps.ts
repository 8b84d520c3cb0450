// Takes the service's prefix off each line of a CI log, and cuts the log into steps, in one pass and in flat memory.

import type { ByteSource } from "../../../text/bytes";
import { plainLine, stripEscapes } from "../../../text/escapes";
import { rawLines } from "../../../text/lines";
import type { CiService, StepHeader } from "./formats";
import { type CiLine, CiStep } from "./step";

/** A colour code whose escape character the program that fetched the log has spelled out: `^[[31m`. */
const SPELLED_ESCAPE = /\^\[(?:\[[\d;?]*[A-Za-z]|\(B)/g;

/** Cuts a log into steps, and yields each once nothing more can be added to it. */
export function* splitSteps(source: ByteSource, service: CiService): Generator<CiStep> {
  let job: string | undefined;
  // The last step, and the service's clean-up if that has followed it. Both stay open for a verdict that comes last.
  let step: CiStep | undefined;
  let cleanUp: CiStep | undefined;
  let inHeader: "script" | "settings" | undefined;

  for (const [line, next] of pairWithNext(readCiLines(source, service))) {
    const { text } = line;
    const open = cleanUp ?? step;
    const startsJob = service.jobStart?.test(text) ?? false;
    const isNewJob = startsJob || line.job !== open?.first.job;
    if (isNewJob) job = line.job;
    const jobName = service.jobName?.exec(text)?.[1];
    if (jobName !== undefined) job = line.job ?? jobName;
    const column = line.step === service.unknownStep ? undefined : line.step;
    const headerTitle = service.header && readHeaderTitle(service.header, text, next?.text ?? "");
    const title = headerTitle ?? service.step.exec(text)?.[1];

    // Does the line start a step?
    if (service.cleanUp?.test(text) && !isNewJob && open) {
      if (cleanUp) yield cleanUp;
      cleanUp = new CiStep(service, line, { job, name: column ?? text, isServiceWork: true });
    } else if (!open || isNewJob || title !== undefined || line.step !== open.first.step) {
      yield* [step, cleanUp].filter((done) => done !== undefined);
      step = new CiStep(service, line, { job, name: column ?? title, isServiceWork: startsJob });
      cleanUp = undefined;
      inHeader = headerTitle === undefined ? undefined : "script";
      if (title !== undefined) continue;
    }

    // Is it a part of the step's verdict, of its script, or of its output?
    const current = cleanUp ?? step;
    const command = service.echo?.exec(text)?.[1];
    if (command && current?.hasFailed === false) current.script = [{ ...line, text: command }];
    if (service.verdict.test(text)) {
      (service.judgesLast ? step : current)?.addVerdict(line);
      inHeader = undefined;
    } else if (inHeader && !service.errorMark?.test(text)) {
      if (service.header?.end.test(text)) inHeader = undefined;
      else if (service.header?.settings.test(text)) inHeader = "settings";
      else if (inHeader === "script") current?.addScript(line);
    } else if (!service.markup.test(text)) current?.addOutput(line);
  }
  yield* [step, cleanUp].filter((done) => done !== undefined);
}

/** Reads again the lines that `splitSteps` gave to a step as its output, from `first` to `last`. */
export function* rereadOutput(source: ByteSource, service: CiService, first: CiLine, last: CiLine): Generator<CiLine> {
  for (const line of readCiLines(source, service, first)) {
    if (line.line > last.line) return;
    if (!service.verdict.test(line.text) && !service.markup.test(line.text)) yield line;
  }
}

/** Reads every line without its prefix and colours, or those from `first` on. */
function* readCiLines(source: ByteSource, { prefix }: CiService, first?: CiLine): Generator<CiLine> {
  let [job, step] = [first?.job, first?.step];
  for (const { span, decode } of rawLines(source, first)) {
    const raw = stripEscapes(decode());
    const found = prefix.exec(raw);
    if (found?.[1]) [, job, step] = found;
    // The later lines of a message have the columns and no time.
    const columns = job === undefined ? "" : `${job}\t${step}\t`;
    const own = raw.slice(found?.[0].length ?? (raw.startsWith(columns) ? columns.length : 0));
    const text = plainLine(own.includes("^[") ? own.replace(SPELLED_ESCAPE, "") : own);
    yield { line: span.line, start: span.start, end: span.end, text, hadPrefix: found !== null, job, step };
  }
}

/**
 * The title of the step that a line opens, if it opens one. A tool may print what looks like a title too, but only
 * the service's own goes on with the script or an action's inputs.
 */
function readHeaderTitle(header: StepHeader, text: string, next: string): string | undefined {
  const title = header.start.exec(text)?.[1];
  if (title === undefined) return undefined;
  return header.action.test(title) || next.trim() === title.trim() || header.opening.test(next) ? title : undefined;
}

function* pairWithNext<T>(items: Iterable<T>): Generator<[T, T | undefined]> {
  let held: T | undefined;
  for (const item of items) {
    if (held) yield [held, item];
    held = item;
  }
  if (held) yield [held, undefined];
}
