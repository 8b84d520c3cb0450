// The tests shape: a test run as its totals, its failures, its warnings and a little of what the tests printed.

import { pluralize } from "../../../text/words";
import { type Fact, Rank } from "../../fact";
import { packsFor } from "../../packs/pack";
import { rateTrouble, Trouble } from "../../recognise/severity";
import { type Claim, type Shape, toRanges } from "../../shape";
import type { Line } from "../../stream";
import { ANY_RUNNER, checkGuesses, hasUnknownTotals } from "./any-runner";
import { testFailureFacts } from "./failure-facts";
import { gatherFailures } from "./failures";
import { printedFacts, testWarningFacts, trimmedLineFact } from "./printed-lines";
import { followTests, indentWidth, splitSections, TEST_ROLES, type TestRun, type TestSection } from "./sections";
import { reportsFailure, testTotalsFacts } from "./totals";

/** Without totals or a report, it takes this many tests to show that a run was cut off. */
const ENOUGH_TESTS = 3;

/** Packs teach it each runner. The general rules join in only for totals that no pack knows. */
export const testsShape: Shape = {
  name: "tests",
  reads: "failures",
  skipsPrintedFiles: true,
  roles: TEST_ROLES,
  claim(stream, hints) {
    const packs = packsFor("tests", stream.sample, hints.packs);
    if (hasUnknownTotals(stream.sample, packs)) packs.push(ANY_RUNNER);
    if (packs.length === 0) return undefined;
    const lines = stream.lines();
    const run = checkGuesses(splitSections(lines, packs), hints.failed);
    return isRun(run.sections) ? { ...claimRun(lines, run, hints.failed), isTestRun: true } : undefined;
  },
};

/** It takes totals, a failure that a pack vouches for, or several tests to make a run. */
function isRun(sections: readonly TestSection[]): boolean {
  if (sections.some(({ role, pack }) => role === "totals" || (role === "failure" && pack !== ANY_RUNNER))) return true;
  return (
    sections.filter(({ role }) => role === "passed" || role === "failed" || role === "start").length >= ENOUGH_TESTS
  );
}

const FEW = 4;
/**
 * A line that a test logged through its runner: `    cart_test.go:7: retrying`. Anything else that it printed may be a
 * crash, and is left for later shapes to read.
 */
const LOGGED = /^ {4,}[^\s:]+:\d+: /;

/** The facts of a run. If the totals report no failure and yet something went wrong, that comes before them. */
function claimRun(lines: readonly Line[], { sections, strays }: TestRun, failed: boolean): Claim {
  const having = (role: TestSection["role"]) => sections.filter((section) => section.role === role);
  const headLines = (role: TestSection["role"]) => having(role).map(({ head }) => head);
  const totals = headLines("totals");
  const { printedBy, printed, unfinished } = followTests(sections);
  const failures = gatherFailures(sections, printedBy);

  const logged = printed.filter(({ text }) => LOGGED.test(text));
  // The lines that go on to later shapes.
  const left = new Set([...strays, ...printed.filter(({ text }) => !LOGGED.test(text))].map(({ number }) => number));

  // Passes after the last totals: those totals are of an earlier run or package, and this one was cut off.
  const uncounted = headLines("passed").filter(({ number }) => number > (totals.at(-1)?.number ?? Infinity));
  const trouble = [
    ...(failed && uncounted.length >= FEW ? countPasses(uncounted) : []),
    ...(failed || totals.length === 0 ? unfinished : [])
      .slice(-FEW)
      .map(({ head }) => trimmedLineFact(head, Rank.failure, " (no result)")),
    ...testFailureFacts(failures),
    ...(failures.length === 0 ? headLines("failed") : [])
      .slice(0, FEW * 3)
      .map((line) => trimmedLineFact(line, Rank.failure)),
  ];
  const summary = totals.length > 0 ? testTotalsFacts(totals, failed) : countPasses(headLines("passed"));
  const isUnexplained = failed && trouble.length === 0 && !totals.some(reportsFailure);
  const lateError = isUnexplained ? findLateError(strays, totals.at(-1)?.number ?? Infinity, left) : [];
  return {
    lines: toRanges(lines.map(({ number }) => number).filter((number) => !left.has(number))),
    facts: [
      ...(totals.some(reportsFailure) ? [...summary, ...trouble] : [...lateError, ...trouble, ...summary]),
      ...testWarningFacts(headLines("warning")),
      ...printedFacts([...logged, ...having("output").flatMap(({ body }) => body)]),
    ],
  };
}

/** Stands in for totals that never came. It only counts lines, and gives no verdict. */
function countPasses(passed: readonly Line[]): Fact[] {
  const last = passed.at(-1);
  if (!last) return [];
  return [
    trimmedLineFact(
      last,
      Rank.summary,
      ` (the last of ${pluralize(passed.length, "line")} of passes and skips; no totals)`,
    ),
  ];
}

/**
 * Finds what failed the command when its tests did not, such as a coverage check after the totals. If the line stands
 * alone, it is taken out of `left`, so that no later shape shows it again.
 */
function findLateError(strays: readonly Line[], totalsLine: number, left: Set<number>): Fact[] {
  const errors = strays.filter(({ text }) => indentWidth(text) === 0 && rateTrouble(text) === Trouble.failure);
  const error = errors.find(({ number }) => number > totalsLine) ?? errors.at(-1);
  if (!error || totalsLine === Infinity) return [];
  const fact = trimmedLineFact(error, Rank.summary);
  // The head of a stack trace stays with its frames, and is only quoted here.
  const isAlone = !left.has(error.number - 1) && !left.has(error.number + 1);
  if (isAlone) left.delete(error.number);
  return [isAlone ? fact : { ...fact, wordings: fact.wordings.map((wording) => ({ ...wording, shows: 0 })) }];
}
