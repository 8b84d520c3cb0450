import type { SqlCursor } from "./statements";

export interface SqlTable {
  name: string;
  /** Where it was created. */
  file: string;
  line: number;
  columns: SqlColumn[];
  primaryKey: string[];
  foreignKeys: ForeignKey[];
}

export interface SqlColumn {
  name: string;
  type: string;
  isNotNull: boolean;
}

export interface ForeignKey {
  /** Its own name, or the one that PostgreSQL would give it. */
  name: string;
  columns: string[];
  table: string;
  /** Empty if it means that table's primary key. */
  references: string[];
  onDelete?: string;
}

const END_OF_TYPE =
  /^(?:NOT|NULL|PRIMARY|REFERENCES|FOREIGN|DEFAULT|UNIQUE|CHECK|CONSTRAINT|COLLATE|GENERATED|AS|AUTO_?INCREMENT|IDENTITY|COMMENT|USING|AFTER|FIRST|ON|SET)$/;

export const isSame = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();
export const columnOf = (table: SqlTable, name: string) => table.columns.find((column) => isSame(column.name, name));

/** Adds one item of a CREATE TABLE, or what follows an ADD. */
export function define(table: SqlTable, item: SqlCursor): void {
  const name =
    item.take("CONSTRAINT") && !/^(?:FOREIGN|PRIMARY)$/i.test(item.next?.text ?? "") ? item.name() : undefined;
  const key = item.take("PRIMARY KEY", "FOREIGN KEY");
  if (key) {
    item.until(/^$/);
    const columns = namesIn(item);
    if (key === "PRIMARY KEY") table.primaryKey = columns;
    else if (item.seek("REFERENCES")) refer(table, columns, item, name);
  } else if (name === undefined && !isOtherConstraint(item)) defineColumn(table, item);
}

export function defineColumn(table: SqlTable, item: SqlCursor): void {
  const column = { name: item.name(), type: typeIn(item), isNotNull: false };
  const earlier = columnOf(table, column.name);
  table.columns[earlier ? table.columns.indexOf(earlier) : table.columns.length] = column;
  let constraint: string | undefined;
  while (item.next) {
    const phrase = item.seek("NOT NULL", "PRIMARY KEY", "REFERENCES", "CONSTRAINT");
    if (phrase === "NOT NULL") column.isNotNull = true;
    if (phrase === "PRIMARY KEY") table.primaryKey = [column.name];
    if (phrase === "REFERENCES") refer(table, [column.name], item, constraint);
    constraint = phrase === "CONSTRAINT" ? item.name() : undefined;
  }
}

export const typeIn = (item: SqlCursor) => item.until(END_OF_TYPE).replace(/ CHARACTER$/i, "");

/** `KEY by_date (day)` is an index, but `key varchar(20)` is a column. */
function isOtherConstraint(item: SqlCursor): boolean {
  if (item.take("UNIQUE", "CHECK", "EXCLUDE USING", "FULLTEXT", "SPATIAL", "PERIOD FOR")) return true;
  const rest = item.items()[0];
  if (!rest?.take("KEY", "INDEX")) return false;
  if (!rest.next?.inner) rest.name();
  if (rest.take("USING")) return true;
  return /^\(\s*[^\d\s']/.test(rest.next?.text ?? "") && !/^\(max\)$/i.test(rest.next?.text ?? "");
}

function refer(table: SqlTable, columns: string[], item: SqlCursor, given?: string): void {
  const name = given ?? `${table.name.replace(/.*\./, "")}_${columns.join("_")}_fkey`;
  const key: ForeignKey = { name, columns, table: item.name(), references: namesIn(item) };
  while (item.take("MATCH FULL", "MATCH SIMPLE") || item.next?.text.toUpperCase() === "ON") {
    const event = item.take("ON DELETE", "ON UPDATE", "ON");
    const action = item.take("CASCADE", "SET NULL", "SET DEFAULT", "RESTRICT", "NO ACTION");
    if (event === "ON DELETE" && action !== "NO ACTION") key.onDelete = action?.toLowerCase();
  }
  table.foreignKeys = [...table.foreignKeys.filter((each) => !isSame(each.name, name)), key];
}

const namesIn = (item: SqlCursor) => item.group().map((each) => each.name());
