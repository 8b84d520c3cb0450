// What two texts of a file have in common. Equal lines alone prove nothing, since code repeats itself.

import { groupBy } from "../../../text/lists";
import type { LineRange } from "../../../text/ranges";
import { splitLines } from "../../excerpt";

/** A line that stands once in each text. */
interface Landmark {
  readonly line: number;
  readonly now: number;
}

/** Unchanged lines around one that stood once. A run without a landmark is a copy, or has one. */
interface KeptLines extends LineRange {
  /** How far it has moved down. */
  readonly shift: number;
  hasLandmark: boolean;
}

/** An index is a line number, as the start and the end of a file count as lines. They are landmarks too. */
interface LineMap {
  readonly before: readonly string[];
  readonly after: readonly string[];
  readonly landmarks: readonly Landmark[];
  readonly runs: readonly KeptLines[];
  /** How often a line stood in the earlier text. */
  readonly countOf: (line?: string) => number;
}

/** The edits of one request ask for the same two texts, one after another. */
let latestAsked: { earlier: string; text: string; drift: LineMap } | undefined;

export function mapLines(earlier: string, text: string): LineMap {
  if (latestAsked?.earlier !== earlier || latestAsked.text !== text)
    latestAsked = { earlier, text, drift: compared(earlier, text) };
  return latestAsked.drift;
}

function compared(earlier: string, text: string): LineMap {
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
function wasInserted({ runs }: LineMap, run: KeptLines): boolean {
  const { first, last } = shiftRange(run, run.shift);
  const [above, below] = [first - 1, last + 1].map((line) =>
    runs.find((each) => each.hasLandmark && hasLine(each, line - each.shift)),
  );
  return Boolean(above && below && above.first < below.first && below.first <= above.last + 1);
}

/** The nearest above and below. The list must have the start and the end of the file. */
const findLandmarksAround = (landmarks: readonly Landmark[], { first, last }: LineRange) =>
  [landmarks.findLast(({ line }) => line < first), landmarks.find(({ line }) => line > last)] as [Landmark, Landmark];

export const hasLine = ({ first, last }: LineRange, line: number) => first <= line && line <= last;

export const shiftRange = ({ first, last }: LineRange, shift: number) => ({ first: first + shift, last: last + shift });

/** The numbers of the lines in a range, or in both of two. */
export function listLines(a: LineRange, b = a): number[] {
  const first = Math.max(a.first, b.first);
  return Array.from({ length: Math.min(a.last, b.last) - first + 1 }, (_, step) => first + step);
}

// Finds lines of an old text in a newer one: a run with a landmark must hold them, and no other may have a claim.

interface Followed {
  /** With a doubt, those that now stand where the target was. */
  readonly lines: LineRange;
  readonly doubt?: "changed" | "ambiguous";
}

/** A copy has landmarks where its original was changed, so a few prove little. */
const FIRM_TIES = 4;

export function followLines(drift: LineMap, target: LineRange): Followed {
  const whole = drift.runs.filter((run) => hasLine(run, target.first) && hasLine(run, target.last));
  const heir = whole.find((run) => run.hasLandmark);
  const lines = heir && shiftRange(target, heir.shift);
  if (lines && !isDoubtful(drift, target, lines)) return { lines };
  const [above, below] = findLandmarksAround(drift.landmarks, target);
  const last = above.now < below.now ? below.now : above.now + target.last - above.line;
  return { lines: { first: above.now, last }, doubt: whole.length > 0 ? "ambiguous" : "changed" };
}

/** Whether `place` may hold other lines than the target's. A plain move is no cause to think so. */
export function isDoubtful(drift: LineMap, target: LineRange, place: LineRange): boolean {
  const { before, after, landmarks, runs, countOf } = drift;
  const own = runs.filter((run) => listLines(run, target).some((line) => hasLine(place, line + run.shift)));
  const isTie = ({ line }: Landmark) => !hasLine(target, line) && own.some((run) => hasLine(run, line));
  const ties = landmarks.filter(isTie);
  if (ties.some(({ line }) => line < target.first) && ties.some(({ line }) => line > target.last)) return false;

  // A deletion may have taken one end of the target, and equal lines have closed the gap.
  const { isBlock, isTelling, isDistinct } = traitsOf(drift, target);
  const sources = runs.flatMap((run) => (run.hasLandmark ? listLines(run, shiftRange(place, -run.shift)) : []));
  if (!isBlock && sources.some((line) => !hasLine(target, line) && isTelling(line))) return true;

  const others = landmarks.filter((each) => !isTie(each) || each.line === 0 || each === landmarks.at(-1));
  const [above, below] = findLandmarksAround(others, target);
  const gap = { first: above.now + 1, last: below.now - 1 };
  const isInOrder = hasLine(gap, place.first) && hasLine(gap, place.last);
  // Where part of the target stands elsewhere too, that must be shown to be the copy. A `}` recurs by chance.
  for (const run of runs) {
    const counts = isBlock || (isInOrder && run.hasLandmark) ? isDistinct : isTelling;
    const twins = listLines(run, target).flatMap((line) => (counts(line) ? line + run.shift : []));
    if (twins.every((line) => hasLine(place, line))) continue;
    const isFar = isInOrder && !twins.some((line) => hasLine(gap, line));
    if (run.hasLandmark || !(isFar || (ties.length >= FIRM_TIES && wasInserted(drift, run)))) return true;
  }
  if (isInOrder || ties.length > 0) return false;

  // It has moved without its neighbours, unless the original was rewritten and this only looks like it.
  const isSame = listLines(target).every((line) => before[line] === after[line - target.first + place.first]);
  return after.some((line, at) => hasLine(gap, at) && countOf(line) === 0) || (!isSame && own.length === 0);
}

function traitsOf({ before, countOf }: LineMap, target: LineRange) {
  const lines = listLines(target);
  const depthAt = (line: number) => (before[line]?.startsWith("\n") ? -1 : (before[line] ?? "").search(/\S/));
  const ifAny = (test: (line: number) => boolean) => (lines.some(test) ? test : undefined);
  const isTelling = ifAny((line) => depthAt(line) >= 0) ?? (() => true);
  const depth = depthAt(target.first);
  return {
    isTelling,
    isDistinct: ifAny((line) => isTelling(line) && countOf(before[line]) === 1) ?? isTelling,
    /** Such as a function. Its last `}` is its own, even where that of a deleted neighbour would read the same. */
    isBlock:
      lines.length > 1 &&
      lines.every((line) => !isTelling(line) || depthAt(line) >= depth) &&
      [target.first - 1, target.last + 1].every((line) => depthAt(line) < depth),
  };
}
