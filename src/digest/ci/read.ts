import type { LineReader } from "../../text/lines";
import { counted, grouped } from "../../text/words";
import type { Section } from "../claims";
import { type Fact, Rank } from "../fact";
import type { Hints } from "../shape";
import type { Line } from "../stream";
import { kindFact, kindsOf } from "./errors";
import { explains } from "./output";
import { readStep } from "./read-step";
import type { Service } from "./services";
import { type Sorted, sortSteps } from "./sort";
import { stepsOf } from "./steps";
import { type Unwrapped, unwrap } from "./unwrap";

const RETRIEVED_LINES = 100;
const SURVIVED_KINDS = 5;

/** Reads a CI log in one pass. Each failed step is then a stream of its own, which failed whatever `gh` exits with. */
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
  const steps = sorted.kept.flatMap((step, index) => readStep(step, { index, mask, said }, hints));
  const isExplained = explains(steps);
  const survived = sorted.survived.filter((line) => !isKept(line)).map(mask);
  const sections: Section[] = [
    { shape: "ci", facts: [totals(sorted, lineCount)] },
    ...steps,
    { shape: "ci", facts: survivedFacts(survived, isExplained ? Rank.extra : Rank.detail) },
  ];
  const step = sorted.kept.find(({ hasFailed }) => hasFailed);
  const ending = step && `${Math.max(step.first.line, step.lastLine - RETRIEVED_LINES)}-${step.lastLine}`;
  return { lineCount, sections, retrieval: isExplained ? undefined : ending };
}

function totals({ total, failed }: Sorted, lineCount: number): Fact {
  const text = `CI log: ${counted(total, "step")}, ${failed > 0 ? grouped(failed) : "none"} marked with an error`;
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
