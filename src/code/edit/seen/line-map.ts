// Maps the lines of a file's earlier text to its current one, and says when a mapping cannot be trusted.
//
// Equal lines alone prove nothing, since code repeats itself. So the map rests on unique lines, which have a word and
// stand once in each text, as in patience diff. Around each grows a run of lines that are also unchanged.
//
// Only the two texts are compared, so a copy whose original was deleted counts as a move.

import { groupBy } from "../../../text/lists";
import type { LineRange } from "../../../text/ranges";
import { splitLines } from "../../excerpt";

/** A line that stands once in each text: its number then, and now. */
interface UniqueLine {
  readonly line: number;
  readonly now: number;
}

/** Neighbouring lines of the earlier text that are still neighbours, around a line that stood once there. */
interface Run extends LineRange {
  /** How far the run has moved down. */
  readonly shift: number;
  /** False if all its lines now stand in another place too: it is a copy, or has one. */
  hasUniqueLine: boolean;
}

export interface LineMap {
  /** The lines by their numbers. The start and the end of the file are entries too, and count as unique lines. */
  readonly before: readonly string[];
  readonly after: readonly string[];
  readonly uniqueLines: readonly UniqueLine[];
  readonly runs: readonly Run[];
  /** How often a line stood in the earlier text. */
  readonly countBefore: (line?: string) => number;
}

export type LineMapper = (earlier: string, text: string) => LineMap;

export interface FollowedLines {
  /** Where the target is now. With a doubt, the lines that stand where it was. */
  readonly lines: LineRange;
  readonly doubt?: "changed" | "ambiguous";
}

/** How many unique neighbours prove that a run is the original. A copy gains a few wherever its original is edited. */
const ENOUGH_NEIGHBOURS = 4;

export function mapLines(earlier: string, text: string): LineMap {
  const [before, after] = [numberLines(earlier), numberLines(text)];
  const [placesBefore, placesAfter] = [groupPlaces(before), groupPlaces(after)];
  const countBefore = (line?: string) => placesBefore.get(line)?.length ?? 0;
  const uniqueLines: UniqueLine[] = [];
  const runs: Run[] = [];
  const latestByShift = new Map<number, Run>();

  function growRun(line: number, shift: number): Run {
    const known = latestByShift.get(shift);
    if (known && line <= known.last) return known;
    const isKept = (at: number) => at in before && before[at] === after[at + shift];
    const run = { first: line, last: line, shift, hasUniqueLine: false };
    while (isKept(run.first - 1)) run.first--;
    while (isKept(run.last + 1)) run.last++;
    latestByShift.set(shift, run);
    runs.push(run);
    return run;
  }

  for (const [line, content] of before.entries()) {
    if (countBefore(content) !== 1 || !/[\p{L}\p{N}]/u.test(content)) continue;
    const places = placesAfter.get(content) ?? [];
    for (const now of places) {
      const run = growRun(line, now - line);
      if (places.length > 1) continue;
      run.hasUniqueLine = true;
      uniqueLines.push({ line, now });
    }
  }
  return { before, after, uniqueLines, runs, countBefore };
}

/** Makes a `mapLines` that remembers its last answer, since the edits of one request ask about the same two texts. */
export function makeLineMapper(): LineMapper {
  let last: { earlier: string; text: string; map: LineMap } | undefined;
  return (earlier, text) => {
    if (last?.earlier !== earlier || last.text !== text) last = { earlier, text, map: mapLines(earlier, text) };
    return last.map;
  };
}

/** Finds where lines of the earlier text are now. One run with a unique line must hold them all, beyond doubt. */
export function followLines(map: LineMap, target: LineRange): FollowedLines {
  const holders = map.runs.filter((run) => hasLine(run, target.first) && hasLine(run, target.last));
  const original = holders.find((run) => run.hasUniqueLine);
  const lines = original && shiftRange(target, original.shift);
  if (lines && !isDoubtful(map, target, lines)) return { lines };

  const [above, below] = findNearestAround(map.uniqueLines, target);
  const last = above.now < below.now ? below.now : above.now + target.last - above.line;
  return { lines: { first: above.now, last }, doubt: holders.length > 0 ? "ambiguous" : "changed" };
}

/**
 * Whether `place`, in the current text, may be other lines than those that stood at `target`. A plain move is no
 * cause to think so. The rules apply in order; in their examples, the target is `save();` in
 *
 *     function add() {
 *       check();
 *       save();
 *       log("added");
 *     }
 */
export function isDoubtful(map: LineMap, target: LineRange, place: LineRange): boolean {
  const { before, after, uniqueLines, runs, countBefore } = map;
  const ownRuns = runs.filter((run) => listLines(run, target).some((line) => hasLine(place, line + run.shift)));
  const isNeighbour = ({ line }: UniqueLine) => !hasLine(target, line) && ownRuns.some((run) => hasLine(run, line));
  const neighbours = uniqueLines.filter(isNeighbour);

  // 1. Sure: unique lines have come along on both sides. `check();` is still above it, and `log("added");` below.
  const isHeldAbove = neighbours.some(({ line }) => line < target.first);
  if (isHeldAbove && neighbours.some(({ line }) => line > target.last)) return false;

  // 2. Doubt: the place can as well be traced to lines outside the target. Everything from `save();` down to the
  // `save();` of the next function was deleted, and nothing tells which of the two is left.
  const { isBlock, isFilled, isDistinct } = examineTarget(map, target);
  const origins = runs.flatMap((run) => (run.hasUniqueLine ? listLines(run, shiftRange(place, -run.shift)) : []));
  if (!isBlock && origins.some((line) => !hasLine(target, line) && isFilled(line))) return true;

  // The gap is where the target would be had it not moved: between the nearest unique lines that are not its own.
  const others = uniqueLines.filter((each) => !isNeighbour(each) || each.line === 0 || each === uniqueLines.at(-1));
  const [above, below] = findNearestAround(others, target);
  const gap = { first: above.now + 1, last: below.now - 1 };
  const isInGap = hasLine(gap, place.first) && hasLine(gap, place.last);

  // 3. Doubt: part of the target stands elsewhere too, as when `add` was duplicated, and that is not shown to be the
  // copy. A copy has no unique line, and either lies outside the gap or was plainly pasted between old neighbours.
  for (const run of runs) {
    // A line such as `}` recurs by chance, so in these cases only a line that stood once counts as a twin.
    const counts = isBlock || (isInGap && run.hasUniqueLine) ? isDistinct : isFilled;
    const twins = listLines(run, target).flatMap((line) => (counts(line) ? line + run.shift : []));
    if (twins.every((line) => hasLine(place, line))) continue;
    if (run.hasUniqueLine) return true;
    const isFar = isInGap && !twins.some((line) => hasLine(gap, line));
    if (!isFar && !(neighbours.length >= ENOUGH_NEIGHBOURS && wasInserted(map, run))) return true;
  }

  // 4. Sure: it has no rival, and it stands in the gap or has kept a neighbour, as when only `log` was reworded.
  if (isInGap || neighbours.length > 0) return false;

  // 5. It has moved without its neighbours. That is in doubt if the gap has a new line, such as `saveAll();`, which may
  // be the original rewritten; or if the place differs from the target and no run leads to it.
  const gapHasNewLine = after.some((line, at) => hasLine(gap, at) && countBefore(line) === 0);
  const isSame = listLines(target).every((line) => before[line] === after[line - target.first + place.first]);
  return gapHasNewLine || (!isSame && ownRuns.length === 0);
}

/** Says which of the target's lines count as evidence. Where none passes a test, the next wider test applies. */
function examineTarget({ before, countBefore }: LineMap, target: LineRange) {
  const lines = listLines(target);
  /** The width of a line's indent, or -1 for a blank line and for the start and the end of the file. */
  const depthAt = (line: number) => (before[line]?.startsWith("\n") ? -1 : (before[line] ?? "").search(/\S/));
  const ifAny = (test: (line: number) => boolean) => (lines.some(test) ? test : undefined);
  const isFilled = ifAny((line) => depthAt(line) >= 0) ?? (() => true);
  const depth = depthAt(target.first);
  return {
    isFilled,
    /** Filled, and stood only once in the earlier text. */
    isDistinct: ifAny((line) => isFilled(line) && countBefore(before[line]) === 1) ?? isFilled,
    /**
     * Set apart, as a function is. Its last `}` is its own, even where that of a deleted neighbour would read the same.
     */
    isBlock:
      lines.length > 1 &&
      lines.every((line) => !isFilled(line) || depthAt(line) >= depth) &&
      [target.first - 1, target.last + 1].every((line) => depthAt(line) < depth),
  };
}

/** Whether a run was put between two lines that were neighbours in the earlier text. */
function wasInserted({ runs }: LineMap, run: Run): boolean {
  const { first, last } = shiftRange(run, run.shift);
  const [above, below] = [first - 1, last + 1].map((line) =>
    runs.find((each) => each.hasUniqueLine && hasLine(each, line - each.shift)),
  );
  return Boolean(above && below && above.first < below.first && below.first <= above.last + 1);
}

/** The nearest unique lines above and below a range. The list must have the start and the end of the file. */
function findNearestAround(lines: readonly UniqueLine[], { first, last }: LineRange): [UniqueLine, UniqueLine] {
  const above = lines.findLast(({ line }) => line < first);
  const below = lines.find(({ line }) => line > last);
  return [above as UniqueLine, below as UniqueLine];
}

/** The lines between marks for the start and the end. The marks hold a newline, so no line can equal them. */
function numberLines(text: string): string[] {
  return ["\nstart", ...splitLines(text).map((line) => line.replace(/\r?\n$/, "")), "\nend"];
}

const groupPlaces = (lines: readonly string[]) => groupBy([...lines.keys()], (line) => lines[line]);

export const hasLine = ({ first, last }: LineRange, line: number) => first <= line && line <= last;

export const shiftRange = ({ first, last }: LineRange, shift: number) => ({ first: first + shift, last: last + shift });

/** The numbers of the lines in a range, or of those that two ranges share. */
export function listLines(range: LineRange, other = range): number[] {
  const first = Math.max(range.first, other.first);
  return Array.from({ length: Math.min(range.last, other.last) - first + 1 }, (_, step) => first + step);
}
