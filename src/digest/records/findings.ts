import { groupBy } from "../../text/lists";
import { Rank } from "../fact";
import { Trouble } from "../recognise/severity";
import { Spread } from "../stats/spread";
import { Tally } from "../stats/tally";
import type { Collection } from "./collection";
import { cellAt, countValues, type RecordColumn } from "./column";
import { isMessage, isReason, isStatus, keyTrouble, kindOf, troubleJudge } from "./roles";
import { amountOf, isNumber, minified, typeOf } from "./value";

/** A row that is worth showing. */
export interface RecordFinding {
  readonly row: number;
  readonly rank: Rank;
  /** The columns that make it so. */
  readonly causes: readonly RecordColumn[];
  /** Other rows of the same kind. Only a row that stands for a kind has this. */
  readonly alike?: readonly number[];
}

const RARE_SHARE = 0.02;
const MIN_ROWS_FOR_ODD = 10;
const MAX_STATES = 12;
const MAX_UNGROUPED = 3;

export function focusedRows({ rows, columns, nested }: Collection, focus: string): RecordFinding[] {
  // Cells hold their escapes, so the text is looked for in that spelling too.
  const wanted = [focus, JSON.stringify(focus).slice(1, -1)].map((text) => text.toLowerCase());
  const matches = (text: string) => wanted.some((part) => text.toLowerCase().includes(part));
  const hits = columns.flatMap((column) => {
    if (nested.has(column)) return [];
    const byKey = column.rows.length < Math.max(2, rows.length) && matches(column.path.join("."));
    return column.rows
      .filter((_, at) => byKey || matches(minified(column.values[at] ?? "")))
      .map((row) => ({ row, column }));
  });
  const causes = groupBy(hits, ({ row }) => row);
  return rows.flatMap(({ step }, row) => {
    const found = causes.get(row) ?? (typeof step === "string" && matches(step) ? [] : undefined);
    return found ? { row, rank: Rank.focus, causes: found.map(({ column }) => column) } : [];
  });
}

/** One row for each kind of trouble, each unusual status, and each kind of message. The rarest come first. */
export function kindsOfRow(collection: Collection, failed: boolean): RecordFinding[] {
  const { rows, columns, nested, parent } = collection;
  const marks = new Map<number, { rank: Rank; causes: RecordColumn[] }>();
  const mark = (row: number, rank: Rank, ...causes: RecordColumn[]) => {
    const known = marks.get(row);
    if (known === undefined) marks.set(row, { rank, causes });
    else if (rank < known.rank) marks.set(row, { rank, causes: [...causes, ...known.causes] });
    else known.causes.push(...causes);
  };
  const markTrouble = (row: number, trouble: Trouble, ...causes: RecordColumn[]) => {
    if (trouble !== Trouble.none) mark(row, trouble === Trouble.failure ? Rank.failure : Rank.notable, ...causes);
  };
  const inherited = keyTrouble(parent?.column.path.slice(-1) ?? []);
  for (let row = 0; row < rows.length; row++) markTrouble(row, inherited);
  for (const column of columns) {
    const judge = troubleJudge(column, nested.has(column));
    const usual = isStatus(column) && !nested.has(column) ? countValues(column.values, MAX_STATES)[0]?.[0] : undefined;
    column.values.forEach((value, at) => {
      const [row, trouble] = [column.rows[at] ?? 0, judge(value)];
      markTrouble(row, trouble, column);
      if (trouble === Trouble.none && usual !== undefined && minified(value) !== usual) mark(row, Rank.notable, column);
    });
  }
  const message = columns.find((column) => isMessage(column) && !nested.has(column));
  if (message) for (const row of message.rows) mark(row, failed ? Rank.detail : Rank.routine, message);

  const reasons = columns.filter((column) => (isMessage(column) || isReason(column)) && !nested.has(column));
  const kinds = groupBy(marks, ([row, { rank, causes }]) => {
    const cause = causes[0] ?? columns[0];
    const cell = cause && !nested.has(cause) ? cellAt(cause, row) : undefined;
    const said = cause && cell && isStatus(cause) ? minified(cell) : kindOf(cell);
    return `${rank} ${cause?.path} ${said} ${reasons.map((reason) => kindOf(cellAt(reason, row)))}`;
  });
  return [...kinds.values()]
    .map((marked) => marked.sort((a, b) => a[0] - b[0]))
    .flatMap((marked) =>
      marked.length <= MAX_UNGROUPED && marked[0]?.[1].rank !== Rank.routine ? marked.map((one) => [one]) : [marked],
    )
    .flatMap(([first, ...others]) => (first ? { row: first[0], ...first[1], alike: others.map(([row]) => row) } : []))
    .sort((a, b) => a.rank - b.rank || a.alike.length - b.alike.length || a.row - b.row);
}

/** Rows with a rare value, an outlying number, another type, or a field too many or too few. The oddest come first. */
export function oddRows({ rows, columns, nested }: Collection, troubled: readonly RecordFinding[]): RecordFinding[] {
  if (rows.length < MIN_ROWS_FOR_ODD) return [];
  const odd = columns.flatMap((column) =>
    [...new Set([...oddByPresence(column, rows.length), ...oddByValue(column, nested.has(column))])].map((row) => ({
      row,
      column,
    })),
  );
  const byRow = groupBy(odd, ({ row }) => row);
  // Where many rows are odd, being odd says little. Those in trouble are bound to be, and do not count.
  const inTrouble = troubled.flatMap(({ row, alike = [] }) => [row, ...alike]);
  const unexplained = byRow.size - inTrouble.filter((row) => byRow.has(row)).length;
  const rank = unexplained <= Math.max(MAX_UNGROUPED, rows.length * RARE_SHARE) ? Rank.notable : Rank.routine;
  return [...byRow]
    .map(([row, hits]) => ({ row, rank, causes: hits.map(({ column }) => column) }))
    .sort((a, b) => b.causes.length - a.causes.length);
}

function oddByPresence({ rows }: RecordColumn, total: number): number[] {
  const few = Math.max(1, total * RARE_SHARE);
  if (rows.length <= few) return rows.slice(0, 1);
  if (rows.length === total || total - rows.length > few) return [];
  const gap = rows.findIndex((row, at) => row !== at);
  return [gap < 0 ? rows.length : gap];
}

function oddByValue({ rows, values }: RecordColumn, isNested: boolean): number[] {
  const [spellings, types, numbers] = [new Tally<string, number>(), new Tally<string, number>(), new Spread<number>()];
  values.forEach((value, at) => {
    const row = rows[at] ?? 0;
    types.add(typeOf(value), row);
    if (!isNested && spellings.values) spellings.add(minified(value), row);
    if (isNumber(value)) numbers.add(amountOf(value), row);
  });
  return [...spellings.rare(), ...types.rare(), ...numbers.outliers()].map(({ witness }) => witness);
}
