// Examines what stands around a symbol: the neighbours that an edit of its whole lines must spare, and the annotations
// that go with it.

import type { Node } from "web-tree-sitter";
import { lineStart } from "../../../text/offsets";
import { isAnnotation } from "../../parse/extent";
import { collectLiterals, type Literal, literalAt } from "../../parse/literals";
import { withTree } from "../../parse/parse";
import { getQuirks } from "../../parse/quirks";
import type { CodeSymbol, Span } from "../../parse/symbol";
import { leadingSpace, lineEnd, widenToLines } from "../lines";

export interface EditSurroundings {
  /** Other code stands on its first or last line. */
  readonly sharesLine: boolean;
  /** The grammar met an error inside it and read on, though by its layout it ends earlier. */
  readonly overruns: boolean;
  /** Whether lines can be put above its first line, and below its last, and be beside it. */
  readonly hasRoom: { readonly before: boolean; readonly after: boolean };
  /** The other names that its declaration declares, as `b` in `var a, b = 1, 2`. A new text must keep them. */
  readonly twins: readonly Span[];
  /** Its line holds the `;` of a declaration that began above, as in `const a = 1,\n  b = 2;`. */
  readonly endsDeclaration: boolean;
  readonly annotations: readonly string[];
  /** The comment that ends its last line, with the space before it. */
  readonly trailingComment?: string;
  /** A C or C++ macro right above it, which may or may not annotate it. */
  readonly macro?: string;
}

/** How many characters above a symbol are searched for a macro. */
const MOST_ABOVE = 2000;

/** Gives nothing if pith has no grammar for the file. `symbols` are all those of the file. */
export function examineSurroundings(path: string, text: string, symbol: CodeSymbol, symbols: readonly CodeSymbol[]) {
  const { span } = symbol;
  const [start, end] = widenToLines(text, span);
  const examine = (root: Node, language: string): EditSurroundings => {
    const literals = collectLiterals(root, text);
    const [head, tail] = [
      blankLiterals(text, [start, span[0]], literals),
      blankLiterals(text, [span[1], end], literals),
    ];
    const isSplit = (at: number) => literalAt(literals, at - 1) !== undefined;
    // There is room at a line's edge if no string, bracket or other symbol opens or closes in the `code` on the way
    // there.
    const hasRoom = (at: number, code: string) =>
      !isSplit(at) &&
      code.split(/[([{]/).length === code.split(/[)\]}]/).length &&
      symbols.every((other) => isWithin(at, other.span) === encloses(other.span, span) || !/[^\s,;]/.test(code));
    const name = findNameNode(root, text, symbol);
    const sameSpan = symbols.filter((other) => other !== symbol && `${other.span}` === `${span}`);
    const twins = [
      ...sameSpan.flatMap((other) => findNameNode(root, text, other) ?? []),
      ...(name ? findDeclaredBeside(name, span) : []),
    ];
    const above = blankLiterals(text, [lineStart(text, Math.max(0, start - MOST_ABOVE)), start], literals);

    const isApart = /\n\s*\n$/.test(text.slice(Math.max(0, start - MOST_ABOVE), start));
    // The grammar takes a macro without arguments for a part of the type.
    const leading = findLastMacro(text.slice(symbol.signature[0], lineEnd(text, symbol.signature[0])), language);
    return {
      sharesLine: text.slice(start, span[0]).trim() !== "" || /[^\s,;]/.test(tail) || (tail !== "" && isSplit(end)),
      overruns: root.descendantForIndex(symbol.signature[0], span[1])?.hasError === true && endsEarlier(text, symbol),
      hasRoom: { before: hasRoom(start, head), after: hasRoom(end, tail) },
      twins: [...new Map(twins.flatMap(firstName).map((each) => [each[0], each])).values()],
      endsDeclaration: tail.includes(";") && above.trimEnd().endsWith(","),
      annotations: [
        ...findAnnotations(root, text, [span[0], name?.startIndex ?? symbol.signature[0]]),
        ...(leading ? [leading] : []),
      ],
      trailingComment: /\s*[^\s,;].*/.exec(text.slice(span[1], end))?.[0],
      macro: isApart ? undefined : findLastMacro(above, language),
    };
  };
  return withTree(path, text, ({ rootNode }, language) => examine(rootNode, language), { keepsMacros: false });
}

/** The name of the macro with which `code` ends, if it may annotate what follows. */
function findLastMacro(code: string, language: string): string | undefined {
  const { lastMacro, standaloneMacro } = getQuirks(language);
  const macro = lastMacro && new RegExp(lastMacro, "m").exec(code)?.[1];
  if (!macro || (standaloneMacro && new RegExp(standaloneMacro).test(macro))) return undefined;
  return macro.replace(/\(.*/s, "");
}

/**
 * Lists the annotations that `added` no longer has. `@Route("/b")` in place of `@Route("/a")` is not dropped, unless
 * there were two of that name and one is left.
 */
export function findDroppedAnnotations(annotations: readonly string[], added: string): string[] {
  const squeezed = (text: string) => text.replace(/\s+/g, "");
  const getName = (annotation: string) => /^\W*[\w.:]*/.exec(annotation)?.[0] ?? annotation;
  const code = added.replace(/^\s*(?:\/[/*](?!go:)|\*|# ).*/gm, "");
  const countUses = (name: string) =>
    code
      .split(name)
      .slice(1)
      .filter((rest) => !/^[\w.]/.test(rest)).length;
  return annotations.filter((annotation) => {
    const name = getName(annotation);
    if (countUses(name) >= annotations.filter((other) => getName(other) === name).length) return false;
    return countUses(name) === 0 || !squeezed(code).includes(squeezed(annotation));
  });
}

/**
 * Whether the symbol seems to end before its span does: a line as far out as its first one is a `}`, an `end` or a new
 * `def`, and more follows.
 */
function endsEarlier(text: string, { signature, span }: CodeSymbol): boolean {
  const [first = "", ...rest] = text.slice(lineStart(text, signature[0]), span[1]).split("\n");
  const isEnd = (line: string) => /^\s*(?:(?:\}[;,]?|end)\s*$|(?:async )?def |class \w+[(:])/.test(line);
  const isOut = (line: string) => leadingSpace(line).length <= leadingSpace(first).length;
  // The members of a namespace often stand at its own indent.
  const isFlat = isOut(rest.find((line) => /\w/.test(line)) ?? "");
  return !isFlat && rest.slice(0, -1).some((line) => isEnd(line) && isOut(line));
}

const isWithin = (at: number, [start, end]: Span) => start < at && at < end;
const encloses = (outer: Span, inner: Span) =>
  outer[0] <= inner[0] && inner[1] <= outer[1] && `${outer}` !== `${inner}`;

/** The text of `span` with spaces for comments and letters for strings, so that their brackets do not count. */
function blankLiterals(text: string, [start, end]: Span, literals: readonly Literal[]): string {
  return text.slice(start, end).replace(/\S/g, (mark, at: number) => {
    const literal = literalAt(literals, start + at);
    return literal ? (literal.kind === "comment" ? " " : "s") : mark;
  });
}

function findNameNode(root: Node, text: string, { name, signature, span }: CodeSymbol): Node | undefined {
  for (let at = text.indexOf(name, signature[0]); at >= 0 && at < span[1]; at = text.indexOf(name, at + 1)) {
    const node = root.descendantForIndex(at, at + name.length);
    if (node?.isNamed && node.text.replace(/^[:$]/, "") === name) return node;
  }
  return undefined;
}

/** Finds the name in a declarator, such as the `b` of `*b = 2`. The blank name `_` does not count. */
function firstName({ text, startIndex }: Node): Span[] {
  const { 0: name = "_", index = 0 } = /[\p{L}\p{N}_$.]+/u.exec(text) ?? {};
  return name === "_" ? [] : [[startIndex + index, startIndex + index + name.length]];
}

/** Lists what is declared along with a name: the `b` of `int a, b` and of `a = b = 1`. */
function findDeclaredBeside(name: Node, span: Span): Node[] {
  const found: Node[] = [];
  for (let node = name, up = node.parent; up && up.startIndex >= span[0] && up.endIndex <= span[1]; up = up.parent) {
    if (/argument|parameter/.test(up.type)) break;
    const isListed = (each: Node) => each.previousSibling?.type === "," || each.nextSibling?.type === ",";
    if (isListed(node)) {
      const field = (each: Node) => up?.fieldNameForChild(up.children.findIndex(({ id }) => id === each.id));
      const isTwin = (each: Node) => each.id !== node.id && isListed(each) && field(each) === field(node);
      found.push(...up.namedChildren.filter(isTwin));
    }
    if (up.type.startsWith("assignment") && node.type !== up.type) {
      for (let next = up.childForFieldName("right"); next?.type === up.type; next = next.childForFieldName("right"))
        found.push(next.childForFieldName("left") ?? next);
    } else if (up.type.startsWith("assignment")) found.push(up.childForFieldName("left") ?? up);
    node = up;
  }
  return found;
}

/** Lists the decorators and attributes within a span, each by itself even where the grammar groups them. */
function findAnnotations(node: Node, text: string, [start, end]: Span): string[] {
  if (node.endIndex <= start || node.startIndex >= end) return [];
  const isList = node.type === "prefix_expression" || node.firstChild?.type === "attribute_group";
  const isOne = node.startIndex >= start && isAnnotation(node, text) && !isList;
  if (isOne) return [text.slice(node.startIndex, node.endIndex).trim()];
  return node.namedChildren.flatMap((child) => findAnnotations(child, text, [start, end]));
}
