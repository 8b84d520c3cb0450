import type { ByteSource } from "../text/bytes";
import { clip } from "../text/clip";
import { LineReader, places } from "../text/lines";
import { type Fact, Rank } from "./fact";

/** Opens a file of the user's project by the path that a tool printed. */
export type SourceOpener = (path: string) => ByteSource | undefined;

const MAX_EXCERPTS = 8;
const CONTEXT_LINES = 2;
const WIDTH = 160;

/** Puts the source that each failure points at under it, unless the tool has quoted it already. */
export function withExcerpts(facts: readonly Fact[], open: SourceOpener): Fact[] {
  const seen = new Set<string>();
  return facts.flatMap((fact) => {
    const { pointsAt, wordings } = fact;
    const place = `${pointsAt?.path}:${pointsAt?.line}`;
    const isWanted = (wordings[0]?.rank ?? Rank.extra) <= Rank.failure && !seen.has(place) && seen.size < MAX_EXCERPTS;
    if (!pointsAt || !isWanted) return fact;
    seen.add(place);
    const lines = linesAround(open(pointsAt.path), pointsAt.line);
    const own = lines.find(({ number }) => number === pointsAt.line);
    const said = [fact, ...facts.filter(({ under }) => under === fact)].map((each) => each.wordings.at(-1)?.text);
    if (!own || said.some((text) => text?.includes(own.text.trim()))) return fact;
    const indent = Math.min(...lines.map(({ text }) => text.search(/\S/)));
    const row = (line: typeof own) =>
      `${line === own ? ">" : " "} ${line.number} | ${clip(line.text.slice(indent), WIDTH)}`;
    const excerpt = [
      { rank: Rank.detail, shows: 0, text: `  ${place} | ${clip(own.text.trim(), WIDTH)}` },
      { rank: Rank.routine, shows: 0, text: [pointsAt.path, ...lines.map(row)].map((text) => `  ${text}`).join("\n") },
    ];
    return [fact, { lines: fact.lines, under: fact, wordings: excerpt, priority: Number.MAX_SAFE_INTEGER }];
  });
}

function linesAround(source: ByteSource | undefined, line: number): { number: number; text: string }[] {
  if (!source) return [];
  const reader = new LineReader(source);
  const lines = [];
  for (const place of places(source)) {
    if (place.line > line + CONTEXT_LINES) break;
    if (place.line >= line - CONTEXT_LINES) lines.push({ number: place.line, text: reader.text(place).trimEnd() });
  }
  return lines.filter(({ text }) => text !== "");
}
