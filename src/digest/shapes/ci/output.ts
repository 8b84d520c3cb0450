import { sumBy } from "../../../text/lists";
import type { Section } from "../../claims";
import { type Fact, Rank } from "../../fact";
import { type Hints, rangesOf } from "../../shape";
import type { Line, Stream } from "../../stream";
import { askShapes, shapesNamed } from "../ask";
import { claimAsLog } from "../log/index";
import { asBackdrop, asBackground, briefly } from "./background";
import { isError, isHarmless, kindFact, kindsOf } from "./errors";
import { claimPrefixed } from "./prefixes";

const TOOL_SHAPES = ["diff", "tests", "trace", "diagnostics", "progress"];
/** How many lines of the step's end and kinds of error are shown, by whether a shape has explained the failure. */
const ALONE = { ending: 40, errors: 24 };
const EXPLAINED = { ending: 20, errors: 12 };
const LAST_WORDS = 6;
const FIRST_ERRORS = 3;
const CONTEXT_LINES = 4;
const MAX_UNSAID = 4;

/** Reads what one step printed: its tools under their own shapes, then the errors and last lines that they left. */
export function readOutput(stream: Stream, isMarked: (line: number) => boolean, hints: Hints): Section[] {
  const printed = stream.lines().filter(({ text }) => /[\p{L}\d]/u.test(text));
  const tools = [
    ...claimPrefixed(stream, hints),
    ...askShapes(stream, shapesNamed(...TOOL_SHAPES, ...(isMostlyJson(printed) ? ["json"] : [])), hints),
  ];
  const isExplained = explains(tools);
  // A diff that no failure quoted is what a formatter or a generator changed.
  const changes = askShapes(stream, shapesNamed("diff"), { ...hints, failed: false });
  const limits = isExplained ? EXPLAINED : ALONE;
  const isLeft = ({ number }: Line) => !stream.isClaimed(number);
  const take = (lines: readonly Line[]) => stream.take(rangesOf(lines.map(({ number }) => number)));

  const unsaid = unsaidErrors(
    printed.slice(-ALONE.ending).filter((line) => !isLeft(line)),
    tools,
  );
  const ending = printed.slice(-limits.ending).filter(isLeft).reverse();
  take(ending.toReversed());
  const endingFacts = kindsOf(ending, ({ text }) => text).map((kind, age) => {
    const isUrgent = age < LAST_WORDS || isError(kind[0].text) || isMarked(kind[0].number);
    return kindFact(kind, isUrgent ? Rank.failure : Rank.detail, Rank.detail);
  });

  const kinds = kindsOf(printed.filter((line) => isLeft(line) && (isMarked(line.number) || isError(line.text))));
  // The first errors may be the cause, and the last are what stopped the step.
  const marked = kinds.filter(([{ number }]) => isMarked(number));
  const ordered = [...marked.slice(0, limits.errors), ...kinds.slice(-FIRST_ERRORS), ...kinds.slice(0, FIRST_ERRORS)];
  const errors = [...new Set([...ordered, ...kinds.toReversed()])].slice(0, limits.errors + marked.length);
  for (const kind of errors) take(kind);
  const errorFacts = errors.map((kind) =>
    isExplained && !marked.includes(kind)
      ? kindFact(kind, Rank.notable, Rank.extra)
      : kindFact(kind, Rank.failure, Rank.routine),
  );

  const context = (isExplained ? marked : errors).slice(0, LAST_WORDS).flatMap(([error]) => {
    const at = printed.indexOf(error);
    const lines = printed
      .slice(Math.max(0, at - CONTEXT_LINES), at + CONTEXT_LINES + 1)
      .filter((line) => isLeft(line) && !isHarmless(line.text));
    take(lines);
    return lines.map((line) => kindFact([line], Rank.detail, Rank.extra));
  });

  const own = [...endingFacts, ...errorFacts, ...unsaid, ...context]
    .map((fact, priority) => ({ ...fact, priority }))
    .sort((a, b) => a.lines[0] - b.lines[0]);
  const rest = stream.hasLinesLeft && !isExplained ? claimAsLog(stream, hints, true).facts : [];
  return [
    ...tools.map((section) => (section.shape === "progress" ? asBackground(section) : section)),
    ...changes.map(({ shape, facts }) => ({ shape, facts: isExplained ? facts.map(briefly) : facts })),
    { shape: "log", facts: rest.map(asBackdrop) },
    { shape: "ci", facts: own },
  ].filter(({ facts }) => facts.length > 0);
}

/** Among other output, JSON is a dump of settings and not the step's result. */
function isMostlyJson(lines: readonly Line[]): boolean {
  const isJson = ({ text }: Line) => /^\s*(?:"|\[?\{")/.test(text);
  const size = (some: readonly Line[]) => sumBy(some, ({ text }) => text.length);
  return size(lines.filter(isJson)) > size(lines) * 0.8;
}

/** Whether a shape has named a failure. A trace alone may be of an error that was caught. */
export function explains(sections: readonly Section[]): boolean {
  return sections.some(({ shape, facts }) => shape !== "trace" && facts.some(({ failures }) => failures?.length));
}

/** Errors at a step's end that a shape took, and that hold a word which it does not show. */
function unsaidErrors(lines: readonly Line[], tools: readonly Section[]): Fact[] {
  const errors = lines.filter(({ text }) => isError(text));
  if (errors.length === 0) return [];
  const said = tools
    .flatMap(({ facts }) => facts.slice(0, 100))
    .map(({ wordings }) => wordings.findLast(({ rank }) => rank <= Rank.detail)?.text ?? "")
    .join("\n");
  const isNew = ({ text }: Line) =>
    text
      .slice(0, 200)
      .match(/[A-Za-z][a-z_]{3,}/g)
      ?.some((word) => !said.includes(word));
  return kindsOf(errors.filter(isNew))
    .slice(-MAX_UNSAID)
    .map((kind) => kindFact(kind, Rank.detail, Rank.extra));
}
