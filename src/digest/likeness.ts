import { groupBy, type NonEmpty } from "../text/lists";
import { baseName } from "./file-lists";

/** Some text from a file: a hit, or the changed lines of a hunk. */
export interface FileSnippet {
  readonly path: string;
  readonly text: string;
}

const WIDTH = 400;
const WORD = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g;

/** Groups excerpts that differ only in strings, numbers, spacing and the name of their file. */
export function groupAlike<Item extends FileSnippet>(items: readonly Item[]): NonEmpty<Item>[] {
  return [...groupBy(items, likenessKey).values()];
}

export function likenessKey({ path, text }: FileSnippet): string {
  const stem = /[a-z]{3,}/.exec(baseName(path).toLowerCase())?.[0] ?? "\n\n";
  return text
    .slice(0, WIDTH)
    .toLowerCase()
    .replace(/"[^"\n]*"(?! ?:)|'[^'\n]*'(?! ?:)/g, (quoted) => (quoted.includes(" ") ? quoted : '""'))
    .replaceAll(stem, "")
    .replace(/\d+|\s+/g, "");
}

/** Counts the words of a text that hardly any of `texts` has, up to three. */
export function noveltyScorer(texts: readonly string[]): (text: string) => number {
  const wordsOf = (text: string) => [...new Set(text.slice(0, WIDTH).match(WORD))];
  const counts = new Map<string, number>();
  for (const text of texts) for (const word of wordsOf(text)) counts.set(word, (counts.get(word) ?? 0) + 1);
  const rare = Math.max(1, texts.length / 200);
  return (text) => Math.min(3, wordsOf(text).filter((word) => (counts.get(word) ?? 0) <= rare).length);
}
