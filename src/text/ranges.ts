// Reads, prints and cuts ranges of lines, such as `10-40,90-`.

import { PithError } from "./errors";

/** Lines by number, 1-based and inclusive. An open range ends at `Infinity`. */
export interface LineRange {
  readonly first: number;
  readonly last: number;
}

export const ALL_LINES: readonly LineRange[] = [{ first: 1, last: Infinity }];

/** Reads words such as `7`, `10-40,90:95` and `500-`. The result is in order and without overlap. */
export function parseRanges(words: readonly string[]): LineRange[] {
  const ranges = words.flatMap((word) => word.trim().split(/\s*,\s*|\s+/)).map(parseRange);
  const merged: LineRange[] = [];
  for (const range of ranges.sort((a, b) => a.first - b.first)) {
    const previous = merged.at(-1);
    if (!previous || range.first > previous.last + 1) merged.push(range);
    else merged[merged.length - 1] = { first: previous.first, last: Math.max(previous.last, range.last) };
  }
  return merged;
}

export function formatRanges(ranges: readonly LineRange[]): string {
  return ranges.map(({ first, last }) => (first === last ? first : `${first}-${last < Infinity ? last : ""}`)).join();
}

/** The parts of the ranges that lie from line `from` to line `to`. */
export function cutRanges(ranges: readonly LineRange[], from: number, to = Infinity): LineRange[] {
  return ranges
    .map(({ first, last }) => ({ first: Math.max(first, from), last: Math.min(last, to) }))
    .filter(({ first, last }) => first <= last);
}

function parseRange(word: string): LineRange {
  const bad = (cause: string) => new PithError("usage", `bad range ${JSON.stringify(word)}: ${cause}`);
  const [, start, end = start] = /^(\d{1,15})(?:[-:](\d*))?$/.exec(word) ?? [];
  if (start === undefined) throw bad("write 7, 10-40, 500- or 10-40,90-95");
  const [first, last] = [Number(start), end === "" || Number(end) >= 1e15 ? Infinity : Number(end)];
  if (first === 0) throw bad("lines are counted from 1");
  if (last < first) throw bad(`it ends before it starts; write ${Math.max(1, last)}-${first}`);
  return { first, last };
}
