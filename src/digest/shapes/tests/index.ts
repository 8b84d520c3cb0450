import { pluralize } from "../../../text/words";
import { type Fact, Rank } from "../../fact";
import { packsFor } from "../../packs/pack";
import { rateTrouble, Trouble } from "../../recognise/severity";
import { type Claim, type Shape, toRanges } from "../../shape";
import type { Line } from "../../stream";
import { ANY_RUNNER, checkGuesses, hasUnknownTotals } from "./any-runner";
import { printedFacts, testWarningFacts, trimmedLineFact } from "./asides";
import { testFailureFacts } from "./failure-facts";
import { gatherFailures } from "./failures";
import { followTests, indentWidth, splitSections, TEST_ROLES, type TestRun, type TestSection } from "./sections";
import { reportsFailure, testTotalsFacts } from "./totals";

/** Without totals or a report, it takes this many tests to show that a run was cut off. */
const ENOUGH_TESTS = 3;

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

function isRun(sections: readonly TestSection[]): boolean {
  if (sections.some(({ role, pack }) => role === "totals" || (role === "failure" && pack !== ANY_RUNNER))) return true;
  return (
    sections.filter(({ role }) => role === "passed" || role === "failed" || role === "start").length >= ENOUGH_TESTS
  );
}

const FEW = 4;
/** A line that a test logged through its runner. Anything else it printed may be a crash, which later shapes read. */
const LOGGED = /^ {4,}[^\s:]+:\d+: /;

/** The facts of a run, with whatever went wrong ahead of totals that say nothing of it. */
function claimRun(lines: readonly Line[], { sections, strays }: TestRun, failed: boolean): Claim {
  const having = (role: TestSection["role"]) => sections.filter((section) => section.role === role);
  const headsOf = (role: TestSection["role"]) => having(role).map(({ head }) => head);
  const totals = headsOf("totals");
  const { printedBy, printed, unfinished } = followTests(sections);
  const failures = gatherFailures(sections, printedBy);

  const logged = printed.filter(({ text }) => LOGGED.test(text));
  const left = new Set([...strays, ...printed.filter(({ text }) => !LOGGED.test(text))].map(({ number }) => number));

  // Totals that pass may be those of an earlier run, or package, than the one that was cut off.
  const uncounted = headsOf("passed").filter(({ number }) => number > (totals.at(-1)?.number ?? Infinity));
  const trouble = [
    ...(failed && uncounted.length >= FEW ? countPasses(uncounted) : []),
    ...(failed || totals.length === 0 ? unfinished : [])
      .slice(-FEW)
      .map(({ head }) => trimmedLineFact(head, Rank.failure, " (no result)")),
    ...testFailureFacts(failures),
    ...(failures.length === 0 ? headsOf("failed") : [])
      .slice(0, FEW * 3)
      .map((line) => trimmedLineFact(line, Rank.failure)),
  ];
  const summary = totals.length > 0 ? testTotalsFacts(totals, failed) : countPasses(headsOf("passed"));
  const isUnexplained = failed && trouble.length === 0 && !totals.some(reportsFailure);
  const lateError = isUnexplained ? findLateError(strays, totals.at(-1)?.number ?? Infinity, left) : [];
  return {
    lines: toRanges(lines.map(({ number }) => number).filter((number) => !left.has(number))),
    facts: [
      ...(totals.some(reportsFailure) ? [...summary, ...trouble] : [...lateError, ...trouble, ...summary]),
      ...testWarningFacts(headsOf("warning")),
      ...printedFacts([...logged, ...having("output").flatMap(({ body }) => body)]),
    ],
  };
}

/** Stands in for totals that never came. It counts lines, and is no verdict. */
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

/** When the command failed and its tests did not, what went wrong must come before the totals. */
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
