// Splits prose and code into the same terms, and scores texts by them. `parseHTTPHeaders`, `parse_http_header` and
// "parsing an HTTP header" have the same three terms.

import { stemmer } from "stemmer";
import { sumBy } from "../../text/lists";

/** One word within an identifier: `parse`, `HTTP` and `Headers`, or `IDs`, or a number. */
const PART = /\p{Lu}+s?(?!\p{Ll})|\p{Lu}?\p{Ll}+|[\p{Lo}\p{M}]+|\p{N}+/gu;
const WORD = /[\p{L}\p{M}\p{N}_$]+/gu;
const FILLER = new Set(
  `a an and are as at be been by can could do does for from how i in into is it its my of on or our should so that the
  their them there these they this those to was we were what when where whether which who why will with would you`.split(
    /\s+/,
  ),
);
const SHORTEST_ABBREVIATION = 3;
const ABBREVIATION_WEIGHT = 0.4;

/** Splits a text into whole words and identifiers. */
export const splitIdentifiers = (text: string): string[] => text.match(WORD) ?? [];
/**
 * Splits a text into the lower-case parts of its identifiers: `parseHTTPHeaders` gives `parse`, `http` and `headers`.
 */
export const splitWordParts = (text: string): string[] => (text.match(PART) ?? []).map((part) => part.toLowerCase());

/** The terms of a question: its words, stemmed and without filler, and each compound also as one. */
export class AskQuestion {
  private readonly terms: readonly string[];
  private readonly known = new Map<string, { matches: [term: number, weight: number][]; length: number }>();

  constructor(readonly text: string) {
    const parts = splitWordParts(text);
    const telling = parts.filter((part) => !FILLER.has(part));
    const compounds = splitIdentifiers(text).filter((word) => splitWordParts(word).length > 1);
    const terms = [
      ...(telling.length > 0 ? telling : parts),
      ...compounds.map((word) => splitWordParts(word).join("")),
    ];
    this.terms = [...new Set(terms.map((term) => stemmer(term)))];
  }

  mentions(word: string): boolean {
    return this.terms.includes(stemmer(word));
  }

  /** Counts the terms among some words. An abbreviation, such as `auth` for `authenticate`, counts for less. */
  tally(words: Iterable<readonly [word: string, times: number]>): TermCounts {
    const counts = this.terms.map(() => 0);
    let length = 0;
    for (const [word, times] of words) {
      const found = this.known.get(word) ?? this.match(word);
      for (const [term, weight] of found.matches) counts[term] = (counts[term] ?? 0) + weight * times;
      length += found.length * times;
    }
    return { counts, length };
  }

  tallyText(text: string): TermCounts {
    return this.tally(splitIdentifiers(text).map((word) => [word, 1]));
  }

  /** Returns the index of the text that fits the question best. */
  bestOf(texts: readonly string[]): number {
    const tallies = texts.map((text) => this.tallyText(text));
    const scores = scoreBm25(tallies, weighTerms(tallies));
    return scores.reduce((best, score, at) => (score > (scores[best] ?? 0) ? at : best), 0);
  }

  private match(word: string) {
    const parts = splitWordParts(word);
    const stems = (parts.length > 1 ? [...parts, parts.join("")] : parts).map((part) => stemmer(part));
    const matches = this.terms.flatMap((term, at): [number, number][] => {
      if (stems.includes(term)) return [[at, 1]];
      return stems.some((stem) => abbreviates(stem, term) || abbreviates(term, stem))
        ? [[at, ABBREVIATION_WEIGHT]]
        : [];
    });
    const found = { matches, length: parts.length };
    this.known.set(word, found);
    return found;
  }
}

const abbreviates = (short: string, long: string) => short.length >= SHORTEST_ABBREVIATION && long.startsWith(short);

/** How often a text has each of the question's terms, and how many words it has in all. */
interface TermCounts {
  readonly counts: readonly number[];
  readonly length: number;
}

const SATURATION = 1.2;
const LENGTH_PENALTY = 0.75;

/** Gives each term its weight: the fewer texts have it, the more it tells. */
export function weighTerms(texts: readonly TermCounts[]): number[] {
  return (texts[0]?.counts ?? []).map((_, term) => {
    const holders = sumBy(texts, ({ counts }) => Math.min(1, counts[term] ?? 0));
    return Math.log(1 + (texts.length - holders + 0.5) / (holders + 0.5));
  });
}

/** Okapi BM25, for each of the texts. */
export function scoreBm25(texts: readonly TermCounts[], weights: readonly number[]): number[] {
  const usualLength = sumBy(texts, ({ length }) => length) / texts.length || 1;
  return texts.map(({ counts, length }) => {
    const damping = SATURATION * (1 - LENGTH_PENALTY + (LENGTH_PENALTY * length) / usualLength);
    return counts.reduce((sum, count, term) => sum + ((weights[term] ?? 0) * count) / (count + damping), 0);
  });
}
