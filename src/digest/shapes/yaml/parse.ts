// Reads YAML into values that keep their spelling. It is no full parser, since it must read masked and cut-off text.

import { RecordFields, type Value } from "../../records/value";
import type { Line } from "../../stream";

/** `name: `, `"a name": ` or `http://x: `. Only a colon before a space ends a key. */
const KEY = /^("(?:[^"\\]|\\.)*"|'[^']*'|[^\s"'[{#|>?](?:[^:#]|:(?! |$)|(?<! )#)*):(?: +|$)/;
const ITEM = /^-(?: +|$)/;
/** The anchors and tags before a value: `&base`, `!!str`. */
const PROPERTIES = /^(?:[&!]\S*(?: +|$))+/;
const MAX_DEPTH = 60;

export const isDocumentMarker = (text: string) => /^(?:---|\.\.\.)(?: +#.*| *)$/.test(text);
export const isBlankOrComment = (text: string) => /^ *(?:#|$)/.test(text);
const countIndent = (text: string) => text.search(/[^ ]|$/);

/**
 * Reads YAML's block structure by its indentation, and stops at the first line that does not fit. Nothing is resolved:
 * `1.10`, `no` and `*base` all keep their spelling.
 */
export class YamlReader {
  /** How many containers lie inside others. A flat run of `name: text` lines is more often a log. */
  nested = 0;
  /** What is left of the current line once its `- ` is read, as if the dash were indentation. */
  #rest: string | undefined;

  constructor(
    private readonly lines: readonly Line[],
    /** The index of the first line that is not read yet. */
    public at: number,
  ) {}

  /** The map or list at the next line with content, if that is indented by at least `least`. */
  container(least: number, depth = 0): Value | undefined {
    const text = this.#peek();
    const indent = countIndent(text ?? "");
    if (text === undefined || indent < least || depth > MAX_DEPTH) return undefined;
    const isList = ITEM.test(text.slice(indent));
    if (!isList && !KEY.test(text.slice(indent))) return undefined;
    if (depth > 0) this.nested++;
    return isList ? this.#list(indent, depth) : this.#map(indent, depth);
  }

  #list(indent: number, depth: number): Value[] {
    const items: Value[] = [];
    for (let item = this.#opening(ITEM, indent); item; item = this.#opening(ITEM, indent)) {
      const rest = item.input.slice(item[0].length);
      this.#rest = " ".repeat(indent + item[0].length) + rest;
      const inline = isBlankOrComment(rest) ? undefined : this.container(indent + 1, depth + 1);
      items.push(inline ?? this.#value(rest, indent, depth));
    }
    return items;
  }

  #map(indent: number, depth: number): RecordFields {
    const fields = new Map<string, Value>();
    for (let key = this.#opening(KEY, indent); key && !ITEM.test(key.input); key = this.#opening(KEY, indent)) {
      const name = unquoted(key[1] ?? "");
      if (fields.has(name)) break;
      fields.set(name, this.#value(key.input.slice(key[0].length), indent, depth, true));
    }
    return new RecordFields([...fields.keys()], [...fields.values()]);
  }

  /**
   * Reads the value that starts with `rest` on the current line: a container below it, a block of text after `|` or
   * `>`, or a scalar that may go on over more lines.
   */
  #value(rest: string, indent: number, depth: number, isKeyed = false): Value {
    this.#rest = undefined;
    this.at++;
    const start = rest.replace(PROPERTIES, "");
    // => A list under a key may stand level with that key.
    const least = () => (isKeyed && this.#opening(ITEM, indent) ? indent : indent + 1);
    const inner = isBlankOrComment(start) ? this.container(least(), depth + 1) : undefined;
    if (inner) return inner;
    const isBlock = /^[|>][-+\d]*(?: +#.*| *)$/.test(start);
    const isPlain = !isBlock && !/^["'[{]/.test(start);
    const more: string[] = [];
    for (let line = this.lines[this.at]; line; line = this.lines[++this.at]) {
      const text = line.text.trim();
      const closes = !isPlain && !isBlock && /^[\]}]$/.test(text);
      if (text !== "" && !closes && countIndent(line.text) <= indent) break;
      if (isPlain && KEY.test(text)) break;
      if (text !== "" && (isBlock || !isBlankOrComment(text))) more.push(isBlock ? line.text : text);
    }
    const margin = countIndent(more[0] ?? "");
    if (isBlock) return `"${more.map((text) => text.slice(Math.min(margin, countIndent(text)))).join("\\n")}"`;
    return inlineValue([isPlain ? (rest.split(/(?:^| )#/, 1)[0] ?? "") : rest, ...more].join(" ").trim());
  }

  /** Matches the next line with content, if it is indented by exactly `indent`. */
  #opening(pattern: RegExp, indent: number): RegExpExecArray | null {
    const text = this.#peek();
    return text !== undefined && countIndent(text) === indent ? pattern.exec(text.slice(indent)) : null;
  }

  /** The next line with content, or `undefined` at the end of the document. */
  #peek(): string | undefined {
    if (this.#rest !== undefined) return this.#rest;
    while (isBlankOrComment(this.lines[this.at]?.text ?? "end")) this.at++;
    const text = this.lines[this.at]?.text;
    return text === undefined || isDocumentMarker(text) ? undefined : text;
  }
}

const LITERAL = /^(?:null|true|false|-?\d+(?:\.\d+)?)$/;
/** In `{a: [b c, 'd']}`: a quoted string, a mark of punctuation, or a plain scalar. */
const TOKEN =
  /"(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[[\]{},:]|[^\s[\]{},:](?:[^\s[\]{},:]|:(?=[^\s[\]{},])| +(?=[^\s[\]{},:#]))*/g;
const PUNCTUATION = /^[[\]{},:]$/;
const MAX_FLOW_DEPTH = 20;

const unquoted = (text: string) => text.replace(/^(?:"((?:[^"\\]|\\.)*)"|'((?:[^']|'')*)')(?: +#.*)?$/, "$1$2");

const readScalar = (text: string) => (LITERAL.test(text) ? text : `"${unquoted(text)}"`);

/** Reads a scalar, `[a, b]` or `{a: 1}`. Other brackets, such as a template's `{{ user }}`, stay text. */
function inlineValue(text: string): Value {
  if (text === "") return "null";
  if (!/^[[{]/.test(text)) return readScalar(text);
  const tokens = [...(text.match(TOKEN) ?? [])].reverse();
  const value = readFlow(tokens, 0);
  return value !== undefined && (tokens.at(-1) ?? "#").startsWith("#") ? value : readScalar(text);
}

/** Reads one value from `tokens`, which are reversed so that `pop` takes the next. */
function readFlow(tokens: string[], depth: number): Value | undefined {
  const token = tokens.pop();
  if (token === undefined || depth > MAX_FLOW_DEPTH) return undefined;
  if (token !== "[" && token !== "{") return PUNCTUATION.test(token) ? undefined : readScalar(token);
  const closer = token === "[" ? "]" : "}";
  const [keys, values]: [string[], Value[]] = [[], []];
  while (tokens.at(-1) !== closer) {
    if (token === "{") {
      const key = tokens.pop() ?? ",";
      if (PUNCTUATION.test(key) || tokens.pop() !== ":") return undefined;
      keys.push(unquoted(key));
    }
    const value = readFlow(tokens, depth + 1);
    if (value === undefined || (tokens.at(-1) !== closer && tokens.pop() !== ",")) return undefined;
    values.push(value);
  }
  tokens.pop();
  return token === "[" ? values : new RecordFields(keys, values);
}
