import { clipMiddle } from "../../text/clip";
import { redact } from "../../text/redact";
import { ancestry, type Collection, pathOf } from "./collection";
import { cellAt, type RecordColumn } from "./column";
import type { RecordFinding } from "./findings";
import { isMessage, isPlace, isStatus, nameColumn } from "./roles";
import { sizeOf, spell } from "./spell";
import { dotted, jqPath, lengthOf, membersOf, minified, type Value, type ValuePath } from "./value";

const MAX_NAME = 160;
const MAX_INLINE = 60;
const SHORT_ROW = 240;

export const pathText = (path: ValuePath, notation = dotted) => clipMiddle(redact(notation(path)), MAX_NAME);

/** Words the rows of one collection. */
export class RowWriter {
  readonly #name: RecordColumn | undefined;
  readonly #constants: ReadonlySet<RecordColumn>;
  /** What a reader wants of any row, in that order. */
  readonly #telling: RecordColumn[];

  constructor(
    readonly collection: Collection,
    readonly focus?: string,
  ) {
    const { columns } = collection;
    this.#name = nameColumn(collection);
    this.#constants = new Set(columns.filter((column) => isConstant(column, collection)));
    this.#telling = [
      ...(this.#name ? [this.#name] : []),
      ...[isMessage, isPlace, isStatus].flatMap((is) => columns.filter(is)),
    ];
  }

  /** The row's cells as `name=value`. Past `width`, those that say least are counted instead. */
  cells({ row, causes }: RecordFinding, width: number): string {
    const { columns } = this.collection;
    const present = columns.filter((column) => cellAt(column, row) !== undefined);
    const word = (column: RecordColumn) => {
      if (column === this.#name) return this.#cell(column, row, MAX_NAME);
      const speaks = causes.slice(0, 2).includes(column) || isMessage(column);
      return this.#cell(column, row, speaks ? width : Math.min(width / 4, MAX_NAME));
    };
    const plainFirst = present.toSorted((a, b) => clutter(a, cellAt(a, row)) - clutter(b, cellAt(b, row)));
    const kept = new Map<RecordColumn, string>();
    let used = 0;
    for (const column of new Set([
      ...causes.slice(0, 1),
      ...this.#telling.slice(0, 2),
      ...causes,
      ...this.#telling,
      ...plainFirst,
    ])) {
      if (!present.includes(column) || this.#constants.has(column) || (used > width && kept.size >= 3)) continue;
      kept.set(column, word(column));
      used += (kept.get(column)?.length ?? 0) + 1;
    }
    // The heading has the constants, but a short row reads better whole.
    const constants = present.filter((column) => this.#constants.has(column));
    const whole = kept.size === 0 || used + constants.map(word).join(" ").length <= SHORT_ROW;
    const left = present.length - constants.length - kept.size;
    const lacking = causes.filter((column) => !present.includes(column)).map(({ path }) => pathText(path));
    return (
      [
        ...present.flatMap((column) => kept.get(column) ?? (whole && constants.includes(column) ? word(column) : [])),
        ...(left > 0 ? [`+${left} more`] : []),
        ...(lacking.length > 0 ? [`(no ${lacking.slice(0, 5).join(", ")})`] : []),
      ].join(" ") || spell(this.collection.rows[row]?.value ?? "", width)
    );
  }

  /** The row's path, and the names of the rows that hold it. */
  address(row: number): string {
    const path = pathOf(this.collection, row);
    const holders = this.#holders(row);
    return path.length === 0
      ? ""
      : `${pathText(path, jqPath)}${holders.length > 0 ? ` in ${holders.join(" > ")}` : ""}: `;
  }

  /** The least that tells this row from others of its kind. */
  shortName(row: number): string | undefined {
    const { rows, columns } = this.collection;
    const step = rows[row]?.step;
    const place = columns.find(isPlace);
    const own = typeof step === "string" ? spell(`"${step}"`, MAX_NAME) : nameAt(this.#name, row);
    const name = [...this.#holders(row).slice(-1), ...(own ? [own] : [])].join(" > ");
    const line = nameAt(place, row);
    return name ? `${name}${line ? ` ${place?.path.at(-1)}=${line}` : ""}` : undefined;
  }

  #holders(row: number): string[] {
    const holders = ancestry(this.collection, row)
      .slice(0, -1)
      .filter(({ collection }) => collection.parent || collection.rows.length > 1);
    return holders.flatMap(({ collection, row }) => nameAt(nameColumn(collection), row) ?? []);
  }

  #cell(column: RecordColumn, row: number, width: number): string {
    const value = cellAt(column, row) ?? "";
    const text =
      this.collection.nested.has(column) && !isSmall(value) ? sizeOf(value) : spell(value, width, this.focus);
    return column.path.length === 0 ? text : `${pathText(column.path)}=${text}`;
  }
}

export function isConstant(column: RecordColumn, { rows, nested }: Collection): boolean {
  if (rows.length === 1 || column.rows.length < rows.length || nested.has(column)) return false;
  const first = minified(column.values[0] ?? "");
  return column.values.every((value) => minified(value) === first);
}

function nameAt(column: RecordColumn | undefined, row: number): string | undefined {
  const value = column && cellAt(column, row);
  return value && spell(value, MAX_NAME);
}

const isSmall = (value: Value) => typeof value === "string" || lengthOf(value, MAX_INLINE) <= MAX_INLINE;

/** Short values under short names say the most for their size, and empty ones the least. */
function clutter({ path }: RecordColumn, value: Value = ""): number {
  if (value === "null" || value === '""' || (typeof value !== "string" && membersOf(value).length === 0))
    return Number.MAX_SAFE_INTEGER;
  return path.join().length + (typeof value === "string" ? value.length : 40);
}
