import { RecordFields, type Value } from "../../records/value";
import type { Line } from "../../stream";
import { inlineValue, unquoted } from "./flow";

const KEY = /^("(?:[^"\\]|\\.)*"|'[^']*'|[^\s"'[{#|>?](?:[^:#]|:(?! |$)|(?<! )#)*):(?: +|$)/;
const ITEM = /^-(?: +|$)/;
const PROPERTIES = /^(?:[&!]\S*(?: +|$))+/;
const MAX_DEPTH = 60;

export const isMarker = (text: string) => /^(?:---|\.\.\.)(?: +#.*| *)$/.test(text);
export const isBlank = (text: string) => /^ *(?:#|$)/.test(text);
const indentOf = (text: string) => text.search(/[^ ]|$/);

/**
 * Reads YAML's block structure by its indentation, and stops at the first line that does not fit. Nothing is
 * resolved: scalars and aliases keep their spelling, so masked and cut-off text reads as well.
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
    const indent = indentOf(text ?? "");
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
      const inline = isBlank(rest) ? undefined : this.container(indent + 1, depth + 1);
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

  /** The value that starts with `rest` on the current line. A list may stand level with its key. */
  #value(rest: string, indent: number, depth: number, isKeyed = false): Value {
    this.#rest = undefined;
    this.at++;
    const start = rest.replace(PROPERTIES, "");
    const least = () => (isKeyed && this.#opening(ITEM, indent) ? indent : indent + 1);
    const inner = isBlank(start) ? this.container(least(), depth + 1) : undefined;
    if (inner) return inner;
    const isBlock = /^[|>][-+\d]*(?: +#.*| *)$/.test(start);
    const isPlain = !isBlock && !/^["'[{]/.test(start);
    const more: string[] = [];
    for (let line = this.lines[this.at]; line; line = this.lines[++this.at]) {
      const text = line.text.trim();
      const closes = !isPlain && !isBlock && /^[\]}]$/.test(text);
      if (text !== "" && !closes && indentOf(line.text) <= indent) break;
      if (isPlain && KEY.test(text)) break;
      if (text !== "" && (isBlock || !isBlank(text))) more.push(isBlock ? line.text : text);
    }
    const margin = indentOf(more[0] ?? "");
    if (isBlock) return `"${more.map((text) => text.slice(Math.min(margin, indentOf(text)))).join("\\n")}"`;
    return inlineValue([isPlain ? (rest.split(/(?:^| )#/, 1)[0] ?? "") : rest, ...more].join(" ").trim());
  }

  #opening(pattern: RegExp, indent: number): RegExpExecArray | null {
    const text = this.#peek();
    return text !== undefined && indentOf(text) === indent ? pattern.exec(text.slice(indent)) : null;
  }

  #peek(): string | undefined {
    if (this.#rest !== undefined) return this.#rest;
    while (isBlank(this.lines[this.at]?.text ?? "end")) this.at++;
    const text = this.lines[this.at]?.text;
    return text === undefined || isMarker(text) ? undefined : text;
  }
}
