// Tells whether a stretch of code holds together where it stands: `a + b` does in `f(a + b)`, but not in `a + b * 2`. A
// rewrite puts brackets around what does not.

import type { Node } from "web-tree-sitter";
import type { TextRange } from "./ast-grep";

const SEPARATOR = /^[,;]$/;
const OPENER = /^[,;([{]$/;
const CLOSER = /^[,;)\]}]$/;
const BRACKETED = /parenthesized|^tuple|token_tree/;
const STRING_NODE = /string|heredoc|nowdoc|text_block|scalar$|regex|quoted_template|^text$/;
/**
 * Nodes that take the next code for their own once a part is gone: without `f();`, `if (a) f(); g();` makes `g`
 * conditional.
 */
const NEEDS_ITS_PARTS =
  /^(?:if|else|for|while|do|enhanced_for)\w*_(?:statement|clause)$|_(?:expression|operator|declarator)$|^(?:arrow_function|lambda|assignment)$/;
const INFIX =
  /^(?:binary|additive|multiplicative|comparison|equality|conjunction|disjunction|elvis|range|infix|check|as|type_cast|nil_coalescing|ternary)_expression$/;
const POSTFIX = /^(?:field|member|navigation|call|index|indexing|subscript|postfix)_expression$/;

export interface TemplatePiece extends TextRange {
  /** It is a capture, which a template may also put into a string, a comment or a longer name. */
  readonly isCapture?: boolean;
  /** It stands for an expression, so braces make an object. */
  readonly isExpression?: boolean;
  /** It is one thing, which commas must not turn into several. */
  readonly isSingle?: boolean;
  /** Its first and last characters are brackets that were added. */
  readonly isBracketed?: boolean;
}

/** Whether the piece is one node of the tree, or whole items of one list, and has no syntax error. */
export function holdsTogether(root: Node, text: string, piece: TemplatePiece): boolean {
  const span = trimComments(root, text, piece);
  if (span.start >= span.end) return true;
  const node = root.descendantForIndex(span.start, span.end);
  if (!node || node.isError || node.parent?.isError) return false;
  const own = trimComments(root, text, { start: node.startIndex, end: node.endIndex });
  if (own.start === span.start && own.end === span.end) {
    if (node.hasError || isMisread(node, text, piece)) return false;
    return !piece.isBracketed || isBracket(node, text);
  }
  if (piece.isBracketed) return false;
  const isText = node.childCount === 0 ? !/number|integer|float|int_lit/.test(node.type) : STRING_NODE.test(node.type);
  if (piece.isCapture && (isText || /comment/.test(node.type))) return !node.hasError;
  if (areItems(node, root, text, { ...piece, ...span })) return true;
  // The last of several statements owns the `;` that follows.
  return text[piece.end] === ";" && holdsTogether(root, text, { ...piece, end: piece.end + 1 });
}

/** The same test for a file with no usable tree. It passes only a chain, or code with no operator on either side. */
export function plainlyHoldsTogether(text: string, { start, end }: TextRange): boolean {
  const isOpened = /(?:^|[([{,;:\n]|[^=!<>]=|[=-]>|\b(?:return|do))\s*$/.test(
    text.slice(Math.max(0, start - 200), start),
  );
  if (isOpened && /^[ \t]*(?:$|[)\]},;\r\n]|\/\/|#)/.test(text.slice(end, end + 200))) return true;
  return isChain(text.slice(start, end));
}

/** Whether code is only names, members, calls and indexes, as in `a.b(c + 1)[0]`. */
export function isChain(code: string): boolean {
  let [rest, before] = [code.replace(/"(?:\\.|[^"\\])*"/g, "_"), ""];
  while (rest !== before) [rest, before] = [rest.replace(/[([{][^()[\]{}]*[)\]}]/g, "_"), rest];
  return /^(?!\.)[\p{L}\p{N}_$.]*$/u.test(rest);
}

/** Whether the code around a range means the same without it. */
export function canBeDeleted(root: Node, { start, end }: TextRange, language: string): boolean {
  let node = root.descendantForIndex(start, end);
  while (node?.parent?.startIndex === start && node.parent.endIndex <= end) node = node.parent;
  // The branches of a shell's `if` are lists, though they have no node of their own.
  return language === "bash" || !NEEDS_ITS_PARTS.test(node?.parent?.type ?? "");
}

/** Narrows a range past the space and the whole comments at its ends, which grammars attach to any neighbour. */
export function trimComments(root: Node, text: string, { start, end }: TextRange): TextRange {
  const commentAt = (offset: number) => {
    const leaf = root.descendantForIndex(offset, offset + 1);
    const node = [leaf?.parent, leaf].find((each) => each && /comment$/.test(each.type));
    return node && node.startIndex >= start && !text.slice(end, node.endIndex).trim() ? node : undefined;
  };
  for (;;) {
    while (start < end && /\s/.test(text[start] ?? "")) start++;
    while (start < end && /\s/.test(text[end - 1] ?? "")) end--;
    if (start >= end) return { start, end: start };
    const [first, last] = [commentAt(start), commentAt(end - 1)];
    if (first) start = first.endIndex;
    else if (last) end = last.startIndex;
    else return { start, end };
  }
}

/** Whether brackets that were added group one value. Swift's grammar reads `!(a)` as a call of `!`. */
function isBracket(node: Node, text: string): boolean {
  if (node.type === "value_arguments") return text[node.startIndex - 1] === "!";
  return BRACKETED.test(node.type) && !/splat/.test(node.firstNamedChild?.type ?? "");
}

/**
 * Whether the range is a run of `parent`'s children that no operator joins to the others, as `a, b` is in `f(a, b, c)`.
 */
function areItems(parent: Node, root: Node, text: string, { start, end, isSingle }: TemplatePiece): boolean {
  const children = parent.children.filter(
    (child) => !child.isExtra && text.slice(child.startIndex, child.endIndex).trim(),
  );
  const from = children.findIndex(({ endIndex }) => endIndex > start);
  const to = children.findLastIndex(({ startIndex }) => startIndex < end);
  const run = children.slice(from, to + 1);
  const covered = trimComments(root, text, { start: run[0]?.startIndex ?? 0, end: run.at(-1)?.endIndex ?? 0 });
  if (covered.start !== start || covered.end !== end || run.some((child) => child.hasError)) return false;
  if (isSingle && parent.type !== "token_tree" && run.some(({ type }) => type === ",")) return false;
  const isEnclosed = OPENER.test(children[from - 1]?.type ?? "") && CLOSER.test(children[to + 1]?.type ?? "");
  // The parts of `new f()` have no operator between them either.
  if (!isEnclosed && /(?:expression|call|invocation)$/.test(parent.type)) return false;
  return isEnclosed || run.every((child) => child.isNamed || SEPARATOR.test(child.type));
}

/** Whether a node has the right extent but is not what was meant, or is one that only the grammar accepts. */
function isMisread(node: Node, text: string, { isCapture, isExpression }: TemplatePiece): boolean {
  const { type, parent } = node;
  const operatorIn = (each: Node | null) => each?.childForFieldName("operator")?.type ?? "";
  // `a || b ?? c`
  const operators = [operatorIn(node), operatorIn(parent)];
  if (operators.includes("??") && operators.some((each) => each === "||" || each === "&&")) return true;
  // `-a ** 2`
  if (type === "unary_expression" && operators[1] === "**" && parent?.startIndex === node.startIndex) return true;
  // Kotlin's `!a == b` and Rust's `a as u8.len()`
  if (INFIX.test(type) && /^(?:prefix|unary)_expression$/.test(parent?.type ?? "")) return true;
  if (INFIX.test(type) && POSTFIX.test(parent?.type ?? "") && parent?.startIndex === node.startIndex) return true;
  // Python's `f"{lambda: 1}"`, where the colon starts a format
  if (type === "lambda" && parent?.type === "interpolation") return true;
  // Rust's `a as u8 < b`, where the `<` starts type arguments
  if (endsInCast(node) && /^\s*<(?!=)/.test(text.slice(node.endIndex, node.endIndex + 200))) return true;
  if (opensWrongly(node)) return true;
  // `() => { a: 1 }`
  if (type === "statement_block") return isExpression === true && (isCapture || parent?.type === "arrow_function");
  // A line that starts with `(` calls the line above.
  if (type === "arguments" && !isCapture) return /\n\s*$/.test(text.slice(parent?.startIndex, node.startIndex));
  return breaksPythonLine(node, text);
}

const endsInCast = (node: Node | null): boolean =>
  node !== null && (node.type === "type_cast_expression" || endsInCast(node.lastChild));

/**
 * Whether a node, by opening a larger expression, makes JavaScript end that early or read it otherwise: `new f()()`,
 * `function () {}.call()`, `() => { a }.a`.
 */
function opensWrongly(node: Node): boolean {
  let outer = node;
  while (outer.parent?.startIndex === node.startIndex && !outer.type.endsWith("statement")) outer = outer.parent;
  const opening: string[] = [];
  for (let inner: Node | null = node; inner; inner = inner.firstChild) opening.push(inner.type);
  const fills = (field: string) => outer.parent?.childForFieldName(field)?.id === outer.id;
  if (fills("constructor")) return opening.includes("call_expression");
  if (fills("body") && outer.parent?.type === "arrow_function") return opening.includes("object");
  const isDeclaration = (type: string, at: number) =>
    /^(?:object|function_expression|class)$/.test(type) && at < opening.length - 1;
  return outer.type === "expression_statement" && opening.some(isDeclaration);
}

/**
 * Whether an expression has a line break outside brackets, as in `a +\n b`. Python refuses that, and its grammar does
 * not.
 */
function breaksPythonLine(node: Node, text: string): boolean {
  if (!/_operator$|^conditional_expression$|^concatenated_string$/.test(node.type)) return false;
  if (node.tree.rootNode.type !== "module") return false;
  for (let outer = node.parent; outer && outer.type !== "block"; outer = outer.parent) {
    const before = outer.children.filter(({ endIndex }) => endIndex <= node.startIndex);
    if (before.some(({ type }) => /^[([{]$/.test(type)) && !before.some(({ type }) => /^[)\]}]$/.test(type)))
      return false;
  }
  return node.children.some(
    (child, index, all) =>
      /(?<!\\\r?)\n/.test(text.slice(all[index - 1]?.endIndex ?? child.startIndex, child.startIndex)) ||
      breaksPythonLine(child, text),
  );
}
