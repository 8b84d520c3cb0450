// Writes the lossless format: JSON values as tables, `name: value` lines or plain JSON, whichever is shortest.

import { sumBy } from "../../../text/lists";
import { estimateTokens } from "../../../text/tokens";
import { countValues, openColumn, type RecordColumn, wholeRows } from "../../records/collection";
import {
  childValues,
  dottedPath,
  isFields,
  isString,
  minified,
  type PathStep,
  type RecordFields,
  stepAt,
  type Value,
} from "../../records/value";

/** The first line, when there are several documents. */
export const NDJSON_MARK = "# NDJSON";
/** The column that holds the keys of a map. */
export const KEY_COLUMN = "(key)";
/** Starts a default that repeats another column: `updated=same as created`. */
export const SAME_AS = "same as ";
export const INDENT = "  ";

/** A string that needs its quotes: it is empty, reads as another type or as syntax, or has a bar or an escape. */
const READS_AS_MORE =
  /^(?:$|["[{\s]|same as |\d+ (?:rows|entries)\b|(?:true|false|null|NaN|-?Infinity|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)$)|[|\\]|\s$/;

/** A value as JSON, except that a string loses its quotes where it cannot be taken for anything else. */
function cellText(value: Value): string {
  if (!isString(value)) return minified(value);
  const inner = value.slice(1, -1);
  return READS_AS_MORE.test(inner) ? value : inner;
}

/** Text that follows a name on its line, or that starts on the next. */
interface Layout {
  readonly text: string;
  readonly isBlock?: true;
}

/** Deeper values stay JSON: indentation would cost more than it saves, and each level is laid out three ways. */
const MAX_LEVELS = 12;

/** Every value of the documents. `mark` heads them if there are several. */
export function encodeDocuments(documents: Value[], mark = NDJSON_MARK): string {
  const [only] = documents;
  if (only === undefined || documents.length > 1) return `${mark}\n${shortestLayout(documents, 0).text}`;
  return typeof only === "string" ? only : shortestLayout(only, 0).text;
}

/** Lays a value out in each way that suits it, and takes the one with the fewest tokens. */
function shortestLayout(value: Value, level: number): Layout {
  const inline = { text: cellText(value) };
  const members = childValues(value);
  if (members.length === 0 || level >= MAX_LEVELS) return inline;
  if (!isFields(value) && members.every((member) => typeof member === "string")) return inline;
  const table = tableLines(value)?.join("\n");
  // A table that halves the text wins without the cost of trying the rest.
  if (table !== undefined && table.length < inline.text.length / 2) return { text: table };
  const lines = members.map((member, index) => {
    const { text, isBlock } = shortestLayout(member, level + 1);
    return `${INDENT.repeat(level)}${dottedPath([stepAt(value, index)])}:${isBlock ? "\n" : " "}${text}`;
  });
  const layouts: Layout[] = [{ text: lines.join("\n"), isBlock: true }, inline, ...(table ? [{ text: table }] : [])];
  const costs = layouts.map(({ text }) => estimateTokens(text));
  return layouts[costs.indexOf(Math.min(...costs))] ?? inline;
}

interface Field {
  readonly name: string;
  /** One for each row, and blank where the row lacks the field. */
  readonly cells: readonly string[];
}

/** What a field holds unless a row says otherwise. */
interface Default {
  readonly text: string;
  /** The default's text in a row. It varies for a default that repeats another column. */
  at(row: number): string | undefined;
}

const MAX_FIELDS = 400;
const MAX_CELLS = 4_000_000;
const MAX_PATH = 10;
/** A list of up to this many objects gets columns of its own, such as `ports[0].name`. */
const MAX_SPREAD_ITEMS = 8;
/** What a blank cell counts as, in characters. It is cheap to send, but a reader loses count in a run of them. */
const BLANK_COST = 6;

/**
 * Lays out an array or a map of objects as its size, its defaults, a header and rows. A field that is mostly the same
 * becomes a default, and the rows that differ end in `name=value`.
 */
export function tableLines(container: Value): string[] | undefined {
  const rows = childValues(container);
  if (rows.length < 2 || rows.filter(isFields).length < rows.length / 2) return undefined;
  const columns = flatten(wholeRows(rows));
  if (columns.length > MAX_FIELDS || columns.length * rows.length > MAX_CELLS) return undefined;
  const fields = columns.map((column) => toField(column, rows.length));
  if (isFields(container))
    fields.unshift({ name: KEY_COLUMN, cells: container.keys.map((key) => cellText(`"${key}"`)) });

  const header: Field[] = [];
  const defaults: (Field & Default & { position: number })[] = [];
  fields.forEach((field, index) => {
    // The header needs at least one field, or there would be no rows.
    const needed = header.length === 0 && (field.name === KEY_COLUMN || index === fields.length - 1);
    const usual = needed ? undefined : cheapestDefault(field, header);
    if (usual) defaults.push({ ...field, ...usual, position: index + 1 });
    else header.push(field);
  });

  const overrides = rows.map((_, row) =>
    defaults.filter(({ cells, at }) => cells[row] !== at(row)).map(({ name, cells }) => `${name}=${cells[row]}`),
  );
  const notes = [
    ...(fields.some(({ cells }) => cells.includes("")) ? ["blank means absent"] : []),
    ...(overrides.some((list) => list.length > 0) ? ["name=value overrides a default"] : []),
  ];
  const settings = defaults.map(({ name, text }) => `${name}=${text}`).join("|");
  return [
    `${rows.length} ${isFields(container) ? "entries" : "rows"}${notes.length > 0 ? ` (${notes.join("; ")})` : ""}`,
    ...(settings ? [`defaults (fields ${asRanges(defaults.map(({ position }) => position))}): ${settings}`] : []),
    header.map(({ name }) => name).join("|"),
    // A row that would be an empty line gets a bar, which no editor or shell trims.
    ...overrides.map((list, row) => [...header.map(({ cells }) => cells[row]), ...list].join("|") || "|"),
  ];
}

/**
 * Spreads nested containers over columns such as `spec.image`. A container stays whole in its cell when columns would
 * lose the order of its keys, or when few rows share those keys.
 */
function flatten(column: RecordColumn): RecordColumn[] {
  const containers = column.values.filter(isSpreadable);
  if (containers.length === 0 || column.path.length >= MAX_PATH) return [column];
  const order = keyOrder(containers.filter(isFields));
  const place = (step: PathStep | undefined) =>
    typeof step === "number" ? step : (order?.get(step ?? "") ?? Number.NaN);
  const inOrder = ({ keys }: RecordFields) =>
    keys.every((key, at) => place(key) > (at === 0 ? -1 : place(keys[at - 1])));
  const { rest, inner } = openColumn(column, (value) => isSpreadable(value) && (!isFields(value) || inOrder(value)));
  const cells = sumBy(inner, ({ rows }) => rows.length);
  if (cells < inner.length * (column.path.length === 0 ? 1 : 2)) return [column];
  return [...rest, ...inner.sort((a, b) => place(a.path.at(-1)) - place(b.path.at(-1))).flatMap(flatten)];
}

function isSpreadable(value: Value): boolean {
  const members = childValues(value);
  return members.length > 0 && (isFields(value) || (members.length <= MAX_SPREAD_ITEMS && members.every(isFields)));
}

/**
 * One order of keys that agrees with as many objects as it can, or `undefined` when the keys are too many. It is a
 * topological sort, in which each key follows those that stand right before it in some object.
 */
function keyOrder(objects: readonly RecordFields[]): Map<string, number> | undefined {
  const earlier = new Map<string, Set<string>>();
  for (const keys of new Set(objects.map((object) => object.keys))) {
    keys.forEach((key, at) => {
      earlier.set(key, (earlier.get(key) ?? new Set<string>()).add(keys[at - 1] ?? key));
    });
  }
  if (earlier.size > MAX_FIELDS) return undefined;
  const order = new Map<string, number>();
  const visit = (key: string) => {
    const before = earlier.get(key);
    if (before === undefined) return;
    earlier.delete(key);
    before.forEach(visit);
    order.set(key, order.size);
  };
  [...earlier.keys()].forEach(visit);
  return order;
}

function toField({ path, rows, values }: RecordColumn, count: number): Field {
  const cells = new Array<string>(count).fill("");
  values.forEach((value, index) => {
    cells[rows[index] ?? 0] = cellText(value);
  });
  return { name: dottedPath(path), cells };
}

/**
 * A default for a field: its commonest value, or an earlier column. `undefined` if naming the exceptions would be
 * longer than a column of its own.
 */
function cheapestDefault({ name, cells }: Field, header: readonly Field[]): Default | undefined {
  const common = countValues(cells)[0]?.[0] ?? "";
  const probe = cells.findIndex((cell) => cell !== "");
  const twins = header.filter((other) => other.cells[probe] === cells[probe]).slice(-4);
  const candidates: Default[] = [
    { text: common, at: () => common },
    ...twins.map((twin) => ({ text: SAME_AS + twin.name, at: (row: number) => twin.cells[row] })),
  ];
  let best: Default | undefined;
  let least = sumBy(cells, (cell) => (cell.length || BLANK_COST) + 1);
  for (const candidate of candidates) {
    const exception = (cell: string, row: number) => (cell === candidate.at(row) ? 0 : name.length + cell.length + 4);
    const cost = cells.reduce((sum, cell, row) => sum + exception(cell, row), candidate.text.length + 8);
    if (cost >= least) continue;
    best = candidate;
    least = cost;
  }
  return best;
}

/** Rising numbers as `1-3,7`. */
function asRanges(numbers: readonly number[]): string {
  const spell = (number: number, at: number) => {
    if (numbers[at - 1] !== number - 1) return `,${number}`;
    return numbers[at + 1] === number + 1 ? "" : `-${number}`;
  };
  return numbers.map(spell).join("").slice(1);
}
