// Finds the strings and comments of a text: the stretches in which white space is not mere layout.

import type { Node } from "web-tree-sitter";
import { withTree } from "./parse";
import type { Span } from "./symbol";

export interface Literal {
  /** With its quotes or markers. A line comment stops before its line break. */
  readonly span: Span;
  /** A `scalar` is a YAML string, whose lines are indented with its key. */
  readonly kind: "string" | "scalar" | "comment";
}

/** The types that the grammars give to strings, characters, regular expressions and heredocs. */
const STRING =
  /^(?:(?!concatenated_)(?:\w+_)?string(?:_lit|_literal|_value|_expression|_array)?|template_literal_type|(?:char|character|rune)_literal|regex|delimited_symbol|subshell|quoted_(?:attribute_value|template)|(?:here|now)doc(?:_body|_end|_template)?)$/;
const PREFORMATTED = /^<(?:pre|textarea)[\s>]/i;
const SCALAR = /^(?:block|string|(?:single|double)_quote)_scalar$/;

/**
 * Strings (captured) and comments as most languages spell them, for a text with no grammar. An apostrophe, as in
 * `it's`, opens nothing, and nor does the `//` of a URL.
 */
const COMMON =
  /("""[\s\S]*?"""|'''[\s\S]*?'''|`(?:\\.|[^`\\])*`|"(?:\\.|[^"\\\n])*"|(?<!\w)'(?:\\.|[^'\\\n])*'|(?<=<<[-~]?["']?([A-Z_]+)\b.{0,200})\r?\n[\s\S]*?^[ \t]*\2\b)|(?<!\S)(?:\/\*[\s\S]*?\*\/|(?:\/\/|#|-- ).*)/gm;

/** Lists a text's literals in order, by its grammar or else by a guess. A string includes what it interpolates. */
export async function findLiterals(path: string, text: string): Promise<Literal[]> {
  return (await withTree(path, text, ({ rootNode }) => collectLiterals(rootNode, text))) ?? guessLiterals(text, 0);
}

/** Lists the literals of a tree. HTML's `<pre>` and `<textarea>` count as strings. */
export function collectLiterals(root: Node, text: string): Literal[] {
  const types = root.tree.language.types.filter(
    (type) => type && (classifyLiteral(type) || type === "raw_text" || type === "element"),
  );
  const literals: Literal[] = [];
  for (const node of types.length > 0 ? root.descendantsOfType(types) : []) {
    const last = literals.at(-1);
    if (!node.isNamed || node.endIndex <= (last?.span[1] ?? 0)) continue;
    const isElement = node.type === "element";
    if (isElement && !PREFORMATTED.test(text.slice(node.startIndex, node.startIndex + 10))) continue;
    const [kind, span] = [isElement ? "string" : classifyLiteral(node.type), measureLiteral(node, text)];
    // HTML leaves its scripts and styles unparsed.
    if (!kind) literals.push(...guessLiterals(text.slice(...span), span[0]));
    else if (last && span[0] < last.span[1]) literals[literals.length - 1] = { ...last, span: [last.span[0], span[1]] };
    else literals.push({ kind, span });
  }
  return literals;
}

/** The literal that holds the character at `offset`. */
export function literalAt(literals: readonly Literal[], offset: number): Literal | undefined {
  let [low, high] = [0, literals.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((literals[middle]?.span[1] ?? 0) <= offset) low = middle + 1;
    else high = middle;
  }
  const found = literals[low];
  return found && found.span[0] <= offset ? found : undefined;
}

function classifyLiteral(type: string): Literal["kind"] | undefined {
  if (type.endsWith("comment")) return "comment";
  if (SCALAR.test(type)) return "scalar";
  return STRING.test(type) ? "string" : undefined;
}

/**
 * Gives a literal's span. A heredoc's body and closing word begin at the line break before them, as their indent
 * counts.
 */
function measureLiteral({ type, startIndex, endIndex }: Node, text: string): Span {
  let [start, end] = [startIndex, endIndex];
  if (/(?:comment|scalar)$/.test(type)) while (/[\r\n]/.test(text.charAt(end - 1))) end--;
  if (type.startsWith("heredoc_") && type !== "heredoc_template") {
    while (/\s/.test(text.charAt(start - 1))) start--;
    start = Math.min(startIndex, text.indexOf("\n", start) >>> 0);
  }
  return [start, end];
}

function guessLiterals(text: string, offset: number): Literal[] {
  return [...text.matchAll(COMMON)].map(({ 0: found, 1: string, index }) => ({
    kind: string ? "string" : "comment",
    span: [offset + index, offset + index + found.length],
  }));
}
