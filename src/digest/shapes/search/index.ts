// The search shape: the hits of grep, ripgrep and their like.

import { pluralize } from "../../../text/words";
import { quoteFact, Rank } from "../../fact";
import { type Shape, toRanges, totalsFact } from "../../shape";
import { isShownExactly } from "../../stream";
import { chosenHitFacts, exactHitFacts } from "./hit-facts";
import { readSearch } from "./parse";

/** `path:12:text`, `path.ext:text`, or a path above `12:text`. */
const HIT = /\n[^\s:]*[A-Za-z]\d?:\d+:(?:\d+:)?(?!\d+:| [^\s*])|\n[^\s:]+\.[a-z]+(?::(?![\d:]| \S)|\n\d+[:-])/;
const MAX_STRAYS = 20;

/** A search that was asked for keeps every hit exactly, or else is not claimed. Any other is cut down. */
export const searchShape: Shape = {
  name: "search",
  skipsPrintedFiles: true,
  claim(stream, { askedFor }) {
    if (!HIT.test(stream.sample)) return undefined;
    const lines = stream.lines();
    const { hits, layout, context } = readSearch(lines);
    const [first, last] = [hits[0]?.line, hits.at(-1)?.line];
    if (first === undefined || last === undefined) return undefined;

    const understood = new Set([...hits.map(({ line }) => line), ...layout, ...context]);
    const files = new Set(hits.map(({ path }) => path)).size;
    const around = context.length > 0 ? `, with ${pluralize(context.length, "line")} of context` : "";
    const text = `${pluralize(hits.length, "hit")} in ${pluralize(files, "file")}${around}`;
    const totals = totalsFact(stream, [first, last], text);
    if (!askedFor.includes("search")) {
      const ownerOf = (line: number) => hits.find((hit) => hit.line === line)?.path;
      return {
        lines: toRanges([...understood].sort((a, b) => a - b)),
        facts: [totals, ...chosenHitFacts(hits)],
        ownerOf,
      };
    }

    // Any other line may be a hit in a form that is not known here, so it is kept as it is.
    const strays = lines.filter(({ number }) => !understood.has(number));
    if (context.length > 0 || strays.length > MAX_STRAYS || !isShownExactly(stream, lines)) return undefined;
    const kept = strays.map((line) => quoteFact(line, Rank.notable));
    const facts = [...exactHitFacts(hits), ...kept].sort((a, b) => a.lines[0] - b.lines[0]);
    return { lines: toRanges(lines.map(({ number }) => number)), facts: [totals, ...facts] };
  },
};
