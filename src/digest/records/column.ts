import { membersOf, minified, type PathStep, stepAt, type Value, type ValuePath } from "./value";

/** The values at one path, in the rows that have it. */
export interface RecordColumn {
  readonly path: ValuePath;
  /** In rising order. */
  readonly rows: number[];
  readonly values: Value[];
}

export function wholeRows(values: Value[]): RecordColumn {
  return { path: [], rows: values.map((_, row) => row), values };
}

/** Spreads the containers that `opens` accepts over a column for each step. Other values stay in `rest`. */
export function openColumn(
  column: RecordColumn,
  opens: (value: Value) => boolean,
): { rest: RecordColumn[]; inner: RecordColumn[] } {
  const rest: RecordColumn = { path: column.path, rows: [], values: [] };
  const inner = new Map<PathStep, RecordColumn>();
  column.values.forEach((value, index) => {
    const row = column.rows[index] ?? 0;
    if (!opens(value)) {
      append(rest, row, value);
      return;
    }
    membersOf(value).forEach((member, position) => {
      const step = stepAt(value, position);
      // A key that a row repeats gets a column of its own. No key holds a raw newline.
      const id = inner.get(step)?.rows.at(-1) === row ? `${step}\n${position}` : step;
      const target = inner.get(id) ?? { path: [...column.path, step], rows: [], values: [] };
      inner.set(id, target);
      append(target, row, member);
    });
  });
  return { rest: rest.rows.length > 0 ? [rest] : [], inner: [...inner.values()] };
}

export function cellAt({ rows, values }: RecordColumn, row: number): Value | undefined {
  let [low, high] = [0, Math.min(row, rows.length - 1)];
  while (low < high && rows[high] !== row) {
    const middle = (low + high) >> 1;
    if ((rows[middle] ?? 0) < row) low = middle + 1;
    else high = middle;
  }
  return rows[high] === row ? values[high] : undefined;
}

/** Each distinct value with its count, commonest first. None, if there are more than `limit`. */
export function countValues(
  values: readonly Value[],
  limit = Number.POSITIVE_INFINITY,
): [text: string, count: number][] {
  const counts = new Map<string, number>();
  for (const value of values) {
    const text = minified(value);
    counts.set(text, (counts.get(text) ?? 0) + 1);
    if (counts.size > limit) return [];
  }
  return [...counts].sort((a, b) => b[1] - a[1]);
}

function append(column: RecordColumn, row: number, value: Value): void {
  column.rows.push(row);
  column.values.push(value);
}
