import { Rank } from "../fact";
import type { Collection } from "./collection";
import { cellAt, countValues, type RecordColumn } from "./column";
import type { RecordFinding } from "./findings";
import { isSubject, kindOf } from "./roles";
import { isString, minified, type Value } from "./value";

const MAX_EXPLAINED = 30;
const LOOK_BACK = 400;
const MAX_TEXTS = 12;
const BRIEF_TEXTS = 3;
/** A text that more rows than this share, once their subjects are taken out, is a routine announcement. */
const ROUTINE_SHARE = 0.05;

/** In a stream of events, the row that says "failed" seldom says why. Earlier rows about the same subject do. */
export function explainingRows(
  { rows, columns, nested }: Collection,
  failures: readonly RecordFinding[],
): RecordFinding[] {
  const repeats = ({ values }: RecordColumn) =>
    new Set(values).size < values.length * 0.9 && values.some((value) => value !== values[0]);
  const subjects = failures.length > 0 ? columns.filter((column) => isSubject(column) && repeats(column)) : [];
  if (subjects.length === 0) return [];
  const isText = (value: Value | undefined) => value !== undefined && isString(value) && value.includes(" ");
  const kindAt = (column: RecordColumn, row: number) => {
    const names = subjects.map((subject) => minified(cellAt(subject, row) ?? "").replaceAll('"', "")).filter(Boolean);
    return kindOf(names.reduce((text, name) => text.replaceAll(name, "*"), minified(cellAt(column, row) ?? "")));
  };
  const texts = columns
    .filter((column) => !nested.has(column) && !subjects.includes(column) && column.values.some(isText))
    .map((column) => ({ column, counts: new Map(countValues(column.rows.map((row) => kindAt(column, row)))) }));

  const failing = failures.flatMap(({ row, alike = [] }) => [row, ...alike]).slice(0, MAX_EXPLAINED);
  return failing.flatMap((failed) => {
    if (subjects.every((subject) => cellAt(subject, failed) === undefined)) return [];
    const found: RecordFinding[] = [];
    for (let row = Math.max(0, failed - LOOK_BACK); row < failed; row++) {
      if (subjects.some((subject) => cellAt(subject, row) !== cellAt(subject, failed))) continue;
      const causes = texts
        .filter(
          ({ column, counts }) =>
            isText(cellAt(column, row)) &&
            (counts.get(kindAt(column, row)) ?? 0) <= Math.max(3, rows.length * ROUTINE_SHARE),
        )
        .map(({ column }) => column);
      if (causes.length > 0) found.push({ row, rank: Rank.failure, causes });
    }
    return found
      .slice(-MAX_TEXTS)
      .map((finding, at) => (at < BRIEF_TEXTS ? finding : { ...finding, rank: Rank.detail }));
  });
}
