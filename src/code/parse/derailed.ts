import type { Node, Range } from "web-tree-sitter";

/** A blank line, then perhaps comments, then unindented code that does not close, continue or label anything. */
const FRESH_START = /\n[ \t\r]*\n(?=(?:(?:\/[/*]|# | ?\*)[^\n]*\n)*(?!(?:else|end)\b|\w+:\s)(?:[\w@]|#\[))/g;
const HOLDS_DECLARATIONS = /^(?:declaration_list|preproc_(?:if|el)\w*)$/;

/** One error can make a grammar misread all that follows. These stretches parse better one at a time. */
export function derailedStretches(root: Node, text: string): Range[] {
  if (!root.hasError) return [];
  const cuts = [{ index: 0, isBroken: false }];
  for (const { index: blank, 0: gap } of text.matchAll(FRESH_START)) {
    const index = blank + gap.length;
    const across = root.descendantForIndex(blank - 1, index + 1) ?? root;
    const isBetween = !across.isError && (across.id === root.id || HOLDS_DECLARATIONS.test(across.type));
    if (isBetween || across.hasError) cuts.push({ index, isBroken: !isBetween });
  }
  let row = 0;
  return cuts.flatMap(({ index: startIndex, isBroken }, at) => {
    const next = cuts[at + 1];
    const endIndex = next?.index ?? text.length;
    const startPosition = { row, column: 0 };
    row += text.slice(startIndex, endIndex).split("\n").length - 1;
    return isBroken || next?.isBroken ? { startIndex, endIndex, startPosition, endPosition: { row, column: 0 } } : [];
  });
}
