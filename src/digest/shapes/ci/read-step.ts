import { clip, clipMiddle } from "../../../text/clip";
import { formatCount } from "../../../text/words";
import type { Section } from "../../claims";
import { type Fact, Rank } from "../../fact";
import type { Hints } from "../../shape";
import type { Line } from "../../stream";
import { readOutput } from "./output";
import { StepPart } from "./part";
import type { CiStep } from "./step";
import type { Unwrapped } from "./unwrap";

interface Setting {
  /** The step's place among those that are read. */
  readonly index: number;
  /** Its output, or the part of it that is read. */
  readonly printed: readonly Unwrapped[];
  readonly mask: (line: Unwrapped) => Line;
  /** For each brief wording so far, the index of the step that had it first. */
  readonly said: Map<string, number>;
}

const NAME_WIDTH = 120;
const OUTCOME_WIDTH = 400;
const SCRIPT_WIDTH = 200;
const SCRIPT_LINES = 8;

/** A step's name, outcome and command, and under them what it printed. */
export function readStep(step: CiStep, { index, printed, mask, said }: Setting, hints: Hints): Section[] {
  const { first, job, name, outcome, hasFailed, lastLine } = step;
  const output = printed.filter(({ line }) => !outcome.some((told) => told.line === line));
  const named = (label: string, text?: string) =>
    text ? [`${label} ${clip(mask({ ...first, text }).text, NAME_WIDTH)}`] : [];
  const unread = step.lineCount - printed.length;
  const range = `lines ${first.line}-${lastLine}${unread > 0 ? ` (${formatCount(unread)} early ones not read)` : ""}`;
  const title = [...named("job", job), ...named("step", name), range].join(", ");
  const text = [`== ${title}`, ...outcome.map((line) => clipMiddle(mask(line).text, OUTCOME_WIDTH))].join("\n");
  const heading: Fact = {
    lines: [first.line, lastLine],
    wordings: [{ text, rank: index < 3 ? Rank.summary : Rank.failure, shows: outcome.length }],
  };
  const part = new StepPart(output.map(mask));
  const inner = { ...hints, failed: hasFailed || hints.failed, printsFiles: false, askedFor: [], focus: undefined };
  const sections = readOutput(part.stream, (line) => step.marked.has(part.numberOf(line)), inner);
  const script = scriptFacts(step.script.map(mask), name, output.length < SCRIPT_LINES);
  // The jobs of a matrix tend to fail alike, and once in depth is enough.
  const briefIfSaid = ({ wordings }: Fact) => {
    const [brief] = wordings;
    if (!brief || brief.rank === Rank.extra) return wordings;
    const { text } = brief;
    if (!said.has(text)) said.set(text, index);
    if (said.get(text) === index) return wordings;
    return [brief.rank <= Rank.failure ? brief : { ...brief, rank: Rank.extra }];
  };
  return [
    { shape: "ci", facts: [heading, ...script.map((fact) => ({ ...fact, under: heading }))] },
    ...part.place(sections, heading, briefIfSaid),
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
