// Tells which snippets of source are alike and which are unusual, for ranking hits, hunks and commits.

import { groupBy, type NonEmpty } from "../text/lists";
import { baseName } from "./file-lists";

/** Some text from a file: a hit, or the changed lines of a hunk. */
export interface FileSnippet {
  readonly path: string;
  readonly text: string;
}

const WIDTH = 400;
/** A word, also within `camelCase` or `HTTPServer`. */
const WORD = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;

/** Groups excerpts that differ only in strings, numbers, spacing and the name of their file. */
export function groupAlike<Item extends FileSnippet>(items: readonly Item[]): NonEmpty<Item>[] {
  return [...groupBy(items, likenessKey).values()];
}

/**
 * What is left of a snippet without its numbers, spaces, one-word strings and its file's own name. So `load("cart", 3)`
 * in cart.ts and `load("order", 12)` in order.ts have the same key. A quoted key and a quoted sentence stay, since they
 * carry meaning.
 */
export function likenessKey({ path, text }: FileSnippet): string {
  const stem = /[a-z]{3,}/.exec(baseName(path).toLowerCase())?.[0] ?? "\n\n";
  return text
    .slice(0, WIDTH)
    .toLowerCase()
    .replace(/"[^"\n]*"(?! ?:)|'[^'\n]*'(?! ?:)/g, (quoted) => (quoted.includes(" ") ? quoted : '""'))
    .replaceAll(stem, "")
    .replace(/\d+|\s+/g, "");
}

/** Makes a function that scores a text from 0 to 3, by how many of its words hardly any of `texts` has. */
export function noveltyScorer(texts: readonly string[]): (text: string) => number {
  const distinctWords = (text: string) => [...new Set(text.slice(0, WIDTH).match(WORD))];
  const counts = new Map<string, number>();
  for (const text of texts) for (const word of distinctWords(text)) counts.set(word, (counts.get(word) ?? 0) + 1);
  const rare = Math.max(1, texts.length / 200);
  return (text) => Math.min(3, distinctWords(text).filter((word) => (counts.get(word) ?? 0) <= rare).length);
}
