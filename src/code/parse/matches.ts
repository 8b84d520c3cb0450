import type { Node, QueryMatch, Range, Tree } from "web-tree-sitter";
import { boundedParse } from "./bounded-parse";
import { derailedStretches } from "./derailed";
import type { Grammar } from "./grammars";

/** Finding a node's parent takes time in proportion to its depth, so deeper definitions are no symbols. */
const SHALLOW = { maxStartDepth: 500 };

/** Lends a query's matches. What an error derailed, and the inside of each `@_inner`, is parsed as a file of its own. */
export function withMatches<T>(root: Node, text: string, grammar: Grammar, use: (matches: QueryMatch[]) => T): T {
  const trees: Tree[] = [];
  const matchesIn = (range: Range) => {
    const tree = boundedParse(grammar, text, [range]);
    if (!tree) return [];
    trees.push(tree);
    return grammar.query.matches(tree.rootNode, SHALLOW);
  };
  try {
    const derailed = derailedStretches(root, text);
    const isSound = (match: QueryMatch) => !derailed.some((range) => beginsIn(range, match));
    let matches = grammar.query.matches(root, SHALLOW).filter(isSound).concat(derailed.flatMap(matchesIn));
    for (let fresh = matches; fresh.length > 0; matches = matches.concat(fresh)) {
      fresh = fresh.flatMap(innerRanges).flatMap(matchesIn);
    }
    return use(matches);
  } finally {
    for (const tree of trees) tree.delete();
  }
}

function beginsIn({ startIndex, endIndex }: Range, { captures }: QueryMatch): boolean {
  const start = captures[0]?.node.startIndex ?? -1;
  return startIndex <= start && start < endIndex;
}

function innerRanges({ captures }: QueryMatch): Range[] {
  return captures
    .filter(({ name }) => name === "_inner")
    .map(({ node: { startIndex, endIndex, startPosition, endPosition } }) => ({
      startIndex: startIndex + 1,
      endIndex: endIndex - 1,
      startPosition,
      endPosition,
    }));
}
