import { clipAround } from "../text/clip";
import { stripEscapes } from "../text/escapes";
import { blocks, type LineReader, type LineSpan, NEWLINE } from "../text/lines";
import { sumBy } from "../text/lists";
import { pluralize } from "../text/words";
import { type Fact, Rank } from "./fact";
import { troubleOf } from "./recognise/severity";

const MAX_KINDS = 500;
const SHOWN_KINDS = 24;
/** Up to this many matches are each shown. More are shown by kind. */
const FEW_MATCHES = 12;
const WIDTH = 300;

interface Kind {
  readonly places: LineSpan[];
  count: number;
}

/** The lines that hold `focus`, in any case; failing that, the lines that hold the most of its words. */
export function focusFacts(reader: LineReader, focus: string): Fact[] {
  const phrase = focus.trim().toLowerCase();
  const words = [...new Set(phrase.split(/\s+/))].filter((word) => word.length > 2 || word === phrase);
  const kinds = findKinds(reader, phrase, words.length > 0 ? words : [phrase]);
  const total = sumBy(kinds, ({ count }) => count);
  if (total === 0) return [];
  const shown = kinds
    .flatMap(({ places, count }) =>
      places.slice(0, total > FEW_MATCHES ? 1 : undefined).map((place) => ({ place, count })),
    )
    .map(({ place, count }) => ({ place, count, text: reader.text(place).trimEnd() }))
    .map((match) => ({ ...match, trouble: troubleOf(match.text.slice(0, 1000)) }))
    .sort((a, b) => b.trouble - a.trouble || a.count - b.count)
    .slice(0, SHOWN_KINDS);
  const facts = shown.map(({ place, text }, priority): Fact => {
    const found = [phrase, ...words].map((word) => text.toLowerCase().indexOf(word)).find((index) => index >= 0);
    const wordings = [{ text: clipAround(text, found ?? 0, WIDTH), rank: Rank.focus, shows: 1 }];
    return { lines: [place.line, place.line], label: "line", wordings, priority };
  });
  facts.sort((a, b) => a.lines[0] - b.lines[0]);
  if (total === facts.length) return facts;
  const text = `(${pluralize(total, "line")} in all match the focus)`;
  return [
    ...facts,
    { lines: [1, Number.MAX_SAFE_INTEGER], wordings: [{ text, rank: Rank.focus, shows: 0 }], priority: -1 },
  ];
}

/** The best matching lines, grouped where they differ only in numbers. */
function findKinds(reader: LineReader, phrase: string, words: readonly string[]): Kind[] {
  const kinds = new Map<string, Kind>();
  let [line, best] = [0, 1];
  for (const { bytes, start, skipped } of blocks(reader.source)) {
    let from = 0;
    for (const text of stripEscapes(bytes.toString().toLowerCase()).split("\n").slice(0, -1)) {
      const to = bytes.indexOf(NEWLINE, from);
      const place = { line: ++line, start: start + from, end: start + to + skipped };
      from = to + 1;
      const score = text.includes(phrase) ? words.length + 1 : words.filter((word) => text.includes(word)).length;
      if (score < best) continue;
      if (score > best) kinds.clear();
      best = score;
      const key = kinds.size < MAX_KINDS ? text.slice(0, WIDTH).replace(/\d+/g, "0") : "";
      const kind = kinds.get(key) ?? { places: [], count: 0 };
      kinds.set(key, kind);
      if (kind.count++ < FEW_MATCHES) kind.places.push(place);
    }
  }
  return [...kinds.values()];
}
