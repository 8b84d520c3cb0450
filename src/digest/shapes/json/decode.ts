// Reads the lossless format back into JSON values, and says on which line a damaged text goes wrong.

import { PithError } from "../../../text/errors";
import {
  childValues,
  dottedPath,
  isFields,
  isString,
  type PathStep,
  RecordFields,
  type Value,
  type ValuePath,
} from "../../records/value";
import { INDENT, KEY_COLUMN, NDJSON_MARK, SAME_AS } from "./encode";
import { JsonParser, MAX_JSON_DEPTH } from "./parser";

/** A field of a table. The key column of a map has no path. */
interface HeaderField {
  readonly name: string;
  readonly path?: ValuePath;
}
/** A field with a fixed `value`, or one that repeats the column named `twin`. */
type HeaderDefault = HeaderField & { readonly value?: Value; readonly twin?: string };

/** A table's first line: `3 rows`, or `3 entries (blank means absent)` for a map. */
const TABLE = /\d+ (?:rows|entries)(?: \([^)]*\))?$/y;
const DEFAULTS = /defaults \(fields [\d,-]+\): /y;

/** Reads what `encodeDocuments` wrote. */
export class LosslessDecoder {
  readonly #lines: string[];
  #read = 0;

  constructor(text: string) {
    this.#lines = text.replace(/\r?\n$/, "").split(/\r?\n/);
  }

  documents(): Value[] {
    const isStream = this.#lines[0] === NDJSON_MARK;
    if (isStream) this.#read++;
    const probe = new LineParser(this.#lines[this.#read] ?? "", 0);
    const root = probe.step() !== undefined && probe.skip(":") ? this.#block(0) : this.#root();
    if (this.#read < this.#lines.length) this.#next().fail("been the end");
    if (!isStream) return [root];
    return Array.isArray(root) ? root : new LineParser("", 2).fail("rows");
  }

  #next(): LineParser {
    const text = this.#lines[this.#read++];
    const line = new LineParser(text ?? "", this.#read);
    return text === undefined ? line.fail("more text") : line;
  }

  #root(): Value {
    const line = this.#next();
    const value = this.#table(line) ?? line.value();
    return value !== undefined && line.done ? value : line.fail("a name, a table or JSON");
  }

  /** Reads the `name: value` lines of one level of indentation. */
  #block(level: number): Value {
    const indent = INDENT.repeat(level);
    let block: Value | undefined;
    do {
      const line = this.#next();
      const step = line.skip(indent) && level < MAX_JSON_DEPTH ? line.step() : undefined;
      if (step === undefined || !line.skip(":")) return line.fail("`name: value`");
      const value = line.skip(" ") ? (this.#table(line) ?? line.cell()) : this.#block(level + 1);
      if (value === undefined || !line.done) return line.fail("one value");
      block = add(block, step, value) ?? line.fail("the next key or index");
    } while (this.#lines[this.#read]?.startsWith(indent));
    return block;
  }

  /** Reads a table, if `title` goes on with a table's size. */
  #table(title: LineParser): Value | undefined {
    const size = title.match(TABLE);
    if (size === undefined) return undefined;
    let line = this.#next();
    const positions = line.match(DEFAULTS);
    const defaults = positions ? readList(line, readDefault) : [];
    if (positions) line = this.#next();
    const header = readList(line, readField);
    const fields = inOrder(header, defaults, positions ?? "") ?? line.fail("one position above it for each default");
    const table = size.includes("entries") ? new RecordFields([], []) : [];
    for (let index = 0; index < Number.parseInt(size, 10); index++) {
      const row = this.#next();
      const cells = readRow(row, header, defaults);
      const key = cells.get(KEY_COLUMN);
      const step = key !== undefined && isString(key) ? key.slice(1, -1) : index;
      if (!add(table, step, assemble(row, fields, cells))) row.fail("a key");
    }
    return table;
  }
}

function readList<Item>(line: LineParser, read: (line: LineParser) => Item): Item[] {
  const items = [read(line)];
  while (line.skip("|")) items.push(read(line));
  return line.done ? items : line.fail("`|` between fields");
}

function readField(line: LineParser): HeaderField {
  if (line.skip(KEY_COLUMN)) return { name: KEY_COLUMN };
  const path = line.path();
  return path.length > MAX_JSON_DEPTH ? line.fail("a shorter name") : { name: dottedPath(path), path };
}

function readDefault(line: LineParser): HeaderDefault {
  const field = readField(line);
  if (!line.skip("=")) line.fail("`name=value`");
  return line.skip(SAME_AS) ? { ...field, twin: readField(line).name } : { ...field, value: line.cell() };
}

/** Puts the defaults back among the header's fields, at positions such as `1-3,7`. */
function inOrder(
  header: readonly HeaderField[],
  defaults: readonly HeaderField[],
  positions: string,
): HeaderField[] | undefined {
  const fields = [...header];
  let placed = 0;
  for (const [, first, last = first] of positions.matchAll(/(\d+)(?:-(\d+))?/g)) {
    for (let position = Number(first); position <= Number(last); position++) {
      const field = defaults[placed++];
      if (field === undefined || position < 1 || position > fields.length + 1) return undefined;
      fields.splice(position - 1, 0, field);
    }
  }
  return placed === defaults.length ? fields : undefined;
}

/** The cells of a row by their field's name: first the header's, then the defaults, then the row's overrides. */
function readRow(line: LineParser, header: readonly HeaderField[], defaults: readonly HeaderDefault[]) {
  const cells = new Map<string, Value | undefined>();
  header.forEach(({ name }, index) => {
    if (index > 0 && !line.skip("|")) line.fail(`${header.length} cells`);
    cells.set(name, line.cell());
  });
  for (const { name, value, twin } of defaults) {
    if (twin !== undefined && !cells.has(twin)) line.fail(`a column named ${twin}`);
    cells.set(name, twin === undefined ? value : cells.get(twin));
  }
  while (line.skip("|") && !line.done) {
    const { name } = readField(line);
    if (!cells.has(name) || !line.skip("=")) line.fail(`${header.length} cells, then only overrides`);
    cells.set(name, line.cell());
  }
  return line.done ? cells : line.fail("`|` between cells");
}

/** Builds a row's value from its cells. */
function assemble(line: LineParser, fields: readonly HeaderField[], cells: Map<string, Value | undefined>): Value {
  let row: Value | undefined;
  for (const { name, path } of fields) {
    const value = cells.get(name);
    if (path && value !== undefined) row = put(row, path, value) ?? line.fail(`no value for ${name}`);
  }
  return row ?? line.fail("a value");
}

/**
 * Puts a value at a path, and returns the container, or `undefined` if the path does not suit it. Fields come in the
 * document's order, so a path either goes on into the last member or starts a new one.
 */
function put(container: Value | undefined, [step, ...deeper]: ValuePath, value: Value): Value | undefined {
  if (step === undefined) return container === undefined ? value : undefined;
  const members = container === undefined ? [] : childValues(container);
  const lastStep = container !== undefined && isFields(container) ? container.keys.at(-1) : members.length - 1;
  if (step === lastStep) return put(members.at(-1), deeper, value) && container;
  const member = put(undefined, deeper, value);
  return member && add(container, step, member);
}

/** Appends a member. Returns the container, new if there was none, or `undefined` if the step does not suit it. */
function add(container: Value | undefined, step: PathStep, value: Value): Value | undefined {
  const target = container ?? (typeof step === "number" ? [] : new RecordFields([], []));
  if (isFields(target) && typeof step === "string") target.keys.push(step);
  else if (!Array.isArray(target) || step !== target.length) return undefined;
  childValues(target).push(value);
  return target;
}

const BARE_KEY = /[\w$@][\w$@/-]*/y;
const INDEX = /\[\d+\]/y;
const BARE_CELL = /[^|]*/y;

/** Reads the names and cells of one line of the lossless format. */
class LineParser extends JsonParser {
  constructor(
    text: string,
    readonly line: number,
  ) {
    super(text);
  }

  get done(): boolean {
    return this.at >= this.text.length;
  }

  fail(expected: string): never {
    throw new PithError(
      "usage",
      `not pith's lossless format: line ${this.line} should have ${expected}; pass the text exactly as it was printed`,
    );
  }

  skip(mark: string): boolean {
    const found = this.text.startsWith(mark, this.at);
    if (found) this.at += mark.length;
    return found;
  }

  /** One step of a path: `name`, `"any name"` or `[3]`. */
  step(): PathStep | undefined {
    const index = this.match(INDEX);
    if (index) return Number(index.slice(1, -1));
    return this.text[this.at] === '"' ? (this.value() as string | undefined)?.slice(1, -1) : this.match(BARE_KEY);
  }

  path(): PathStep[] {
    const path: PathStep[] = [];
    if (this.skip(".")) return path;
    do path.push(this.step() ?? this.fail("a field's name"));
    while (this.skip(".") || this.text[this.at] === "[");
    return path;
  }

  /** Reads up to the next bar. A bare word is a string unless it reads as JSON, and a blank cell is `undefined`. */
  cell(): Value | undefined {
    if (/["[{]/.test(this.text[this.at] ?? "")) return this.value() ?? this.fail("a whole JSON value");
    const bare = this.match(BARE_CELL);
    if (!bare) return undefined;
    if (new JsonParser(bare).value() === bare) return bare;
    return new JsonParser(`"${bare}"`).value() === `"${bare}"` ? `"${bare}"` : this.fail("quotes around a string");
  }
}
