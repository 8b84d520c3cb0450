// The log of a CI job. It is cut into steps, and each step that failed is read by the other shapes as a stream of its own.

import { type ByteSource, readBytes } from "../../../text/bytes";
import { stripEscapes } from "../../../text/escapes";
import { formatCount, pluralize } from "../../../text/words";
import { type Fact, Rank, summaryFact } from "../../fact";
import { reportsError } from "../../recognise/severity";
import type { Shape } from "../../shape";
import type { Line } from "../../stream";
import { CI_SERVICES, type CiService } from "./formats";
import { groupSimilarLines, similarLinesFact } from "./similar-lines";
import { rereadOutput, splitSteps } from "./split-steps";
import type { CiLine, CiStep, Reread } from "./step";
import { StepReader } from "./step-facts";
import { explainsFailure } from "./step-output";

/** What is worth keeping of a log's steps. */
interface StepChoice {
  /** The steps to read, in the log's order. */
  readonly steps: CiStep[];
  /** Lines that report an error in a step that went on to pass. */
  readonly survivedErrors: CiLine[];
  readonly stepCount: number;
  readonly failedCount: number;
}

/** The service is told from this much of each end of the log. */
const END_BYTES = 2048;
const MAX_FAILED_STEPS = 40;
const MAX_CANCELLED_STEPS = 2;
const MAX_SURVIVED_ERRORS = 400;
const SHOWN_SURVIVED_ERRORS = 5;
/** How much output is read in all, by the weight of a step. */
const ROOM = 6 * 1024 * 1024;
/** This many steps share the room. Of later ones, only the errors and a short ending are read. */
const READ_IN_FULL = 6;
const SHORT_ENDING = 30;
const RETRIEVED_LINES = 100;

/** It reads the bytes itself, and never asks for the stream's survey or lines, so that its memory stays flat. */
export const ciShape: Shape = {
  name: "ci",
  reads: "nested",
  acceptsTimedLines: true,
  claim(stream, hints, others) {
    const { reader } = stream;
    const service = detectService(reader.source);
    if (!service) return undefined;
    const { steps, survivedErrors, stepCount, failedCount } = chooseSteps(splitSteps(reader.source, service));

    const mask = (line: CiLine): Line => ({ number: line.line, text: reader.mask(line.text, line) });
    const reread: Reread = (first, last) => rereadOutput(reader.source, service, first, last);
    const room = shareRoom(steps.slice(0, READ_IN_FULL).map(({ weight }) => weight));
    const stepReader = new StepReader(mask, hints, others);
    const sections = steps.flatMap((step, index) =>
      stepReader.read(step, index < READ_IN_FULL ? step.readOutput(reread, room) : readShortEnding(step, reread)),
    );
    const isExplained = explainsFailure(sections);

    const isInSteps = ({ line }: CiLine) => steps.some(({ first, lastLine }) => first.line <= line && line <= lastLine);
    const survived = survivedErrors.filter((line) => !isInSteps(line)).map(mask);
    const lines = [1, stream.lineCount] as const;
    const failed = failedCount > 0 ? formatCount(failedCount) : "none";
    return {
      lines: [lines],
      facts: [summaryFact(lines, `CI log: ${pluralize(stepCount, "step")}, ${failed} marked with an error`)],
      nested: [...sections, { facts: describeSurvivedErrors(survived, isExplained ? Rank.extra : Rank.detail) }],
      retrieval: isExplained ? undefined : findEndOfFailedStep(steps),
      isFromOtherCheckout: true,
    };
  },
};

function detectService(source: ByteSource): CiService | undefined {
  const tailStart = Math.max(0, source.size - END_BYTES);
  const ends = stripEscapes(`${readBytes(source, 0, END_BYTES)}\n${readBytes(source, tailStart)}`);
  return CI_SERVICES.find(({ clues, signs }) => clues.some((clue) => ends.includes(clue)) && signs.test(ends));
}

/**
 * Chooses the steps that failed, or else those that were cancelled. Where there are none, the log may be cut off or
 * clean, and its longest and last steps stand in.
 */
function chooseSteps(all: Iterable<CiStep>): StepChoice {
  const failed: CiStep[] = [];
  const cancelled: CiStep[] = [];
  const survivedErrors: CiLine[] = [];
  let [stepCount, failedCount] = [0, 0];
  let opening: CiStep | undefined;
  let last: CiStep | undefined;
  let longestPassed: CiStep | undefined;
  /** The job's last step, if that passed. */
  let justPassed: CiStep | undefined;

  for (const step of all) {
    last = step;
    if (step.first.line === 1) opening = step;
    if (step.isServiceWork && !step.hasFailed) continue;
    stepCount++;
    if (step.hasFailed) {
      failedCount++;
      const [list, most] = step.wasCancelled ? [cancelled, MAX_CANCELLED_STEPS] : [failed, MAX_FAILED_STEPS];
      // A step that fails without a word, such as `exit 1`, only passes on the outcome of the one before it.
      const isSilent = step.lineCount === 0 && failed.length === 0;
      if (isSilent && justPassed && justPassed.job === step.job) list.push(justPassed);
      if (list.length < most) list.push(step);
      justPassed = undefined;
      continue;
    }
    justPassed = step;
    if (step.lineCount >= (longestPassed?.lineCount ?? 0)) longestPassed = step;
    // The steps after a failure often print the logs that explain it. Other jobs have nothing to add.
    if (failed.length > 0 && failed.at(-1)?.job !== step.job) continue;
    if (failed.length === 0 && survivedErrors[0]?.job !== step.first.job) survivedErrors.length = 0;
    survivedErrors.push(...step.lastErrors);
    survivedErrors.splice(0, survivedErrors.length - MAX_SURVIVED_ERRORS);
  }

  const standIns = [longestPassed ?? last, justPassed].filter((step) => step !== undefined);
  const chosen = new Set([failed, cancelled].find((list) => list.length > 0) ?? standIns);
  // Another command may have printed something before the log.
  if (opening?.first.hadPrefix === false && !opening.isServiceWork && last?.first.hadPrefix) chosen.add(opening);
  return { steps: [...chosen].sort((a, b) => a.first.line - b.first.line), survivedErrors, stepCount, failedCount };
}

/** The most that one step may take of the room, when the small ones take all that they need. */
function shareRoom(weights: readonly number[]): number {
  let left = ROOM;
  for (const [index, weight] of weights.toSorted((a, b) => a - b).entries()) {
    const equalShare = left / (weights.length - index);
    if (weight > equalShare) return equalShare;
    left -= weight;
  }
  return ROOM;
}

function readShortEnding(step: CiStep, reread: Reread): CiLine[] {
  const lines = step.readOutput(reread, ROOM / 1000);
  const from = lines.length - SHORT_ENDING;
  return lines.filter(({ line, text }, index) => index >= from || step.marked.has(line) || reportsError(text));
}

/** The last few errors of the steps that passed, under a heading that keeps them apart from the failures. */
function describeSurvivedErrors(lines: readonly Line[], rank: Rank): Fact[] {
  const facts = groupSimilarLines(lines)
    .slice(-SHOWN_SURVIVED_ERRORS)
    .map((group) => similarLinesFact(group, rank, Rank.extra));
  const [first] = facts;
  if (!first) return [];
  const heading = summaryFact(first.lines, "== in steps that were not marked", Rank.extra);
  return [heading, ...facts.map((fact, index) => ({ ...fact, under: heading, priority: -index }))];
}

/** A range for `pith get`. Where no shape explains a failure, its cause is likeliest in the step's last lines. */
function findEndOfFailedStep(steps: readonly CiStep[]): string | undefined {
  const step = steps.find(({ hasFailed }) => hasFailed);
  return step && `${Math.max(step.first.line, step.lastLine - RETRIEVED_LINES)}-${step.lastLine}`;
}
