import { clip, clipMiddle } from "../../text/clip";
import type { LineReader } from "../../text/lines";
import { counted, grouped } from "../../text/words";
import type { Section } from "../claims";
import { type Fact, Rank } from "../fact";
import type { Hints } from "../shape";
import type { Line } from "../stream";
import { kindFact, kindsOf } from "./errors";
import { readOutput } from "./output";
import { Part } from "./part";
import type { Service } from "./services";
import { type Sorted, sortSteps } from "./sort";
import type { Step } from "./step";
import { stepsOf } from "./steps";
import { type Unwrapped, unwrap } from "./unwrap";

const NAME_WIDTH = 120;
const OUTCOME_WIDTH = 400;
const SCRIPT_WIDTH = 200;
const SCRIPT_LINES = 8;
const RETRIEVED_LINES = 100;
const SURVIVED_KINDS = 4;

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
  const sections: Section[] = [
    { shape: "ci", facts: [totals(sorted, lineCount)] },
    ...sorted.kept.flatMap((step, index) => readStep(step, index, mask, hints)),
    { shape: "ci", facts: survivedFacts(sorted.survived.filter((line) => !isKept(line)).map(mask)) },
  ];
  const isExplained = sections.some(({ facts }) => facts.some(({ failures }) => failures));
  const step = sorted.kept.find(({ hasFailed }) => hasFailed);
  const ending = step && `${Math.max(step.first.line, step.lastLine - RETRIEVED_LINES)}-${step.lastLine}`;
  return { lineCount, sections, retrieval: isExplained ? undefined : ending };
}

function totals({ total, failed }: Sorted, lineCount: number): Fact {
  const text = `CI log: ${counted(total, "step")}, ${failed > 0 ? grouped(failed) : "none"} marked with an error`;
  return { lines: [1, lineCount], wordings: [{ text, rank: Rank.summary, shows: 0 }] };
}

function readStep(step: Step, index: number, mask: (line: Unwrapped) => Line, hints: Hints): Section[] {
  const { first, job, name, outcome, hasFailed, lastLine } = step;
  const output = step.output.filter((line) => !outcome.includes(line));
  const named = (label: string, text?: string) =>
    text ? [`${label} ${clip(mask({ ...first, text }).text, NAME_WIDTH)}`] : [];
  const title = [...named("job", job), ...named("step", name), `lines ${first.line}-${lastLine}`].join(", ");
  const text = [`== ${title}`, ...outcome.map((line) => clipMiddle(mask(line).text, OUTCOME_WIDTH))].join("\n");
  const heading: Fact = {
    lines: [first.line, lastLine],
    wordings: [{ text, rank: index < 3 ? Rank.summary : Rank.failure, shows: outcome.length }],
  };
  const part = new Part(output.map(mask));
  const inner = { ...hints, failed: hasFailed || hints.failed, printsFiles: false, askedFor: [], focus: undefined };
  const sections = readOutput(part.stream, (line) => step.marked.has(part.numberOf(line)), inner);
  const script = scriptFacts(step.script.map(mask), name, output.length < SCRIPT_LINES);
  return [
    { shape: "ci", facts: [heading, ...script.map((fact) => ({ ...fact, under: heading }))] },
    ...part.place(sections, heading),
  ];
}

/** The command, where the step's name is not all of it. When a step prints little, its script is the only clue. */
function scriptFacts(script: readonly Line[], name: string | undefined, isQuiet: boolean): Fact[] {
  const lines = script.filter(({ text }) => !/^\s*(?:#|$)/.test(text));
  const [first] = lines;
  if (!first || (lines.length === 1 && first.text === name && name.length <= NAME_WIDTH)) return [];
  const wording = (count: number, rank: Rank) => {
    const shown = lines.slice(0, count).map(({ text }) => clip(text, SCRIPT_WIDTH));
    return { rank, shows: shown.length, text: `$ ${shown.join("\n  ")}${lines.length > count ? " …" : ""}` };
  };
  const wordings = [wording(2, Rank.notable), wording(SCRIPT_LINES, Rank.detail)];
  return [
    {
      lines: [first.number, lines.at(-1)?.number ?? first.number],
      wordings: isQuiet ? [...wordings, wording(lines.length, Rank.routine)] : wordings,
    },
  ];
}

function survivedFacts(lines: readonly Line[]): Fact[] {
  const facts = kindsOf(lines)
    .slice(-SURVIVED_KINDS)
    .map((kind) => kindFact(kind, Rank.detail, Rank.extra));
  const [first] = facts;
  if (!first) return [];
  const wordings = [{ text: "== in steps that were not marked", rank: Rank.extra, shows: 0 }];
  const heading: Fact = { lines: first.lines, wordings };
  return [heading, ...facts.map((fact, index) => ({ ...fact, under: heading, priority: -index }))];
}
