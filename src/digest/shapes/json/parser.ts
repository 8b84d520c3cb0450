// A JSON parser that keeps every number, escape and key as it was spelled, which `JSON.parse` does not.

import { RecordFields, type Value } from "../../records/value";

export const MAX_JSON_DEPTH = 200;

const LITERAL = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?|true|false|null/y;
const ESCAPE = /\\(?:["\\/bfnrt]|u[\da-fA-F]{4})/y;
const NOT_FINITE = /NaN|-?Infinity/y;
/** A comment that is never closed takes the rest of the text, so that the rest is not searched again for each `/*`. */
const COMMENT = /\/\/[^\n]*|\/\*.*?(?:\*\/|$)/sy;
const SLASH = 47;
const QUOTE = 34;
const BACKSLASH = 92;
const SPACE = 32;
const TAB = 9;
const LINE_FEED = 10;
const CARRIAGE_RETURN = 13;

/** Reads JSON and keeps every spelling. A read that fails returns `undefined`, and leaves `at` where it stopped. */
export class JsonParser {
  /** The offset of the next character. */
  at = 0;
  /** Where the last comment and the last trailing comma were passed over. */
  lastComment = -1;
  lastTrailingComma = -1;
  /** Rows mostly repeat their keys, and sharing the lists halves the memory of a tree. */
  readonly #keysByFirst = new Map<string | undefined, string[]>();

  constructor(
    readonly text: string,
    /** How many more values may be read. */
    public allowance = Number.POSITIVE_INFINITY,
    /** Also reads what Python and editors write: NaN, Infinity, comments and trailing commas. */
    private readonly isLenient = false,
  ) {}

  value(depth = 0): Value | undefined {
    if (--this.allowance < 0) return undefined;
    const first = this.peek();
    if (first === '"') return this.#string();
    if (first !== "{" && first !== "[") return this.match(LITERAL) ?? this.#leniently(NOT_FINITE);
    if (depth >= MAX_JSON_DEPTH) return undefined;
    this.at++;
    return first === "{" ? this.#fields(depth + 1) : this.#list(depth + 1);
  }

  /** Moves past white space, and returns the next character. */
  peek(): string | undefined {
    for (;;) {
      const code = this.text.charCodeAt(this.at);
      if (code === SPACE || code === LINE_FEED || code === CARRIAGE_RETURN || code === TAB) this.at++;
      else if (code === SLASH && this.#leniently(COMMENT)) this.lastComment = this.at;
      else return this.text[this.at];
    }
  }

  /** Reads what a sticky pattern matches here. */
  match(pattern: RegExp): string | undefined {
    const start = this.at;
    pattern.lastIndex = start;
    if (!pattern.test(this.text)) return undefined;
    this.at = pattern.lastIndex;
    return this.text.slice(start, this.at);
  }

  #leniently(pattern: RegExp): string | undefined {
    return this.isLenient ? this.match(pattern) : undefined;
  }

  /** Takes the comma after a member, and returns whether another member follows. */
  #goesOn(closer: string): boolean {
    if (!this.#take(",")) return false;
    if (!this.isLenient || this.peek() !== closer) return true;
    this.lastTrailingComma = this.at;
    return false;
  }

  #take(mark: string): boolean {
    const found = this.peek() === mark;
    if (found) this.at++;
    return found;
  }

  #string(): string | undefined {
    const start = this.at++;
    for (;;) {
      const code = this.text.charCodeAt(this.at);
      if (code === QUOTE) return this.text.slice(start, ++this.at);
      if (code >= SPACE && code !== BACKSLASH) this.at++;
      else if (!this.match(ESCAPE)) return undefined;
    }
  }

  #list(depth: number): Value[] | undefined {
    const values: Value[] = [];
    if (this.#take("]")) return values;
    do {
      const value = this.value(depth);
      if (value === undefined) return undefined;
      values.push(value);
    } while (this.#goesOn("]"));
    // A copy has none of the spare room that `push` leaves.
    return this.#take("]") ? values.slice() : undefined;
  }

  #fields(depth: number): RecordFields | undefined {
    const keys: string[] = [];
    const values: Value[] = [];
    if (this.#take("}")) return new RecordFields(keys, values);
    do {
      const key = this.peek() === '"' ? this.#string() : undefined;
      const value = key && this.#take(":") ? this.value(depth) : undefined;
      if (key === undefined || value === undefined) return undefined;
      keys.push(key.slice(1, -1));
      values.push(value);
    } while (this.#goesOn("}"));
    return this.#take("}") ? new RecordFields(this.#shared(keys), values.slice()) : undefined;
  }

  /** The list of keys that an earlier object had, if it is the same. */
  #shared(keys: string[]): string[] {
    const known = this.#keysByFirst.get(keys[0]);
    if (known?.length === keys.length && known.every((key, index) => key === keys[index])) return known;
    const copy = keys.slice();
    this.#keysByFirst.set(keys[0], copy);
    return copy;
  }
}
