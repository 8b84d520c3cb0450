// What two texts of a file have in common. Equal lines alone prove nothing, since code repeats itself.

import { groupBy } from "../../../text/lists";
import type { LineRange } from "../../../text/ranges";
import { splitLines } from "../../excerpt";

/** A line that stands once in each text. */
export interface Landmark {
  readonly line: number;
  readonly now: number;
}

/** Unchanged lines around one that stood once. A run without a landmark is a copy, or has one. */
export interface KeptLines extends LineRange {
  /** How far it has moved down. */
  readonly shift: number;
  hasLandmark: boolean;
}

/** An index is a line number, as the start and the end of a file count as lines. They are landmarks too. */
export interface Drift {
  readonly before: readonly string[];
  readonly after: readonly string[];
  readonly landmarks: readonly Landmark[];
  readonly runs: readonly KeptLines[];
  /** How often a line stood in the earlier text. */
  readonly countOf: (line?: string) => number;
}

/** The edits of one request ask for the same two texts, one after another. */
let latestAsked: { earlier: string; text: string; drift: Drift } | undefined;

export function driftOf(earlier: string, text: string): Drift {
  if (latestAsked?.earlier !== earlier || latestAsked.text !== text)
    latestAsked = { earlier, text, drift: compared(earlier, text) };
  return latestAsked.drift;
}

function compared(earlier: string, text: string): Drift {
  const [before, after] = [framed(earlier), framed(text)];
  const [were, are] = [placesIn(before), placesIn(after)];
  const countOf = (line?: string) => were.get(line)?.length ?? 0;
  const landmarks: Landmark[] = [];
  const runs: KeptLines[] = [];
  const latest = new Map<number, KeptLines>();

  function runAt(line: number, shift: number): KeptLines {
    const known = latest.get(shift);
    if (known && line <= known.last) return known;
    const isKept = (at: number) => at in before && before[at] === after[at + shift];
    const run = { first: line, last: line, shift, hasLandmark: false };
    while (isKept(run.first - 1)) run.first--;
    while (isKept(run.last + 1)) run.last++;
    latest.set(shift, run);
    runs.push(run);
    return run;
  }

  for (const [line, content] of before.entries()) {
    const places = (countOf(content) === 1 && /[\p{L}\p{N}]/u.test(content) && are.get(content)) || [];
    for (const now of places) {
      const run = runAt(line, now - line);
      if (places.length > 1) continue;
      run.hasLandmark = true;
      landmarks.push({ line, now });
    }
  }
  return { before, after, landmarks, runs, countOf };
}

const framed = (text: string) => ["\nstart", ...splitLines(text).map((line) => line.replace(/\r?\n$/, "")), "\nend"];

const placesIn = (lines: readonly string[]) => groupBy([...lines.keys()], (line) => lines[line]);

/** Whether the lines on the two sides of a run were neighbours. */
export function isInserted({ runs }: Drift, run: KeptLines): boolean {
  const { first, last } = shifted(run, run.shift);
  const [above, below] = [first - 1, last + 1].map((line) =>
    runs.find((each) => each.hasLandmark && holds(each, line - each.shift)),
  );
  return Boolean(above && below && above.first < below.first && below.first <= above.last + 1);
}

/** The nearest above and below. The list must have the start and the end of the file. */
export const around = (landmarks: readonly Landmark[], { first, last }: LineRange) =>
  [landmarks.findLast(({ line }) => line < first), landmarks.find(({ line }) => line > last)] as [Landmark, Landmark];

export const holds = ({ first, last }: LineRange, line: number) => first <= line && line <= last;

export const shifted = ({ first, last }: LineRange, shift: number) => ({ first: first + shift, last: last + shift });

/** The numbers of the lines in a range, or in both of two. */
export function linesIn(a: LineRange, b = a): number[] {
  const first = Math.max(a.first, b.first);
  return Array.from({ length: Math.min(a.last, b.last) - first + 1 }, (_, step) => first + step);
}
