import { counted } from "../../text/words";
import { type Fact, Rank } from "../fact";
import { matchRole, type Pack, packsFor } from "../packs/pack";
import { type Claim, type Hints, rangesOf, type Shape, type Stream } from "../shape";
import type { Line } from "../stream";
import { ANY_RUNNER, SOME_TOTALS } from "../tests/any-runner";
import { lineFact, printedFacts, warningFacts } from "../tests/asides";
import { failureFacts } from "../tests/failure-facts";
import { gatherFailures } from "../tests/failures";
import { markerOf, ROLES } from "../tests/roles";
import { followTests } from "../tests/running";
import { indentOf, type Outline, outline, type Section } from "../tests/sections";
import { reportsFailure, totalsFacts } from "../tests/totals";
import { Trouble, troubleOf } from "../trouble";

/** Without totals, it takes this many tests to show that a run was cut off rather than quoted. */
const ENOUGH_TESTS = 3;
const FEW = 4;

export const testsShape: Shape = {
  name: "tests",
  roles: ROLES,
  claim(stream, hints) {
    const packs = hints.printsFiles ? [] : packsOf(stream, hints);
    if (packs.length === 0) return undefined;
    const lines = stream.lines();
    const run = outline(lines, packs);
    const tests = run.sections.filter(({ role }) => ["passed", "failed", "failure", "start"].includes(role));
    const isRun =
      tests.length >= ENOUGH_TESTS ||
      run.sections.some(({ role, pack }) => role === "totals" || (role === "failure" && pack !== ANY_RUNNER));
    return isRun ? claimRun(lines, run, hints.failed) : undefined;
  },
};

function packsOf({ sample }: Stream, hints: Hints): Pack[] {
  const packs = packsFor("tests", sample, hints.packs);
  const isUnknownTotals = (text: string) =>
    SOME_TOTALS.test(text) && matchRole(ANY_RUNNER, "totals", text) && !markerOf(text, packs);
  return SOME_TOTALS.test(sample) && sample.split("\n").some(isUnknownTotals) ? [...packs, ANY_RUNNER] : packs;
}

function claimRun(lines: readonly Line[], { sections, strays }: Outline, failed: boolean): Claim {
  const having = (role: Section["role"]) => sections.filter((section) => section.role === role);
  const headsOf = (role: Section["role"]) => having(role).map(({ head }) => head);
  const totals = headsOf("totals");
  const { printedBy, printed, unfinished } = followTests(sections);
  const failures = gatherFailures(sections, printedBy);

  // Runners indent what a test logs. Anything else may be a crash, which later shapes read better.
  const [logged, foreign] = [
    printed.filter(({ text }) => /^ {4}\S+:\d+: /.test(text)),
    printed.filter(({ text }) => !/^ {4}\S+:\d+: /.test(text)),
  ];
  const left = new Set([...strays, ...foreign].map(({ number }) => number));

  const trouble = [
    ...(failed || totals.length === 0 ? unfinished : [])
      .slice(-FEW)
      .map(({ head }) => lineFact(head, Rank.failure, " (no result)")),
    ...failureFacts(failures),
    ...(failures.length === 0 ? headsOf("failed") : []).slice(0, FEW * 3).map((line) => lineFact(line, Rank.failure)),
  ];
  const summary = totals.length > 0 ? totalsFacts(totals) : tally(headsOf("passed"));
  const isUnexplained = failed && trouble.length === 0 && !totals.some(reportsFailure);
  const lateError = isUnexplained ? errorAmong(strays, totals.at(-1)?.number ?? Infinity, left) : [];
  return {
    lines: rangesOf(lines.map(({ number }) => number).filter((number) => !left.has(number))),
    facts: [
      ...(totals.some(reportsFailure) ? [...summary, ...trouble] : [...lateError, ...trouble, ...summary]),
      ...warningFacts(headsOf("warning")),
      ...printedFacts([...logged, ...having("output").flatMap(({ body }) => body)]),
    ],
  };
}

/** Stands in for totals that never came. It counts lines, and is no verdict. */
function tally(passed: readonly Line[]): Fact[] {
  const last = passed.at(-1);
  if (!last) return [];
  return [
    lineFact(last, Rank.summary, ` (the last of ${counted(passed.length, "line")} of passes and skips; no totals)`),
  ];
}

/** When the command failed and its tests did not, what went wrong must come before the totals. */
function errorAmong(strays: readonly Line[], totalsLine: number, left: Set<number>): Fact[] {
  const errors = strays.filter(({ text }) => indentOf(text) === 0 && troubleOf(text) === Trouble.failure);
  const error = errors.find(({ number }) => number > totalsLine) ?? errors.at(-1);
  if (!error || totalsLine === Infinity) return [];
  const fact = lineFact(error, Rank.summary);
  // The head of a stack trace stays with its frames, and is only quoted here.
  const isAlone = !left.has(error.number - 1) && !left.has(error.number + 1);
  if (isAlone) left.delete(error.number);
  return [isAlone ? fact : { ...fact, wordings: fact.wordings.map((wording) => ({ ...wording, shows: 0 })) }];
}
