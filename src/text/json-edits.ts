// Changes JSON as text, and takes it apart as text, so that whatever is not changed keeps its exact spelling.
// Parsing it and printing it again would round big integers, and lose its spacing and escapes. The JSON must be valid.

import { groupBy } from "./lists";

/** The keys and indexes that lead to a value, such as `["messages", 3, "content"]`. */
export type JsonEditPath = readonly (string | number)[];

/** One change to a JSON text. */
export type JsonEdit = { readonly at: JsonEditPath } & (
  | { readonly set: unknown }
  | { readonly append: unknown }
  /** Puts items into a list, before the item at that index, which may itself be removed. */
  | { readonly insert: readonly unknown[] }
  | { readonly remove: true }
);

/** An object's values by their keys, each as JSON text. */
type RawMembers = Readonly<Record<string, string | undefined>>;

/**
 * Applies edits, and leaves every other byte as it was. Indexes are those of the original. A missing key is added, with
 * any objects on the way to it. Throws if a path does not fit.
 * @example applyJsonEdits('{"n": 1.0}', [{ at: ["a", "b"], set: 2 }]) // '{"n": 1.0,"a":{"b":2}}'
 */
export function applyJsonEdits(json: string, edits: readonly JsonEdit[]): string {
  if (edits.length === 0) return json;
  const start = skipSpace(json, 0);
  const { text, end } = editValue(json, start, edits, 0);
  return json.slice(0, start) + text + json.slice(end);
}

/** The text of each item of an array. Any other value has none. */
export function splitJsonArray(json = ""): string[] {
  return splitContainer(json, "[").map(([, text]) => text);
}

/** The text of each value of an object, by its key. Any other value has none. */
export function splitJsonObject(json = ""): RawMembers {
  return Object.fromEntries(splitContainer(json, "{"));
}

export function joinJsonArray(items: readonly string[]): string {
  return `[${items.join(",")}]`;
}

/** A member that is `undefined` is left out. */
export function joinJsonObject(members: RawMembers): string {
  const pairs = Object.entries(members).flatMap(([key, value]) => (value ? `${JSON.stringify(key)}:${value}` : []));
  return `{${pairs.join(",")}}`;
}

function splitContainer(json: string, bracket: "[" | "{"): [key: string | number, text: string][] {
  const start = skipSpace(json, 0);
  const members: [string | number, string][] = [];
  if (json[start] !== bracket) return members;
  walkMembers(json, start, ({ key, valueStart }) => {
    const end = endOfValue(json, valueStart);
    members.push([key, json.slice(valueStart, end)]);
    return end;
  });
  return members;
}

/** The new text of a value, and where the old one ended. */
interface EditedValue {
  readonly text: string;
  readonly end: number;
}

/** Applies the edits that are at or below the value at `start`. `depth` is how many steps of their paths led there. */
function editValue(json: string, start: number, edits: readonly JsonEdit[], depth: number): EditedValue {
  // To set the whole value discards the edits before it, and the later ones apply to the new value.
  const lastSet = edits.findLast((edit) => "set" in edit && edit.at.length === depth);
  if (lastSet && "set" in lastSet) {
    const later = edits.slice(edits.lastIndexOf(lastSet) + 1);
    const text = JSON.stringify(lastSet.set);
    return { text: later.length > 0 ? editValue(text, 0, later, depth).text : text, end: endOfValue(json, start) };
  }
  const [first] = edits;
  if (first && (json[start] === "{" || json[start] === "[")) return editContainer(json, start, edits, depth);
  const end = endOfValue(json, start);
  const text = json.slice(start, end);
  if (!first) return { text, end };
  if (text !== "null") throw noPlaceFor(first);
  // A null becomes the list or the object that the edit needs.
  const empty = first.at.length === depth ? "[]" : "{}";
  return { text: editContainer(empty, 0, edits, depth).text, end };
}

function editContainer(json: string, start: number, edits: readonly JsonEdit[], depth: number): EditedValue {
  const isList = json[start] === "[";
  // An append to this list has no key.
  const editsByKey = groupBy(edits, (edit): string | number | undefined => edit.at[depth]);
  const unmatched = new Map(editsByKey);
  const endsHere = (edit: JsonEdit) => edit.at.length === depth + 1;
  const members: string[] = [];

  const tail = walkMembers(json, start, ({ key, from, valueStart }) => {
    const own: JsonEdit[] = [];
    unmatched.delete(key);
    for (const edit of editsByKey.get(key) ?? []) {
      if (isList && "insert" in edit && endsHere(edit))
        members.push(...edit.insert.map((item) => JSON.stringify(item)));
      else own.push(edit);
    }
    if (own.some((edit) => "remove" in edit && endsHere(edit))) return endOfValue(json, valueStart);
    const { text, end } = editValue(json, valueStart, own, depth + 1);
    members.push(json.slice(from, valueStart) + text + json.slice(end, skipSpace(json, end)));
    return end;
  });

  for (const [key, own] of unmatched) {
    if (!isList && typeof key === "string") {
      const additions = own.filter((edit) => !("remove" in edit));
      if (additions.length === 0) continue;
      members.push(`${JSON.stringify(key)}:${editValue("null", 0, additions, depth + 1).text}`);
      continue;
    }
    for (const edit of own) {
      if (!isList || key !== undefined || !("append" in edit)) throw noPlaceFor(edit);
      members.push(JSON.stringify(edit.append));
    }
  }
  const end = skipSpace(json, tail) + 1;
  return { text: json[start] + members.join(",") + json.slice(tail, end), end };
}

interface MemberSpan {
  /** Its key in an object, or its index in a list. */
  readonly key: string | number;
  /** Just after the comma or bracket before it. */
  readonly from: number;
  readonly valueStart: number;
}

/**
 * Visits each member of the list or object at `start`. The visitor returns where the member's value ends, so that a
 * value that it descends into is scanned only once. Returns where the text after the last member begins.
 */
function walkMembers(json: string, start: number, visit: (member: MemberSpan) => number): number {
  const isList = json[start] === "[";
  const closer = isList ? "]" : "}";
  let from = start + 1;
  if (json[skipSpace(json, from)] === closer) return from;
  for (let index = 0; ; index++) {
    let valueStart = skipSpace(json, from);
    let key: string | number = index;
    if (!isList) {
      const keyEnd = endOfString(json, valueStart);
      key = json.slice(valueStart + 1, keyEnd - 1);
      if (key.includes("\\")) key = JSON.parse(`"${key}"`);
      const colon = skipSpace(json, keyEnd);
      valueStart = skipSpace(json, colon + 1);
    }
    const next = skipSpace(json, visit({ key, from, valueStart }));
    if (json[next] === closer) return next;
    if (json[next] !== ",") throw notJson(next);
    from = next + 1;
  }
}

const SCALAR = /[\w.+-]+/y;
const QUOTE_OR_BRACKET = /["[\]{}]/g;

export function skipSpace(json: string, from: number): number {
  let at = from;
  while (json.charCodeAt(at) <= 32) at++;
  return at;
}

/** Where the value at `start` ends. It builds nothing, which makes it several times quicker than a parser. */
export function endOfValue(json: string, start: number): number {
  if (json[start] === '"') return endOfString(json, start);
  if (json[start] !== "{" && json[start] !== "[") return endOfMatch(SCALAR, json, start);
  let at = start + 1;
  for (let depth = 1; depth > 0; ) {
    at = endOfMatch(QUOTE_OR_BRACKET, json, at);
    const mark = json[at - 1];
    if (mark === '"') at = endOfString(json, at - 1);
    else depth += mark === "{" || mark === "[" ? 1 : -1;
  }
  return at;
}

function endOfString(json: string, start: number): number {
  for (let quote = json.indexOf('"', start + 1); quote >= 0; quote = json.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (json[quote - backslashes - 1] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  throw notJson(start);
}

function endOfMatch(pattern: RegExp, json: string, from: number): number {
  pattern.lastIndex = from;
  if (!pattern.test(json)) throw notJson(from);
  return pattern.lastIndex;
}

const noPlaceFor = ({ at }: JsonEdit) => new Error(`the JSON has no place for a change at ${JSON.stringify(at)}`);
const notJson = (at: number) => new Error(`the text is not JSON from character ${at}`);
