// Edits JSON text in the file's own style, and keeps its comments. jsonc-parser's own `modify` reformats the
// neighbouring lines and drops comments, so only its tree is used.

import { createScanner, type Node, parseTree } from "jsonc-parser";
import { type KeyPath, withValue } from "./key-paths";

const nodeEnd = (node: Node) => node.offset + node.length;
const splice = (text: string, from: number, to: number, put = "") => text.slice(0, from) + put + text.slice(to);
const indentAt = (text: string, offset: number) => /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1))?.[0];

/** Puts a value at the path, or removes what is there, in the file's own style. */
export function editJson(text: string, path: KeyPath, value: unknown, eol: string): string {
  const root = parseTree(text);
  // The file's own indentation is that of its first indented key.
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  const spell = (inner: unknown, indent?: string) =>
    indent === undefined ? JSON.stringify(inner) : JSON.stringify(inner, null, unit).replaceAll("\n", eol + indent);
  if (!root) return `${text}${/[^\n]$/.test(text) ? eol : ""}${spell(withValue({}, path, value), "")}${eol}`;

  const { node, rest } = descend(root, path);
  const [key, ...deeper] = rest;
  // The whole path exists, so its value is removed or replaced.
  if (key === undefined) {
    if (value === undefined) return remove(text, node.parent?.type === "property" ? node.parent : node);
    return splice(text, node.offset, nodeEnd(node), spell(value, indentAt(text, node.offset)));
  }
  // Otherwise a new member goes last in the deepest object or list that exists: on its line if it has only one.
  const member = (indent?: string) =>
    (typeof key === "string" ? `${JSON.stringify(key)}: ` : "") + spell(withValue(undefined, deeper, value), indent);
  const last = node.children?.at(-1);
  const inside = text.slice(node.offset, nodeEnd(node) - 1);
  const isOneLine = !inside.includes("\n");
  if (last && isOneLine) return splice(text, nodeEnd(last), nodeEnd(last), `, ${member()}`);

  const outer = indentAt(text, node.offset) ?? "";
  const indent = (last && indentAt(text, last.offset)) || outer + unit;
  const filled = node.offset + inside.trimEnd().length;
  // The new line goes after any spaces that end the last one, which may belong to a line comment.
  const end = filled + (/^[ \t]*(?=\r?\n)/.exec(text.slice(filled))?.[0].length ?? 0);
  const hasTrailingComma = last && commaAfter(text, last) !== undefined;
  const line = eol + indent + member(indent) + (hasTrailingComma ? "," : "") + (isOneLine ? eol + outer : "");
  const added = splice(text, end, end, line);
  return last && !hasTrailingComma ? splice(added, nodeEnd(last), nodeEnd(last), ",") : added;
}

/** Where a path stands, or as much of it as exists, for an error message. */
export function offsetInJson(text: string, path: KeyPath): number {
  const root = parseTree(text);
  return root ? descend(root, path).node.offset : 0;
}

/** Goes as far along the path as exists. Of two equal keys the last counts, as it does for the hosts. */
function descend(node: Node, path: KeyPath): { node: Node; rest: KeyPath } {
  const [key, ...rest] = path;
  const members = node.children ?? [];
  const named = () => members.filter((member) => member.children?.[0]?.value === key).at(-1)?.children?.[1];
  const next = key === undefined ? undefined : typeof key === "number" ? members[key] : named();
  return next ? descend(next, rest) : { node, rest: path };
}

/**
 * Removes a member with one comma: its own, or else the one before it. An object or list that is left blank is closed
 * up.
 */
function remove(text: string, member: Node): string {
  const siblings = member.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(member) - 1];
  const ownComma = commaAfter(text, member);
  const comma = ownComma ?? (previous && commaAfter(text, previous));
  const after = ownComma === nodeEnd(member) ? text.slice(ownComma + 1) : text.slice(nodeEnd(member));
  const head = text.slice(0, member.offset);
  // The line break before it must stay if it ends a comment, and more follows on this line.
  const gap = /^[ \t]*\r?\n/.test(after) ? /(\r?\n)?[ \t]*$/ : /(?<=\S)[ \t]*$/;
  const lineStart = Math.max(0, head.lastIndexOf("\n") - 1);
  const start = lineStart + head.slice(lineStart).replace(gap, "").length;

  const withoutLater = comma !== undefined && comma >= start ? splice(text, comma, comma + 1) : text;
  const without = splice(withoutLater, start, nodeEnd(member));
  if (comma !== undefined && comma < start) return splice(without, comma, comma + 1);
  const open = (member.parent?.offset ?? 0) + 1;
  const blank = /^\s*(?=[\]}])/.exec(without.slice(open))?.[0] ?? "";
  return splice(without, open, open + blank.length);
}

/** The offset of the comma that follows a node, past any comments. */
function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(nodeEnd(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}
