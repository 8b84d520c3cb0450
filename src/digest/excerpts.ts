// Quotes the source that a failure points at, which a reader would otherwise spend a turn to open.

import type { ByteSource } from "../text/bytes";
import { clip } from "../text/clip";
import { LineReader, places } from "../text/lines";
import { type Fact, Rank, type Wording } from "./fact";
import type { Section } from "./shape";
import type { Line } from "./stream";

/** Opens a file of the user's project by the path that a tool printed. */
export type SourceOpener = (path: string) => ByteSource | undefined;

const MAX_EXCERPTS = 8;
const CONTEXT_LINES = 2;
const WIDTH = 160;

/** Puts the source that each failure points at under it, unless the tool has quoted it already. */
export function addExcerpts(sections: readonly Section[], open: SourceOpener): readonly Section[] {
  if (sections.some(({ isFromOtherCheckout }) => isFromOtherCheckout)) return sections;
  return sections.map((section) => ({ ...section, facts: addToFacts(section.facts, open) }));
}

function addToFacts(facts: readonly Fact[], open: SourceOpener): Fact[] {
  const seen = new Set<string>();
  return facts.flatMap((fact) => {
    const { pointsAt } = fact;
    const isFailure = (fact.wordings[0]?.rank ?? Rank.extra) <= Rank.failure;
    if (!pointsAt || !isFailure) return fact;
    const place = `${pointsAt.path}:${pointsAt.line}`;
    if (seen.has(place) || seen.size >= MAX_EXCERPTS) return fact;
    seen.add(place);

    const lines = readLinesAround(open(pointsAt.path), pointsAt.line);
    const target = lines.find(({ number }) => number === pointsAt.line);
    const said = [fact, ...facts.filter(({ under }) => under === fact)].map((each) => each.wordings.at(-1)?.text);
    if (!target || said.some((text) => text?.includes(target.text.trim()))) return fact;
    const wordings = wordExcerpt(pointsAt.path, target, lines);
    return [fact, { lines: fact.lines, under: fact, wordings, priority: Number.MAX_SAFE_INTEGER }];
  });
}

/** In brief `src/cart.ts:12 | return total;`, and in full the lines around it too, with `>` before the target. */
function wordExcerpt(path: string, target: Line, lines: readonly Line[]): Wording[] {
  const indent = Math.min(...lines.map(({ text }) => text.search(/\S/)));
  const rows = lines.map(
    (line) => `${line === target ? ">" : " "} ${line.number} | ${clip(line.text.slice(indent), WIDTH)}`,
  );
  return [
    { rank: Rank.detail, shows: 0, text: `  ${path}:${target.number} | ${clip(target.text.trim(), WIDTH)}` },
    { rank: Rank.routine, shows: 0, text: [path, ...rows].map((text) => `  ${text}`).join("\n") },
  ];
}

/** Reads a line and its neighbours, less the blank ones. */
function readLinesAround(source: ByteSource | undefined, line: number): Line[] {
  if (!source) return [];
  const reader = new LineReader(source);
  const lines: Line[] = [];
  for (const place of places(source)) {
    if (place.line > line + CONTEXT_LINES) break;
    if (place.line >= line - CONTEXT_LINES) lines.push({ number: place.line, text: reader.text(place).trimEnd() });
  }
  return lines.filter(({ text }) => text !== "");
}
