// Finds where a definition, its signature and its body begin and end. A grammar's node seldom says so exactly: the doc
// comment and decorators lie outside it, and a comment that follows may lie inside.

import type { Node } from "web-tree-sitter";
import type { CodeSymbol } from "./symbol";

export type Extent = Pick<CodeSymbol, "span" | "signature" | "body">;

const ANNOTATION = /^(?:decorator|(?:marker_)?annotation|attribute_(?:item|list|group|declaration|specifier))$/;
/** The directives that bind to the next declaration, even across a blank line. */
const GO_DIRECTIVE = /^\/\/go:(?:embed|no[a-z]+|wasm[a-z]+|fix)\b/;
/**
 * The Ruby calls that describe the next method: Sorbet's `sig { ... }`, and Thor's `desc "name", "text"` and
 * `method_option`. A `desc` with one argument describes the class.
 */
const RUBY_PREFACE = /^(?:sig(?: \{| do\b)|desc[ (]["'][^"']*["'],|long_desc\b|method_options?\b)/;
/** The pragmas that bind to the next function. */
const FUNCTION_PRAGMA = /^#\s*pragma\s+(?:omp\s+declare\s+(?:simd|variant)|acc\s+routine)\b/;
/** Comments that speak of the whole file: a shebang, an encoding, a licence, or an order to a tool. */
const FILE_COMMENT =
  /^(?:#!|#cloud-config|\/[/*]!(?=\s)|\/\/\/ *<reference|\/\/ ?(?:go:build|\+build)|\/\* *eslint-(?:disable|env)\s|\W*(?:-\*-|(?:en)?coding[:=]|vim?:|frozen_string_literal:|typed:|SPDX-|Copyright\b|@(?:ts-nocheck|ts-check|flow|license|file|fileoverview|jsx\w*)\b|yaml-language-server:))/;

/**
 * Whether a node is a decorator or an attribute. So are Swift's `@objc`, Go's `//go:embed`, the calls and
 * pragmas above, and a C macro that was respelled as a comment.
 */
export function isAnnotation({ type, startIndex }: Node, text: string): boolean {
  if (type === "comment")
    return /^[A-Z]/.test(text.charAt(startIndex)) || GO_DIRECTIVE.test(text.slice(startIndex, startIndex + 20));
  // Kotlin's grammar takes `@Route(1)` for an expression.
  if (type === "attribute" || type === "prefix_expression") return text[startIndex] === "@";
  const beginsAs = (pattern: RegExp) => pattern.test(text.slice(startIndex, startIndex + 120));
  if (type === "preproc_call") return beginsAs(FUNCTION_PRAGMA);
  return type === "call" ? beginsAs(RUBY_PREFACE) : ANNOTATION.test(type);
}

/** Measures a definition. `parts` are the nodes that the query captured as its body, if any. */
export function measureExtent(
  definition: Node,
  parts: readonly Node[],
  text: string,
  wrappers: readonly string[],
): Extent {
  const whole = climbWrappers(definition, wrappers);
  const body = parts[0] ?? definition.childForFieldName("body");
  const last = parts.at(-1) ?? body;
  const end = findEnd(findHeredocAfter(whole, text) ?? (last && last.endIndex > whole.endIndex ? last : whole), text);
  const bodyEnd = Math.min(end, trimEnd(text, last?.endIndex ?? 0));
  const isDecorated = "@[#".includes(text.charAt(whole.startIndex));
  const start = (isDecorated ? firstToken(whole) : undefined) ?? whole.startIndex;
  const span = [findPreambleStart(whole, text), end] as const;
  if (!body || body.startIndex >= bodyEnd) return { span, signature: [start, end] };
  const opening = beginsLine(text, body.startIndex) ? firstComment(body) : body;
  return {
    span,
    signature: [start, Math.max(start, trimEnd(text, opening.startIndex))],
    body: [opening.startIndex, bodyEnd],
  };
}

/** Finds the body of `A = <<END`, which Ruby's grammar puts after the statement. */
function findHeredocAfter(node: Node, text: string): Node | undefined {
  if (!text.slice(Math.max(node.startIndex, node.endIndex - 200), node.endIndex).includes("<<")) return undefined;
  let body: Node | undefined;
  for (let next = node.nextSibling; next?.type === "heredoc_body"; next = next.nextSibling) body = next;
  return body;
}

function trimEnd(text: string, end: number): number {
  while (text.charCodeAt(end - 1) <= 32) end--;
  return end;
}

/**
 * Finds a node's end, without the comments that grammars let it take in after its closing brace or above the next node.
 */
function findEnd(node: Node, text: string, limit = node.endIndex): number {
  const end = Math.max(node.startIndex, trimEnd(text, limit));
  const tail = node.descendantForIndex(end - 1, end);
  if (!tail?.type.endsWith("comment") || tail.startIndex <= node.startIndex) return end;
  const isOutside =
    tail.startPosition.column <= node.startPosition.column || text[trimEnd(text, tail.startIndex) - 1] === "}";
  return isOutside ? findEnd(node, text, tail.startIndex) : end;
}

/** Finds the first of the comments right before a node. A body without braces begins there. */
function firstComment(node: Node): Node {
  const before = node.previousSibling;
  return before?.type.endsWith("comment") ? firstComment(before) : node;
}

/**
 * Climbs to a node that only wraps this definition, as `export` does. One that holds several belongs to none of them.
 */
function climbWrappers(node: Node, wrappers: readonly string[]): Node {
  const parent = wrappers.length > 0 ? node.parent : null;
  if (!parent || !wrappers.includes(parent.type)) return node;
  return hasTwin(node, parent) ? node : climbWrappers(parent, wrappers);
}

/**
 * Whether the parent has another child of the same type. It stops at the first, as a declaration may hold thousands.
 */
function hasTwin(node: Node, parent: Node): boolean {
  const count = parent.namedChildCount;
  for (let index = 0; count > 1 && index < count; index++) {
    const each = parent.namedChild(index);
    if (each?.typeId === node.typeId && each.id !== node.id) return true;
  }
  return false;
}

/** The offset of the first token that is no decorator or comment. */
function firstToken(node: Node): number | undefined {
  if (node.type.endsWith("comment") || ANNOTATION.test(node.type)) return undefined;
  if (node.childCount === 0) return node.startIndex;
  for (const child of node.children) {
    const start = firstToken(child);
    if (start !== undefined) return start;
  }
  return undefined;
}

/**
 * Takes in the annotations above, with any comments among them, and the comments just above those.
 * A comment that ends another line of code, or speaks of the whole file, stays outside.
 */
function findPreambleStart(node: Node, text: string): number {
  let [start, isAttached] = [node.startIndex, true];
  for (let above = nodeBefore(node); above; above = nodeBefore(above)) {
    if (isAnnotation(above, text)) isAttached = true;
    else if (!above.type.endsWith("comment") || isAboutFile(above, text)) break;
    else isAttached &&= !/\n\s*\n/.test(text.slice(above.endIndex - 1, start)) && beginsLine(text, above.startIndex);
    if (isAttached) start = above.startIndex;
  }
  return start;
}

/**
 * Whether a comment speaks of the whole file: it matches `FILE_COMMENT`, and only comments stand before it. Further
 * down, `/*!` and `//!` are Doxygen's, and belong to what follows. Rust's `//!` never does.
 */
function isAboutFile(comment: Node, text: string): boolean {
  if (comment.type === "line_comment" && text.startsWith("//!", comment.startIndex)) return true;
  if (!FILE_COMMENT.test(text.slice(comment.startIndex, comment.startIndex + 200))) return false;
  let above = nodeBefore(comment);
  while (above?.type.endsWith("comment")) above = nodeBefore(above);
  return !above || /^(?:hash_bang_line|shebang\w*|php_tag)$/.test(above.type);
}

/** The previous sibling, or else the parent's, since some grammars leave a block's first comment outside the block. */
function nodeBefore(node: Node): Node | null {
  const sibling = node.previousSibling;
  if (sibling) return sibling;
  const { parent } = node;
  return parent && nodeBefore(parent);
}

function beginsLine(text: string, offset: number): boolean {
  while (text[offset - 1] === " " || text[offset - 1] === "\t") offset--;
  return offset === 0 || text[offset - 1] === "\n";
}
