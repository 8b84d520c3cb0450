// Turns nested values into flat collections of rows and columns, one for each list or map in them.

import {
  childValues,
  isFields,
  jqPath,
  jsonType,
  minified,
  minifiedLength,
  type PathStep,
  type RecordFields,
  stepAt,
  type Value,
  type ValuePath,
} from "./value";

/** Rows of one kind: the members of an array or a map, pooled over every parent row that has one. */
export interface Collection {
  /** Where the rows are, as jq reads it: `.items[].spec.containers[]`. */
  readonly pattern: string;
  readonly rows: readonly RecordRow[];
  readonly columns: readonly RecordColumn[];
  /** The columns whose members are collections of their own. */
  readonly nested: ReadonlySet<RecordColumn>;
  readonly parent?: { readonly collection: Collection; readonly column: RecordColumn };
  /** How many collections of several rows lie above this one. */
  readonly depth: number;
}

export interface RecordRow {
  readonly value: Value;
  /** Its key in a map, or its index in an array. */
  readonly step: PathStep;
  /** The index of the row in the parent collection that holds this one. */
  readonly parentRow: number;
}

const MAX_FIELDS = 40;
const MAX_COLUMNS = 500;
/** A list or map up to this long, in a row with no siblings, stays a cell. */
const MAX_INLINE = 200;

/** The given rows as a collection, and after it every collection inside them. */
export function findCollections(values: Value[]): Collection[] {
  const found: Collection[] = [];
  const visit = (rows: RecordRow[], pattern: string, depth: number, parent?: Collection["parent"]) => {
    const alone = rows.length === 1;
    const columns = flatten(wholeRows(rows.map(({ value }) => value)));
    const nested = new Set(columns.filter((column) => column.values.some(alone ? isLong : holdsContainers)));
    const collection = { pattern, rows, columns, nested, depth, parent };
    found.push(collection);
    for (const column of nested) {
      const members: RecordRow[] = [];
      column.values.forEach((container, index) => {
        const parentRow = column.rows[index] ?? 0;
        childValues(container).forEach((value, at) => {
          members.push({ value, step: stepAt(container, at), parentRow });
        });
      });
      const inner = `${joinPattern(pattern, column.path)}[]`;
      visit(members, inner, depth + (alone ? 0 : 1), { collection, column });
    }
  };
  visit(
    values.map((value, step) => ({ value, step, parentRow: step })),
    "",
    0,
  );
  return found;
}

/** Appends a path to a jq pattern: `.items[]` and `spec.ports` give `.items[].spec.ports`. */
function joinPattern(pattern: string, path: ValuePath): string {
  if (pattern === "") return jqPath(path);
  return path.length === 0 ? pattern : pattern + jqPath(path).replace(/^\.(?=\[)/, "");
}

/** A row and the rows that hold it, outermost first. */
export function ancestry(collection: Collection, row: number): { collection: Collection; row: number }[] {
  const { parent, rows } = collection;
  return [...(parent ? ancestry(parent.collection, rows[row]?.parentRow ?? 0) : []), { collection, row }];
}

/** Where a row is within its outermost row. */
export function rowPath(collection: Collection, row: number): ValuePath {
  return ancestry(collection, row).flatMap(({ collection: { parent, rows }, row }) =>
    parent ? [...parent.column.path, rows[row]?.step ?? 0] : [],
  );
}

/**
 * Spreads objects over columns such as `spec.image`, level by level, and rows like `[1, "a"]` over a column for each
 * index. Maps stay whole, and so do objects that are met after `MAX_COLUMNS`.
 */
function flatten(rows: RecordColumn): RecordColumn[] {
  if (rows.values.length > 1 && rows.values.every(isTuple)) return openColumn(rows, isTuple).inner;
  const closed = new Set<RecordColumn>();
  let columns = [rows];
  while (closed.size < columns.length && columns.length < MAX_COLUMNS) {
    columns = columns.flatMap((column) => {
      const objects = closed.has(column) ? [] : column.values.filter(isFields).filter(({ keys }) => keys.length > 0);
      const opens = objects.length > 0 && !areMaps(objects, column === rows && rows.values.length > 1);
      const { rest, inner } = opens ? openColumn(column, isFields) : { rest: [column], inner: [] };
      for (const done of rest) closed.add(done);
      return [...rest, ...inner];
    });
  }
  return columns;
}

/**
 * Whether the keys of these objects are data, as in `{"react": {...}, "vue": {...}}`, and not names of fields.
 * `areRows` says that the objects are a collection's own rows, which are seldom maps.
 */
function areMaps(objects: readonly RecordFields[], areRows: boolean): boolean {
  const samples = new Map<string, Value | undefined>();
  let [entries, widest] = [0, 0];
  for (const { keys, values } of objects) {
    entries += keys.length;
    widest = Math.max(widest, keys.length);
    for (let at = 0; at < keys.length; at++) if (!samples.has(keys[at] ?? "")) samples.set(keys[at] ?? "", values[at]);
    if (samples.size > MAX_FIELDS * 5) return true;
  }
  // Every value is an object, and those objects share their keys.
  const inner = [...samples.values()].filter((value) => value !== undefined && isFields(value));
  const innerKeys = inner.flatMap(({ keys }) => keys);
  if (inner.length >= 3 && inner.length === samples.size && innerKeys.length >= new Set(innerKeys).size * 2)
    return true;
  if (areRows) return false;
  // Each object has only a few of all the keys.
  if (objects.length > 1)
    return samples.size > 10 && entries < (samples.size * objects.length) / 4 && samples.size > widest;
  // One object with very many keys, whose values are all of one type.
  return widest > MAX_FIELDS && new Set([...samples.values()].map((value) => jsonType(value ?? ""))).size === 1;
}

const holdsContainers = (value: Value) => childValues(value).some((member) => typeof member !== "string");
const isLong = (value: Value) => typeof value !== "string" && minifiedLength(value, MAX_INLINE) > MAX_INLINE;
const isTuple = (value: Value) =>
  Array.isArray(value) && value.length > 0 && value.length <= MAX_FIELDS && !holdsContainers(value);

/** The values at one path, in the rows that have it. */
export interface RecordColumn {
  readonly path: ValuePath;
  /** The index of each value's row, in rising order. */
  readonly rows: number[];
  readonly values: Value[];
}

/** One column that holds each row whole, ready to be opened. */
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
    childValues(value).forEach((member, position) => {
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

/** A row's value in a column, by binary search. A column that every row has needs no search. */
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
