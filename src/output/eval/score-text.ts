// Words the scores of `pith eval` and `pith pack test`.

import { alignColumns, formatCount, joinLines, pluralize } from "../../text/words";
import type { EvalResult, ScoreTotals } from "./evaluate";
import type { FixtureScore, PackReport } from "./pack-test";
import type { CaseScore, MissingFact } from "./score";

const HEADINGS = ["family", "cases", "facts", "shown", "raw tokens", "tokens", "of raw"];

export function formatEvaluation({ all, families, cases, badCases }: EvalResult): string {
  const rows = [...Object.entries(families), ["all", all] as const].map(([name, totals]) => [
    name,
    ...formatTotals(totals),
  ]);
  return joinLines([
    ...cases.flatMap(formatView),
    ...(cases.length > 0 ? [...alignColumns([HEADINGS, ...rows], 1), "Tokens are estimated."] : []),
    ...cases.flatMap(({ id, missing }) => missing.map((fact) => `${id}: ${formatMissing(fact)}`)),
    ...badCases.map((problem) => `not scored: ${problem}`),
  ]);
}

export function formatPackTests({ packs }: { readonly packs: readonly PackReport[] }): string {
  return joinLines(
    packs.flatMap(({ name, ok, fixtures, problems }) => [
      ...fixtures.flatMap(formatView),
      `${name}: ${ok ? "ok" : "FAILED"}, ${pluralize(fixtures.length, "fixture")}`,
      ...[...fixtures.flatMap(formatFixture), ...problems].map((line) => `  ${line}`),
    ]),
  );
}

function formatFixture({ id, facts, missing, tokens, rawTokens, roles, notApplied }: FixtureScore): string[] {
  const counts = Object.entries(roles).map(([role, count]) => `${role} ${formatCount(count)}`);
  return [
    `${id}: ${facts - missing.length} of ${pluralize(facts, "fact")}, ${formatCount(rawTokens)} -> ${pluralize(tokens, "token")}`,
    `  lines matched: ${counts.join(", ") || "none"}`,
    ...(notApplied ? [`  the pack did not apply: ${notApplied}`] : []),
    ...missing.map((fact) => `  ${formatMissing(fact)}`),
  ];
}

function formatTotals({ cases, facts, shown, tokens, rawTokens }: ScoreTotals): string[] {
  // Rounded down, so that only a full score reads as one.
  const share = (part: number, whole: number) =>
    whole > 0 ? `${(Math.floor((1000 * part) / whole) / 10).toFixed(1)}%` : "-";
  const size = [formatCount(rawTokens), formatCount(tokens), share(tokens, rawTokens)];
  return [formatCount(cases), `${shown}/${facts}`, share(shown, facts), ...size];
}

function formatMissing({ answer, question, isInOutput }: MissingFact): string {
  const doubt = isInOutput ? "" : "; the raw output lacks it too";
  return `missing ${JSON.stringify(answer)}${question ? ` (${question})` : ""}${doubt}`;
}

function formatView({ id, view, shapes, passed }: CaseScore): string[] {
  return view === undefined ? [] : [`=== ${id} (${passed ? `passed whole: ${passed}` : shapes.join(", ")})`, view];
}
