import type { LineReader } from "../../../text/lines";
import { formatCount, pluralize } from "../../../text/words";
import type { Section } from "../../claims";
import { type Fact, Rank } from "../../fact";
import type { Hints } from "../../shape";
import type { Line } from "../../stream";
import { isError, kindFact, kindsOf } from "./errors";
import { explains } from "./output";
import { readStep } from "./read-step";
import type { Service } from "./services";
import { type Sorted, sortSteps } from "./sort";
import type { CiStep, Reread } from "./step";
import { outputOf, stepsOf } from "./steps";
import { type Unwrapped, unwrap } from "./unwrap";

const RETRIEVED_LINES = 100;
const SURVIVED_KINDS = 5;
/** How much output is read in all, by the weight of a step. Past the first few steps, only their ends are. */
const ROOM = 6 * 1024 * 1024;
const READ_WHOLE = 6;
const SHORT_ENDING = 30;

/** Cuts a CI log into steps. Each failed step is then a stream of its own, which failed whatever `gh` exits with. */
export function readCiLog(reader: LineReader, service: Service, hints: Hints) {
  let lineCount = 0;
  function* lines() {
    for (const line of unwrap(reader.source, service)) {
      lineCount++;
      yield line;
    }
  }
  const sorted = sortSteps(stepsOf(lines(), service));
  const mask = (line: Unwrapped): Line => ({ number: line.line, text: reader.mask(line.text, line) });
  const isKept = ({ line }: Unwrapped) =>
    sorted.kept.some(({ first, lastLine }) => first.line <= line && line <= lastLine);
  const said = new Map<string, number>();
  const reread: Reread = (first, last) => outputOf(unwrap(reader.source, service, first), last, service);
  const room = shareOf(sorted.kept.slice(0, READ_WHOLE).map(({ weight }) => weight));
  const steps = sorted.kept.flatMap((step, index) => {
    const printed = index < READ_WHOLE ? step.output(reread, room) : ending(step, reread);
    return readStep(step, { index, printed, mask, said }, hints);
  });
  const isExplained = explains(steps);
  const survived = sorted.survived.filter((line) => !isKept(line)).map(mask);
  const sections: Section[] = [
    { shape: "ci", facts: [totals(sorted, lineCount)] },
    ...steps,
    { shape: "ci", facts: survivedFacts(survived, isExplained ? Rank.extra : Rank.detail) },
  ];
  const step = sorted.kept.find(({ hasFailed }) => hasFailed);
  const range = step && `${Math.max(step.first.line, step.lastLine - RETRIEVED_LINES)}-${step.lastLine}`;
  return { lineCount, sections, retrieval: isExplained ? undefined : range };
}

/** The most that one step may take, when the small ones take all they need. */
function shareOf(weights: readonly number[]): number {
  let left = ROOM;
  for (const [index, weight] of weights.toSorted((a, b) => a - b).entries()) {
    if (weight > left / (weights.length - index)) return left / (weights.length - index);
    left -= weight;
  }
  return ROOM;
}

function ending(step: CiStep, reread: Reread): Unwrapped[] {
  const lines = step.output(reread, ROOM / 1000);
  const from = lines.length - SHORT_ENDING;
  return lines.filter(({ line, text }, index) => index >= from || step.marked.has(line) || isError(text));
}

function totals({ total, failed }: Sorted, lineCount: number): Fact {
  const text = `CI log: ${pluralize(total, "step")}, ${failed > 0 ? formatCount(failed) : "none"} marked with an error`;
  return { lines: [1, lineCount], wordings: [{ text, rank: Rank.summary, shows: 0 }] };
}

function survivedFacts(lines: readonly Line[], rank: Rank): Fact[] {
  const facts = kindsOf(lines)
    .slice(-SURVIVED_KINDS)
    .map((kind) => kindFact(kind, rank, Rank.extra));
  const [first] = facts;
  if (!first) return [];
  const wordings = [{ text: "== in steps that were not marked", rank: Rank.extra, shows: 0 }];
  const heading: Fact = { lines: first.lines, wordings };
  return [heading, ...facts.map((fact, index) => ({ ...fact, under: heading, priority: -index }))];
}
