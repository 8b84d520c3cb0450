import { clip } from "../../../text/clip";
import { compareText, groupBy } from "../../../text/lists";
import { formatCount, pluralize } from "../../../text/words";
import { type Fact, Rank } from "../../fact";
import { pointOf } from "../../recognise/location";
import { Trouble, troubleOf } from "../../recognise/severity";
import type { Line } from "../../stream";
import { ownPlace, type Problem } from "./problem";

const LEADING_SUMMARIES = 5;
/** With more groups than this, some may not fit, and a tally speaks for them. */
const MANY_GROUPS = 20;

/** The tool's own totals. A build may print one for each unit, so only the gravest and latest lead. */
export function summaryFacts(summaries: readonly Line[]): Fact[] {
  const distinct = [...groupBy(summaries, ({ text }) => text).values()];
  const isGrave = ([{ text }]: readonly [Line, ...Line[]]) => Number(troubleOf(text) === Trouble.failure);
  const leading = new Set(distinct.toSorted((a, b) => isGrave(a) - isGrave(b)).slice(-LEADING_SUMMARIES));
  return distinct.map((same) => {
    const [{ text, number }] = same;
    const rank = leading.has(same) ? Rank.summary : isGrave(same) ? Rank.detail : Rank.extra;
    return {
      wordings: [{ text: clip(text.trim(), 300), rank, shows: 1 }],
      lines: [number, number],
      ...(same.length > 1 && { label: { count: same.length } }),
    };
  });
}

/** Counts that the tool did not give. */
export function countFacts(problems: readonly Problem[], summaries: readonly Line[], groupCount: number): Fact[] {
  const files = problems.flatMap((problem) => pointOf(ownPlace(problem))?.path ?? []);
  const rules = problems.flatMap(({ rule }) => rule ?? []);
  const counts = [...groupBy(problems, ({ severity }) => severity ?? "problem")]
    .sort(([a], [b]) => compareText(a, b))
    .map(([noun, { length }]) => pluralize(length, noun));
  const hasTotals = summaries.some(({ text }) => /\d (?:previous )?(?:error|warning|problem|issue)/.test(text));
  const where = files.length > 0 ? ` in ${pluralize(new Set(files).size, "file")}` : "";
  const texts = [
    ...(hasTotals || problems.length < 4 ? [] : [counts.join(", ") + where]),
    ...(groupCount > MANY_GROUPS ? [...tally("rule", rules, 25), ...tally("file", files, 8)] : []),
  ];
  const lines = [problems[0]?.first ?? 1, problems.at(-1)?.last ?? 1] as const;
  return texts.map((text) => ({ wordings: [{ text, rank: Rank.summary, shows: 0 }], lines }));
}

function tally(noun: string, names: readonly string[], limit: number): string[] {
  const all = [...groupBy(names, (name) => name).values()].sort((a, b) => b.length - a.length);
  const shown = all.slice(0, limit).map((same) => `${clip(same[0], 100)} ${formatCount(same.length)}`);
  const rest = all.length > limit ? [`+${formatCount(all.length - limit)} more`] : [];
  return all.length > 1 ? [`by ${noun}: ${[...shown, ...rest].join(", ")}`] : [];
}
