import { pluralize } from "../../../text/words";
import { type Fact, Rank } from "../../fact";
import { Trouble, troubleOf } from "../../recognise/severity";
import { type Claim, rangesOf } from "../../shape";
import type { Line } from "../../stream";
import { lineFact, printedFacts, warningFacts } from "./asides";
import { failureFacts } from "./failure-facts";
import { gatherFailures } from "./failures";
import { followTests } from "./running";
import { indentOf, type Outline, type TestSection } from "./sections";
import { reportsFailure, totalsFacts } from "./totals";

const FEW = 4;
/** A line that a test logged through its runner. Anything else it printed may be a crash, which later shapes read. */
const LOGGED = /^ {4,}[^\s:]+:\d+: /;

/** The facts of a run, with whatever went wrong ahead of totals that say nothing of it. */
export function claimRun(lines: readonly Line[], { sections, strays }: Outline, failed: boolean): Claim {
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
    ...(failed && uncounted.length >= FEW ? tally(uncounted) : []),
    ...(failed || totals.length === 0 ? unfinished : [])
      .slice(-FEW)
      .map(({ head }) => lineFact(head, Rank.failure, " (no result)")),
    ...failureFacts(failures),
    ...(failures.length === 0 ? headsOf("failed") : []).slice(0, FEW * 3).map((line) => lineFact(line, Rank.failure)),
  ];
  const summary = totals.length > 0 ? totalsFacts(totals, failed) : tally(headsOf("passed"));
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
    lineFact(last, Rank.summary, ` (the last of ${pluralize(passed.length, "line")} of passes and skips; no totals)`),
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
