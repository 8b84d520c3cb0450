import {
  dotted,
  isFields,
  isString,
  membersOf,
  type PathStep,
  RecordFields,
  type Value,
  type ValuePath,
} from "../../records/value";
import { LineParser } from "./line-parser";
import { MAX_DEPTH } from "./parser";
import { INDENT, KEY_COLUMN, NDJSON_MARK, SAME_AS } from "./syntax";

/** The key column of a map has no path. */
interface Field {
  readonly name: string;
  readonly path?: ValuePath;
}
type Default = Field & { readonly value?: Value; readonly twin?: string };

const TABLE = /\d+ (?:rows|entries)(?: \([^)]*\))?$/y;
const DEFAULTS = /defaults \(fields [\d,-]+\): /y;

/** Reads what `layOut` wrote. */
export class Decoder {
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

  #block(level: number): Value {
    const indent = INDENT.repeat(level);
    let block: Value | undefined;
    do {
      const line = this.#next();
      const step = line.skip(indent) && level < MAX_DEPTH ? line.step() : undefined;
      if (step === undefined || !line.skip(":")) return line.fail("`name: value`");
      const value = line.skip(" ") ? (this.#table(line) ?? line.cell()) : this.#block(level + 1);
      if (value === undefined || !line.done) return line.fail("one value");
      block = add(block, step, value) ?? line.fail("the next key or index");
    } while (this.#lines[this.#read]?.startsWith(indent));
    return block;
  }

  #table(title: LineParser): Value | undefined {
    const size = title.match(TABLE);
    if (size === undefined) return undefined;
    let line = this.#next();
    const positions = line.match(DEFAULTS);
    const defaults = positions ? listOf(line, readDefault) : [];
    if (positions) line = this.#next();
    const header = listOf(line, readField);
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

function listOf<Item>(line: LineParser, read: (line: LineParser) => Item): Item[] {
  const items = [read(line)];
  while (line.skip("|")) items.push(read(line));
  return line.done ? items : line.fail("`|` between fields");
}

function readField(line: LineParser): Field {
  if (line.skip(KEY_COLUMN)) return { name: KEY_COLUMN };
  const path = line.path();
  return path.length > MAX_DEPTH ? line.fail("a shorter name") : { name: dotted(path), path };
}

function readDefault(line: LineParser): Default {
  const field = readField(line);
  if (!line.skip("=")) line.fail("`name=value`");
  return line.skip(SAME_AS) ? { ...field, twin: readField(line).name } : { ...field, value: line.cell() };
}

/** Puts the defaults back among the header's fields, at positions such as `1-3,7`. */
function inOrder(header: readonly Field[], defaults: readonly Field[], positions: string): Field[] | undefined {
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

function readRow(line: LineParser, header: readonly Field[], defaults: readonly Default[]) {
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

function assemble(line: LineParser, fields: readonly Field[], cells: Map<string, Value | undefined>): Value {
  let row: Value | undefined;
  for (const { name, path } of fields) {
    const value = cells.get(name);
    if (path && value !== undefined) row = put(row, path, value) ?? line.fail(`no value for ${name}`);
  }
  return row ?? line.fail("a value");
}

/** Fields come in document order, so a path goes on into the last member or starts a new one. */
function put(container: Value | undefined, [step, ...deeper]: ValuePath, value: Value): Value | undefined {
  if (step === undefined) return container === undefined ? value : undefined;
  const members = container === undefined ? [] : membersOf(container);
  const lastStep = container !== undefined && isFields(container) ? container.keys.at(-1) : members.length - 1;
  if (step === lastStep) return put(members.at(-1), deeper, value) && container;
  const member = put(undefined, deeper, value);
  return member && add(container, step, member);
}

/** Returns the container, new if there was none, or `undefined` when the step does not suit it. */
function add(container: Value | undefined, step: PathStep, value: Value): Value | undefined {
  const target = container ?? (typeof step === "number" ? [] : new RecordFields([], []));
  if (isFields(target) && typeof step === "string") target.keys.push(step);
  else if (!Array.isArray(target) || step !== target.length) return undefined;
  membersOf(target).push(value);
  return target;
}
