// Words the hits of a search: all of them exactly, or one of each kind with the most telling first.

import { clipAround } from "../../../text/clip";
import { bestFirst, groupBy, type NonEmpty } from "../../../text/lists";
import { formatCount, pluralize } from "../../../text/words";
import { type Fact, Rank } from "../../fact";
import { folderFacts, listFirst, MANY_FILES } from "../../file-lists";
import { groupAlike, noveltyScorer } from "../../likeness";
import { isGenerated, isSecondary } from "../../recognise/file-kind";
import type { SearchHit } from "./parse";

/** A line that defines a name, in most languages: `export function total`, `LIMIT = 4`, `public int total(`. */
const DEFINITION =
  /^\s*(?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|static|final|abstract|async) )*(?:def|class|fn|func|function|interface|struct|enum|trait|type|module|#define)\b[ *]+(?:\([^)]*\) )?(\w+)|^(?:export |pub )?(?:const |static |var |let )?(\w+)(?:: [^=]+)? = |^\s*(?:public|private|protected|static) [\w<>[\], *]*?(\w+)\(/;
const WIDTH = 160;
/** How many of the best kinds of hit are shown ahead of any detail. */
const LEADING = 8;
/** How many of the commonest kinds are too. */
const COMMON_KINDS = 6;
const MAX_SHOWN = 300;

const span = (hits: NonEmpty<SearchHit>) => [hits[0].line, hits.at(-1)?.line ?? hits[0].line] as const;
const placed = (places: string, text: string) => (places ? `${places}:${text}` : `  ${text}`);

/** Every hit under its file. Lines of one file that read the same are said once, after all their numbers. */
export function exactHitFacts(hits: readonly SearchHit[]): Fact[] {
  return [...groupBy(hits, ({ path }) => path)].map(([path, own]) => {
    const rows = [...groupBy(own, ({ place, text, line }) => (place ? text : line)).values()].map((same) =>
      placed(same.map(({ place }) => place).join(","), same[0].text),
    );
    return {
      lines: span(own),
      wordings: [{ text: [path, ...rows].join("\n"), rank: Rank.notable, shows: own.length }],
    };
  });
}

/** Names every file, and shows one hit of each kind under its file, with a count of those like it. */
export function chosenHitFacts(hits: readonly SearchHit[]): Fact[] {
  const files = [...groupBy(hits, ({ path }) => path)];
  const isCrowded = files.length > MANY_FILES;
  const mentions = files.map(([path, own]) => ({ path, line: own[0].line, note: ` ${own.length}` }));
  const term = sharedWord(hits);
  const kinds = rankKinds(hits, term);
  const chosen = new Map(kinds.slice(0, MAX_SHOWN).map((kind, priority) => [kind[0], { kind, priority }]));
  // Where a few kinds cover all the hits, showing each kind tells the whole story, and is worth more.
  const depthRank = kinds.length < hits.length / 4 ? Rank.detail : Rank.routine;

  const sections = files.flatMap(([path, own]) => {
    if (isCrowded && !own.some((hit) => chosen.has(hit))) return [];
    const text = `${path} (${pluralize(own.length, "hit")})`;
    const places = listFirst(
      own.map(({ place }) => place),
      20,
      ",",
    );
    const heading: Fact = {
      lines: span(own),
      priority: -1,
      wordings: [
        { text, rank: isCrowded ? Rank.extra : Rank.notable, shows: 0 },
        ...(own[0].place && own.length > 1 ? [{ text: `${text} at ${places}`, rank: Rank.extra, shows: 0 }] : []),
      ],
    };
    const shown = own.flatMap((hit): Fact[] => {
      const { kind, priority = 0 } = chosen.get(hit) ?? {};
      if (!kind) return [];
      const alike = kind.length > 1 ? `  (+${formatCount(kind.length - 1)} alike)` : "";
      const source = hit.text.trim();
      const text = placed(hit.place, ` ${clipAround(source, source.indexOf(term), WIDTH)}${alike}`);
      const rank = priority < LEADING + COMMON_KINDS ? Rank.notable : depthRank;
      return [{ lines: [hit.line, hit.line], under: heading, priority, wordings: [{ text, rank, shows: 1 }] }];
    });
    return [heading, ...shown];
  });
  return [...(isCrowded ? folderFacts(mentions, Rank.notable) : []), ...sections];
}

/**
 * Groups alike hits, and orders the groups: definitions of `term` and unusual hits, then the commonest, then the rest
 * with the files taking turns. Hits in tests, documents and generated files come later.
 */
function rankKinds(hits: readonly SearchHit[], term: string): NonEmpty<SearchHit>[] {
  const novelty = noveltyScorer(hits.map(({ text }) => text));
  const turns = new Map<string, number>();
  const ranked = bestFirst(groupAlike(hits), ([{ path, text }, ...alike]) => {
    const turn = turns.get(path) ?? 0;
    turns.set(path, turn + 1);
    const [, ...names] = DEFINITION.exec(text.slice(0, WIDTH)) ?? [];
    const name = names.find(Boolean);
    const defines = name === undefined ? 0 : scoreDefinition(name, term);
    const aside = isGenerated(path) ? 30 : isSecondary(path) ? 2 : 0;
    return defines + novelty(text) + (alike.length === 0 ? 1 : 0) - aside - Math.log2(turn + 1) / 2;
  });
  const common = bestFirst(ranked, ({ length }) => length).filter(({ length }) => length > 2);
  return [...new Set([...ranked.slice(0, LEADING), ...common.slice(0, COMMON_KINDS), ...ranked])];
}

function scoreDefinition(name: string, term: string): number {
  if (name === term) return 20;
  return name.includes(term) ? 4 : 1;
}

/** The word that most hits hold, which is likely the one that was searched for. */
function sharedWord(hits: readonly SearchHit[]): string {
  const step = Math.ceil(hits.length / 200);
  const words = hits.flatMap(({ text }, index) => (index % step ? [] : [...new Set(text.match(/\w{3,}/g))]));
  // Of words that are equally common, the longest wins.
  const [best] = bestFirst([...groupBy(words, (word) => word)], ([word, { length }]) => length + word.length / 100);
  return best?.[0] ?? "";
}
