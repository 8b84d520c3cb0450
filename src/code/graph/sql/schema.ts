// Builds a schema by applying the CREATE, ALTER, RENAME and DROP statements of SQL files, in any common dialect.
//
// Conditions, as in a DO block, are taken to be true. Views, `sp_rename` and the columns of `CREATE TABLE … AS` are not
// read.

import { SqlCursor, splitSqlStatements } from "./statements";

const CREATIONS = ["TABLE", "UNLOGGED TABLE", "OR REPLACE TABLE"].map((words) => `CREATE ${words}`);

/** The tables that SQL files add up to, when they are applied in order. */
export class SqlSchema {
  readonly #tables = new Map<string, SqlTable>();
  /** Where a table was changed that no file had created. */
  readonly unknown: { table: string; file: string; line: number }[] = [];

  get tables(): SqlTable[] {
    return [...this.#tables.values()];
  }

  /** Applies a file's statements. Those that do not change a table are passed over. */
  apply(file: string, text: string): void {
    let [line, counted] = [1, 0];
    for (const tokens of splitSqlStatements(text)) {
      if (/^(?:GRANT|REVOKE)$/i.test(tokens[0]?.text ?? "")) continue;
      // A condition or a BEGIN may come first, and a missing semicolon may join two statements.
      const statement = new SqlCursor(tokens);
      while (statement.next) {
        const verb = statement.seek(...CREATIONS, "ALTER TABLE", "DROP TABLE", "RENAME TABLE", "ALTER TYPE");
        for (; counted < (statement.next?.start ?? 0); counted++) if (text[counted] === "\n") line++;
        if (verb === "ALTER TABLE") this.#alter(statement, file, line);
        else if (verb === "ALTER TYPE")
          this.#renameType(statement.name(), statement.take("RENAME TO") && statement.name());
        else if (verb === "DROP TABLE") this.#drop(statement);
        else if (verb === "RENAME TABLE")
          for (const pair of statement.items()) this.#rename(pair.name(), pair.take("TO") ? pair.name() : "");
        else if (verb) this.#create(statement, file, line);
      }
    }
  }

  #find(name: string): SqlTable | undefined {
    return this.#tables.get(name.toLowerCase());
  }

  #keysTo(name: string) {
    return this.tables.flatMap((table) => table.foreignKeys).filter((key) => isSameSqlName(key.table, name));
  }

  #create(statement: SqlCursor, file: string, line: number): void {
    const isOptional = statement.take("IF NOT EXISTS");
    const table: SqlTable = { name: statement.name(), file, line, columns: [], primaryKey: [], foreignKeys: [] };
    if (!table.name || !statement.next || (isOptional && this.#find(table.name))) return;
    const inherit = (from: SqlCursor) => table.columns.push(...structuredClone(this.#find(from.name())?.columns ?? []));
    if (statement.take("LIKE", "PARTITION OF")) inherit(statement);
    for (const item of statement.group()) {
      if (item.take("LIKE")) inherit(item);
      else defineItem(table, item);
    }
    if (statement.take("INHERITS")) statement.group().forEach(inherit);
    this.#tables.set(table.name.toLowerCase(), table);
  }

  /**
   * Drops tables. Without CASCADE, the keys to them stay, since SQLite changes a table by dropping it and renaming a
   * copy.
   */
  #drop(statement: SqlCursor): void {
    statement.take("IF EXISTS");
    const names = statement.items().map((item) => item.name());
    for (const name of names) this.#tables.delete(name.toLowerCase());
    if (!statement.items().at(-1)?.seek("CASCADE")) return;
    for (const table of this.tables)
      table.foreignKeys = table.foreignKeys.filter((key) => !names.some((name) => isSameSqlName(name, key.table)));
  }

  #rename(from: string, to: string): void {
    const table = this.#find(from);
    if (!table || !to) return;
    table.name = to.includes(".") ? to : from.replace(/[^.]*$/, () => to);
    for (const key of this.#keysTo(from)) key.table = table.name;
    this.#tables.delete(from.toLowerCase());
    this.#tables.set(table.name.toLowerCase(), table);
  }

  #renameType(from: string, to: string | undefined): void {
    for (const column of to ? this.tables.flatMap((table) => table.columns) : [])
      column.type = column.type.replace(/^"?([^"[]+)"?/, (whole, name) =>
        to && isSameSqlName(name, from) ? to : whole,
      );
  }

  #renameColumn(table: SqlTable, from: string, to: string): void {
    const renamed = (names: string[]) => names.map((name) => (isSameSqlName(name, from) ? to : name));
    const column = findColumn(table, from);
    if (column) column.name = to;
    table.primaryKey = renamed(table.primaryKey);
    for (const key of table.foreignKeys) key.columns = renamed(key.columns);
    for (const key of this.#keysTo(table.name)) key.references = renamed(key.references);
  }

  #alter(statement: SqlCursor, file: string, line: number): void {
    const isOptional = statement.take("IF EXISTS");
    statement.take("ONLY");
    const name = statement.name();
    const table = this.#find(name);
    statement.take("WITH CHECK", "WITH NOCHECK");
    if (table) for (const action of statement.items()) this.#act(table, action);
    // Dumps also give views and sequences an owner this way.
    else if (!isOptional && !statement.take("OWNER TO")) this.unknown.push({ table: name, file, line });
  }

  #act(table: SqlTable, action: SqlCursor): void {
    const verb = action.take("ADD", "DROP", "RENAME", "ALTER", "MODIFY", "CHANGE");
    const object = verb === "ADD" ? action.take("COLUMN") : action.take(...OBJECTS);
    const isOptional = action.take("IF NOT EXISTS", "IF EXISTS");
    if (verb === "ADD") {
      if (isOptional && findColumn(table, action.items()[0]?.name() ?? "")) return;
      const define = object ? defineColumn : defineItem;
      for (const item of action.next?.inner ? action.group() : [action]) define(table, item);
    } else if (verb === "DROP") dropFrom(table, object ?? "COLUMN", action.name());
    else if (verb === "RENAME" && (object === "TO" || object === "AS")) this.#rename(table.name, action.name());
    else if (verb === "RENAME") {
      const [from, to] = [action.name(), action.take("TO") && action.name()];
      if (!to) this.#rename(table.name, from);
      else if ((object ?? "COLUMN") === "COLUMN") this.#renameColumn(table, from, to);
      else {
        const key = table.foreignKeys.find((each) => isSameSqlName(each.name, from));
        if (key) key.name = to;
      }
    } else if (verb === "ALTER") alterColumn(table, action);
    else if (verb) {
      if (verb === "CHANGE") this.#renameColumn(table, action.name(), action.items()[0]?.name() ?? "");
      defineColumn(table, action);
    }
  }
}

const OBJECTS = ["COLUMN", "CONSTRAINT", "FOREIGN KEY", "PRIMARY KEY", "INDEX", "KEY", "CHECK", "TO", "AS"];

function dropFrom(table: SqlTable, object: string, name: string): void {
  if (object === "COLUMN") {
    const holdsIt = (names: string[]) => names.some((each) => isSameSqlName(each, name));
    table.columns = table.columns.filter((column) => !isSameSqlName(column.name, name));
    table.foreignKeys = table.foreignKeys.filter((key) => !holdsIt(key.columns));
    if (holdsIt(table.primaryKey)) table.primaryKey = [];
  } else if (object === "PRIMARY KEY" || (object === "CONSTRAINT" && /(?:^|_)pk(?:ey)?(?:_|$)/i.test(name))) {
    table.primaryKey = [];
  } else if (object === "CONSTRAINT" || object === "FOREIGN KEY") {
    // MySQL numbers the keys that have no name.
    const numbered = table.foreignKeys[Number(/_ibfk_(\d+)$/.exec(name)?.[1]) - 1];
    const dropped = table.foreignKeys.find((key) => isSameSqlName(key.name, name)) ?? numbered;
    table.foreignKeys = table.foreignKeys.filter((key) => key !== dropped);
  }
}

function alterColumn(table: SqlTable, action: SqlCursor): void {
  const column = findColumn(table, action.name());
  const change = action.take("TYPE", "SET DATA TYPE", "SET NOT NULL", "DROP NOT NULL");
  if (column && change?.endsWith("TYPE")) column.type = readType(action);
  else if (column && change) column.isNotNull = change === "SET NOT NULL";
}

export interface SqlTable {
  name: string;
  /** Where it was created. */
  file: string;
  line: number;
  columns: SqlColumn[];
  primaryKey: string[];
  foreignKeys: ForeignKey[];
}

interface SqlColumn {
  name: string;
  type: string;
  isNotNull: boolean;
}

interface ForeignKey {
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

export const isSameSqlName = (a: string, b: string) => a.toLowerCase() === b.toLowerCase();
const findColumn = (table: SqlTable, name: string) => table.columns.find((column) => isSameSqlName(column.name, name));

/** Adds one item of a CREATE TABLE, or what follows an ADD. */
function defineItem(table: SqlTable, item: SqlCursor): void {
  const name =
    item.take("CONSTRAINT") && !/^(?:FOREIGN|PRIMARY)$/i.test(item.next?.text ?? "") ? item.name() : undefined;
  const key = item.take("PRIMARY KEY", "FOREIGN KEY");
  if (key) {
    item.until(/^$/);
    const columns = readNames(item);
    if (key === "PRIMARY KEY") table.primaryKey = columns;
    else if (item.seek("REFERENCES")) addForeignKey(table, columns, item, name);
  } else if (name === undefined && !isOtherConstraint(item)) defineColumn(table, item);
}

function defineColumn(table: SqlTable, item: SqlCursor): void {
  const column = { name: item.name(), type: readType(item), isNotNull: false };
  const earlier = findColumn(table, column.name);
  table.columns[earlier ? table.columns.indexOf(earlier) : table.columns.length] = column;
  let constraint: string | undefined;
  while (item.next) {
    const phrase = item.seek("NOT NULL", "PRIMARY KEY", "REFERENCES", "CONSTRAINT");
    if (phrase === "NOT NULL") column.isNotNull = true;
    if (phrase === "PRIMARY KEY") table.primaryKey = [column.name];
    if (phrase === "REFERENCES") addForeignKey(table, [column.name], item, constraint);
    constraint = phrase === "CONSTRAINT" ? item.name() : undefined;
  }
}

const readType = (item: SqlCursor) => item.until(END_OF_TYPE).replace(/ CHARACTER$/i, "");

/**
 * Whether an item is an index or a check, and so no column. `KEY by_date (day)` is one, but `key varchar(20)` is not.
 */
function isOtherConstraint(item: SqlCursor): boolean {
  if (item.take("UNIQUE", "CHECK", "EXCLUDE USING", "FULLTEXT", "SPATIAL", "PERIOD FOR")) return true;
  const rest = item.items()[0];
  if (!rest?.take("KEY", "INDEX")) return false;
  if (!rest.next?.inner) rest.name();
  if (rest.take("USING")) return true;
  return /^\(\s*[^\d\s']/.test(rest.next?.text ?? "") && !/^\(max\)$/i.test(rest.next?.text ?? "");
}

/** Adds the key that follows REFERENCES, in place of any other of its name. */
function addForeignKey(table: SqlTable, columns: string[], item: SqlCursor, given?: string): void {
  const name = given ?? `${table.name.replace(/.*\./, "")}_${columns.join("_")}_fkey`;
  const key: ForeignKey = { name, columns, table: item.name(), references: readNames(item) };
  while (item.take("MATCH FULL", "MATCH SIMPLE") || item.next?.text.toUpperCase() === "ON") {
    const event = item.take("ON DELETE", "ON UPDATE", "ON");
    const action = item.take("CASCADE", "SET NULL", "SET DEFAULT", "RESTRICT", "NO ACTION");
    if (event === "ON DELETE" && action !== "NO ACTION") key.onDelete = action?.toLowerCase();
  }
  table.foreignKeys = [...table.foreignKeys.filter((each) => !isSameSqlName(each.name, name)), key];
}

const readNames = (item: SqlCursor) => item.group().map((each) => each.name());
