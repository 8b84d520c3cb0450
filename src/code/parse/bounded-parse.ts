import type { Range, Tree } from "web-tree-sitter";
import type { Grammar } from "./grammars";

/** Each read is of some 5,000 characters, so this is the whole text 50 times over. */
const mostReads = (text: string) => 1000 + text.length / 100;

/** After an error, some grammars scan to the end of the text for every token. Such a parse finds the text ended early. */
export function boundedParse({ parser }: Grammar, text: string, includedRanges?: Range[]): Tree | null {
  let left = mostReads(text);
  const tree = parser.parse((index) => (left-- > 0 ? text.slice(index) : ""), null, { includedRanges });
  // Nodes read their text through the same function.
  left = Infinity;
  return tree;
}
