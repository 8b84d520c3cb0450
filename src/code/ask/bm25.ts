import { sumBy } from "../../text/lists";

/** How often a text has each of the question's terms, and how many words it has in all. */
export interface TermCounts {
  readonly counts: readonly number[];
  readonly length: number;
}

const SATURATION = 1.2;
const LENGTH_PENALTY = 0.75;

/** The weight of each term: the fewer texts have it, the more it tells. */
export function rarities(texts: readonly TermCounts[]): number[] {
  return (texts[0]?.counts ?? []).map((_, term) => {
    const holders = sumBy(texts, ({ counts }) => Math.min(1, counts[term] ?? 0));
    return Math.log(1 + (texts.length - holders + 0.5) / (holders + 0.5));
  });
}

/** Okapi BM25, for each of the texts. */
export function bm25(texts: readonly TermCounts[], weights: readonly number[]): number[] {
  const usualLength = sumBy(texts, ({ length }) => length) / texts.length || 1;
  return texts.map(({ counts, length }) => {
    const damping = SATURATION * (1 - LENGTH_PENALTY + (LENGTH_PENALTY * length) / usualLength);
    return counts.reduce((sum, count, term) => sum + ((weights[term] ?? 0) * count) / (count + damping), 0);
  });
}
