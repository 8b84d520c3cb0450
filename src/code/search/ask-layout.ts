// Lays the hits of `ask` out on one page, sharing the budget among them.

import { clip } from "../../text/clip";
import { sumBy } from "../../text/lists";
import { textCost } from "../../text/page";
import { formatRanges, type LineRange } from "../../text/ranges";
import { shellQuote } from "../../text/words";
import { makeUnmaskedExcerpt, type Passage, type WantedLines } from "../excerpt";

export interface AskCaller {
  readonly file: string;
  readonly line: number;
  /** The symbol that makes the call. */
  readonly within?: string;
  readonly source: string;
  readonly isByNameAlone: boolean;
}

export interface AskHit {
  readonly file: string;
  /** With its owners, as `read` takes it. A file without symbols has the kind `file` and an empty name. */
  readonly name: string;
  readonly kind: string;
  readonly firstLine: number;
  readonly lastLine: number;
  /** As much of it as fits. */
  readonly passages: readonly Passage[];
  readonly callers: readonly AskCaller[];
}

/**
 * A hit before it is cut to size. `text` is its whole file, masked, and `bestLine` is the line that fits the question
 * best.
 */
export type FoundSymbol = Omit<AskHit, "passages"> & {
  readonly text: string;
  readonly nameLine: number;
  readonly bestLine: number;
};

/** The best hit may take this many times the room of another. */
const LEAD = 2;
const LINES_BEFORE = 2;

/**
 * Shares out the budget from the shortest hit up, so that short hits are whole and the longer share what they leave.
 */
export function layOutAskHits(found: readonly FoundSymbol[], budget: number): { hits: AskHit[]; text: string } {
  const shares = found.map((each, at) => {
    const weight = at === 0 ? LEAD : 1;
    return { each, at, weight, need: textCost(fitHit(each, Infinity).text) / weight };
  });
  const shown: ReturnType<typeof fitHit>[] = [];
  let [room, weights] = [budget, sumBy(shares, ({ weight }) => weight)];
  for (const { each, at, weight } of shares.sort((a, b) => a.need - b.need)) {
    const entry = fitHit(each, (room * weight) / weights);
    shown[at] = entry;
    room -= textCost(entry.text) + 1;
    weights -= weight;
  }
  return { hits: shown.map(({ hit }) => hit), text: shown.map(({ text }) => text).join("\n") };
}

/**
 * Shows a hit whole if it fits. If not, it shows the start, or else the line of the name and the part that best fits
 * the question.
 */
function fitHit({ text, nameLine, bestLine, ...found }: FoundSymbol, room: number): { hit: AskHit; text: string } {
  const head = `${found.file}${found.name && `#${clip(found.name, 100)}`} (${found.kind})\n`;
  const worded = (callers: readonly AskCaller[], source: string, rest: string) =>
    `${head}${source}${rest && `… pith read ${shellQuote(`${found.file}:${rest}`)}\n`}${callers.map(formatCaller).join("")}`;
  // Callers may take a third of the room.
  const callerLines = found.callers.map(formatCaller);
  const callers = found.callers.filter((_, at) => textCost(callerLines.slice(0, at + 1).join("")) <= room / 3);
  const { firstLine, lastLine } = found;
  const within = (ranges: WantedLines, tokens: number) => {
    const { passages, text: source, isClipped } = makeUnmaskedExcerpt(text, ranges, tokens);
    const unread = findUnshownLines(isClipped ? [] : passages, firstLine, lastLine);
    return { hit: { ...found, passages, callers }, text: worded(callers, source, formatRanges(unread)) };
  };
  const whole = within(found, Infinity);
  if (textCost(whole.text) <= room) return whole;
  const left = room - textCost(worded(callers, "", `${lastLine}-${lastLine},`.repeat(3)));
  const start = within(found, left);
  const reached = start.hit.passages[0]?.last ?? 0;
  if (reached >= Math.max(nameLine, bestLine)) return start;
  const bestPart = { first: bestLine - LINES_BEFORE, last: lastLine };
  const skipsLines = bestPart.first > nameLine + 1;
  return within(
    skipsLines ? [{ first: nameLine, last: nameLine }, bestPart] : [{ first: nameLine, last: lastLine }],
    left,
  );
}

function findUnshownLines(shown: readonly LineRange[], firstLine: number, lastLine: number): LineRange[] {
  return [firstLine, ...shown.map(({ last }) => last + 1)]
    .map((first, at) => ({ first, last: (shown[at]?.first ?? lastLine + 1) - 1 }))
    .filter(({ first, last }) => first <= last);
}

function formatCaller({ file, line, within, source, isByNameAlone }: AskCaller): string {
  return `called${isByNameAlone ? " (by name)" : ""} at ${file}:${line}${within ? ` in ${within}` : ""}: ${source}\n`;
}
