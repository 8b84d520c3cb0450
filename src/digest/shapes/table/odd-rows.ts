// Finds the rows of a table that stand out in ways that records in general do not, since a table's rows should be
// alike.

import { groupBy } from "../../../text/lists";
import { Rank } from "../../fact";
import type { RecordFinding } from "../../records/choose-rows";
import type { Collection, RecordColumn } from "../../records/collection";
import { isStatusColumn } from "../../records/column-roles";
import { isNumber, minified, parseAmount } from "../../records/value";
import { Tally } from "../../stats/tally";
import type { Grid } from "./grid";

const MIN_ROWS = 10;
const ROWS_PER_ODDITY = 5;
const MAX_REPEATED_KEYS = 3;

/** A cell's punctuation, or a number's sign: `10.0.3.7` gives `a.a.a.a`, and `-1` gives `true`. */
const cellPattern = (cell: string) =>
  isNumber(cell) ? `${cell[0] === "-"}` : cell.replace(/[\p{L}\d]+/gu, "a").replace(/ +/g, " ");

/** A status by its first word and what it has in brackets, without its age: `Up 3 hours (paused)` gives `Up (paused)`. */
const bareStatus = (cell: string) => cell.match(/^\S+|\([^()]*\)/g)?.join(" ") ?? "";

/** Rows with too few or too many cells, a rare value, a rare pattern, a minority's status or a repeated key. */
export function irregularRows({ rows, names }: Grid, { columns }: Collection): RecordFinding[] {
  if (rows.length < MIN_ROWS) return [];
  const ragged = rows.flatMap(({ cells }, row) => (cells.length === names.length ? [] : row));
  const oddities = columns.flatMap((column, at) => {
    const cells = column.values.map(minified);
    return [
      ...rareBy(cells),
      ...rareBy(cells.map(cellPattern)),
      ...(isStatusColumn(column) ? rareBy(cells.map(bareStatus), 0.2) : []),
      ...(at === 0 ? repeatedKeys(cells) : []),
    ];
  });
  // Each oddity gets one row before any gets a second.
  return [ragged, ...oddities, ...rareInUsualStatus(columns)]
    .flatMap((found) => found.slice(0, ROWS_PER_ODDITY).map((row, turn) => ({ row, turn, size: found.length })))
    .sort((a, b) => a.turn - b.turn || a.size - b.size)
    .map(({ row, turn, size }) => ({
      row,
      rank: turn === 0 || size <= ROWS_PER_ODDITY ? Rank.notable : Rank.extra,
      causes: [],
    }));
}

/**
 * Values that are rare among the rows of the commonest status. Rows in other states may hide them: `0/1` is common
 * among jobs that are done, and news in one that is `Running`.
 */
function rareInUsualStatus(columns: readonly RecordColumn[]): number[][] {
  const states = columns.find(isStatusColumn)?.values.map(minified) ?? [];
  const [usual = []] = [...groupBy(states.keys(), (row) => states[row]).values()].sort((a, b) => b.length - a.length);
  if (usual.length < MIN_ROWS || usual.length === states.length) return [];
  return columns
    .flatMap(({ values }) => rareBy(usual.map((row) => minified(values[row] ?? ""))))
    .map((found) => found.flatMap((at) => usual[at] ?? []));
}

/** The row with the highest value of each measure. A column that only rises is a key or a clock. */
export function peakRows({ columns }: Collection): RecordFinding[] {
  const findPeak = ({ values }: RecordColumn) => {
    const amounts = values.map((value) => (isNumber(value) ? parseAmount(value) : Number.NEGATIVE_INFINITY));
    const peak = amounts.reduce((best, amount, row) => (amount > (amounts[best] ?? 0) ? row : best), 0);
    return amounts.lastIndexOf(amounts[peak] ?? 0) === peak ? [peak] : [];
  };
  return columns.flatMap(findPeak).map((row) => ({ row, rank: Rank.extra, causes: [] }));
}

/** The rows of each rare key. With a `share`, any key under that share of the rows is rare. */
function rareBy(keys: readonly string[], share?: number): number[][] {
  const tally = new Tally<string, number>();
  for (const key of keys) if (tally.values) tally.add(key, 0);
  const rare = share ? tally.commonestFirst().filter(({ count }) => count < keys.length * share) : tally.rare();
  return rare.map(({ key }) => keys.flatMap((other, row) => (other === key ? row : [])));
}

/** Pairs of rows with the same first cell. None if there are many, since the column is then no key. */
function repeatedKeys(keys: readonly string[]): number[][] {
  const firsts = new Map<string, number>();
  const pairs: number[][] = [];
  for (const [row, key] of keys.entries()) {
    const first = firsts.get(key);
    if (first === undefined) firsts.set(key, row);
    else pairs.push([first, row]);
    if (pairs.length > Math.min(MAX_REPEATED_KEYS, keys.length / 50)) return [];
  }
  return pairs;
}
