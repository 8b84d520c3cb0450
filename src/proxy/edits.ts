import type { BodyEdit } from "./conversation";
import { endOfValue, skipSpace } from "./json-spans";

/**
 * Changes valid JSON in place, so that its spacing, numbers and escapes survive. Indexes are those of the original.
 * A missing key is added, with any objects on the way to it. Throws if a path does not fit the body.
 */
export function applyEdits(body: string, edits: readonly BodyEdit[]): string {
  if (edits.length === 0) return body;
  const start = skipSpace(body, 0);
  const { text, end } = editValue(body, start, edits, 0);
  return body.slice(0, start) + text + body.slice(end);
}

/** The new text of a value, and where the old one ended. */
type Edited = { readonly text: string; readonly end: number };

function editValue(json: string, start: number, edits: readonly BodyEdit[], depth: number): Edited {
  const lastSet = edits.findLast((edit) => "set" in edit && edit.at.length === depth);
  if (lastSet && "set" in lastSet) {
    const later = edits.slice(edits.lastIndexOf(lastSet) + 1);
    const text = JSON.stringify(lastSet.set);
    return { text: later.length > 0 ? editValue(text, 0, later, depth).text : text, end: endOfValue(json, start) };
  }
  const [first] = edits;
  if (first && (json[start] === "{" || json[start] === "[")) return editMembers(json, start, edits, depth);
  const end = endOfValue(json, start);
  const text = json.slice(start, end);
  if (!first) return { text, end };
  if (text !== "null") throw misfit(first);
  return { text: editMembers(first.at.length === depth ? "[]" : "{}", 0, edits, depth).text, end };
}

function editMembers(json: string, start: number, edits: readonly BodyEdit[], depth: number): Edited {
  const isList = json[start] === "[";
  const byKey = new Map<string | number | undefined, BodyEdit[]>();
  for (const edit of edits) byKey.get(edit.at[depth])?.push(edit) ?? byKey.set(edit.at[depth], [edit]);
  const found = new Set<string | number | undefined>();
  const isRemoved = (own: readonly BodyEdit[]) => own.some((edit) => "remove" in edit && edit.at.length === depth + 1);
  const isInsertion = (edit: BodyEdit): edit is Extract<BodyEdit, { insert: unknown }> =>
    "insert" in edit && edit.at.length === depth + 1;

  let members = "";
  const add = (member: string) => {
    members += members ? `,${member}` : member;
  };
  let from = start + 1;
  for (let index = 0, at = skipSpace(json, from); json[at] !== (isList ? "]" : "}"); index++) {
    if (index > 0) at = skipSpace(json, ++from);
    let key: string | number = index;
    if (!isList) {
      const keyEnd = endOfValue(json, at);
      key = json.slice(at + 1, keyEnd - 1);
      if (key.includes("\\")) key = JSON.parse(`"${key}"`);
      at = skipSpace(json, skipSpace(json, keyEnd) + 1);
    }
    let own = byKey.get(key);
    if (own) found.add(key);
    if (isList && own?.some(isInsertion)) {
      for (const edit of own.filter(isInsertion)) for (const item of edit.insert) add(JSON.stringify(item));
      own = own.every(isInsertion) ? undefined : own.filter((edit) => !isInsertion(edit));
    }
    const edited = own && !isRemoved(own) ? editValue(json, at, own, depth + 1) : undefined;
    const next = skipSpace(json, edited?.end ?? endOfValue(json, at));
    if (edited) add(json.slice(from, at) + edited.text + json.slice(edited.end, next));
    else if (!own) add(json.slice(from, next));
    from = at = next;
  }

  for (const [key, own] of byKey) {
    if (found.has(key)) continue;
    if (!isList && typeof key === "string") {
      const additions = own.filter((edit) => !("remove" in edit));
      if (additions.length > 0) add(`${JSON.stringify(key)}:${editValue("null", 0, additions, depth + 1).text}`);
      continue;
    }
    for (const edit of own) {
      if (!isList || key !== undefined || !("append" in edit)) throw misfit(edit);
      add(JSON.stringify(edit.append));
    }
  }
  const end = skipSpace(json, from) + 1;
  return { text: json[start] + members + json.slice(from, end), end };
}

const misfit = ({ at }: BodyEdit) => new Error(`the request has no place for a change at ${JSON.stringify(at)}`);
