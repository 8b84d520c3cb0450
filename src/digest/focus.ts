// Finds the lines that hold the text which the reader is looking for, and puts them at the top of the view.

import { clipAround, clipMiddle } from "../text/clip";
import { stripEscapes } from "../text/escapes";
import { type LineReader, type LineSpan, rawLines } from "../text/lines";
import { sumBy } from "../text/lists";
import { pluralize } from "../text/words";
import { type Fact, lineFact, Rank, summaryFact } from "./fact";
import { rateTrouble } from "./recognise/severity";
import type { Section } from "./shape";

/** Matching lines that differ only in their numbers. */
interface MatchGroup {
  /** The first few of them. */
  readonly places: LineSpan[];
  count: number;
}

/** Further matches all fall into one group, which bounds the memory. */
const MAX_GROUPS = 500;
const MAX_SHOWN = 24;
/** Up to this many matches are each shown. Of more, one of each group is. */
const FEW_MATCHES = 12;
const WIDTH = 300;
const OWNER_WIDTH = 120;
const RATED_WIDTH = 1000;

/** Adds a section of the lines in focus, unless a shape has its own matches, as the JSON shape has its rows. */
export function addFocus(
  sections: readonly Section[],
  reader: LineReader,
  focus: string | undefined,
): readonly Section[] {
  if (!focus?.trim()) return sections;
  if (sections.some(({ facts }) => facts.some(({ wordings }) => wordings[0]?.rank === Rank.focus))) return sections;
  const matches = findFocusFacts(reader, focus);
  const matched = new Set(matches.filter(({ label }) => label === "line").map(({ lines }) => lines[0]));
  const isRepeat = ({ label, lines: [first, last] }: Fact) => label === "line" && first === last && matched.has(first);
  return [
    { facts: matches.map((fact) => addOwner(fact, sections)) },
    ...sections.map((section) => ({ ...section, facts: section.facts.filter((fact) => !isRepeat(fact)) })),
  ];
}

/** Says which file or commit a line stands under, where a shape knows: `+  retry(3)  (in src/net.ts)`. */
function addOwner(fact: Fact, sections: readonly Section[]): Fact {
  const owner = fact.label === "line" && sections.map(({ ownerOf }) => ownerOf?.(fact.lines[0])).find(Boolean);
  if (!owner) return fact;
  const owned = (text: string) => (text.includes(owner) ? text : `${text}  (in ${clipMiddle(owner, OWNER_WIDTH)})`);
  return { ...fact, wordings: fact.wordings.map((wording) => ({ ...wording, text: owned(wording.text) })) };
}

/** Shows the best matches. Where there are too many, errors go first, and then the rarest. */
function findFocusFacts(reader: LineReader, focus: string): Fact[] {
  const phrase = focus.trim().toLowerCase();
  // Words such as `in` and `of` would match almost any line.
  const words = [...new Set(phrase.split(/\s+/))].filter((word) => word.length > 2);
  const groups = findMatches(reader, phrase, words.length > 0 ? words : [phrase]);
  const total = sumBy(groups, ({ count }) => count);
  if (total === 0) return [];

  const shown = groups
    .flatMap(({ places, count }) =>
      places.slice(0, total > FEW_MATCHES ? 1 : undefined).map((place) => {
        const text = reader.text(place).trimEnd();
        return { number: place.line, text, count, trouble: rateTrouble(text.slice(0, RATED_WIDTH)) };
      }),
    )
    .sort((a, b) => b.trouble - a.trouble || a.count - b.count)
    .slice(0, MAX_SHOWN);
  const facts = shown.map(({ number, text }, priority): Fact => {
    const found = [phrase, ...words].map((word) => text.toLowerCase().indexOf(word)).find((index) => index >= 0);
    return { ...lineFact({ number, text: clipAround(text, found ?? 0, WIDTH) }, Rank.focus), priority };
  });
  facts.sort((a, b) => a.lines[0] - b.lines[0]);
  if (total === facts.length) return facts;
  const count = `(${pluralize(total, "line")} in all match the focus)`;
  return [...facts, { ...summaryFact([1, Number.MAX_SAFE_INTEGER], count, Rank.focus), priority: -1 }];
}

/** Finds the lines that hold the phrase, in any case; failing that, the lines that hold the most of its words. */
function findMatches(reader: LineReader, phrase: string, words: readonly string[]): MatchGroup[] {
  const groups = new Map<string, MatchGroup>();
  let best = 1;
  for (const { span, decode } of rawLines(reader.source)) {
    const text = stripEscapes(decode().toLowerCase());
    const score = text.includes(phrase) ? words.length + 1 : words.filter((word) => text.includes(word)).length;
    if (score < best) continue;
    if (score > best) groups.clear();
    best = score;
    const key = groups.size < MAX_GROUPS ? text.slice(0, WIDTH).replace(/\d+/g, "0") : "";
    const group = groups.get(key) ?? { places: [], count: 0 };
    groups.set(key, group);
    if (group.count < FEW_MATCHES) group.places.push(span);
    group.count++;
  }
  return [...groups.values()];
}
