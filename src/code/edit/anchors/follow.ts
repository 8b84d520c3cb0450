// Finds lines of an old text in a newer one: a run with a landmark must hold them, and no other may have a claim.

import type { LineRange } from "../../../text/ranges";
import { around, type Drift, holds, isInserted, type Landmark, linesIn, shifted } from "./drift";

export interface Followed {
  /** With a doubt, those that now stand where the target was. */
  readonly lines: LineRange;
  readonly doubt?: "changed" | "ambiguous";
}

/** A copy has landmarks where its original was changed, so a few prove little. */
const FIRM_TIES = 4;

export function follow(drift: Drift, target: LineRange): Followed {
  const whole = drift.runs.filter((run) => holds(run, target.first) && holds(run, target.last));
  const heir = whole.find((run) => run.hasLandmark);
  const lines = heir && shifted(target, heir.shift);
  if (lines && !isDoubtful(drift, target, lines)) return { lines };
  const [above, below] = around(drift.landmarks, target);
  const last = above.now < below.now ? below.now : above.now + target.last - above.line;
  return { lines: { first: above.now, last }, doubt: whole.length > 0 ? "ambiguous" : "changed" };
}

/** Whether `place` may hold other lines than the target's. A plain move is no cause to think so. */
export function isDoubtful(drift: Drift, target: LineRange, place: LineRange): boolean {
  const { before, after, landmarks, runs, countOf } = drift;
  const own = runs.filter((run) => linesIn(run, target).some((line) => holds(place, line + run.shift)));
  const isTie = ({ line }: Landmark) => !holds(target, line) && own.some((run) => holds(run, line));
  const ties = landmarks.filter(isTie);
  if (ties.some(({ line }) => line < target.first) && ties.some(({ line }) => line > target.last)) return false;

  // A deletion may have taken one end of the target, and equal lines have closed the gap.
  const { isBlock, isTelling, isDistinct } = traitsOf(drift, target);
  const sources = runs.flatMap((run) => (run.hasLandmark ? linesIn(run, shifted(place, -run.shift)) : []));
  if (!isBlock && sources.some((line) => !holds(target, line) && isTelling(line))) return true;

  const others = landmarks.filter((each) => !isTie(each) || each.line === 0 || each === landmarks.at(-1));
  const [above, below] = around(others, target);
  const gap = { first: above.now + 1, last: below.now - 1 };
  const isInOrder = holds(gap, place.first) && holds(gap, place.last);
  // Where part of the target stands elsewhere too, that must be shown to be the copy. A `}` recurs by chance.
  for (const run of runs) {
    const counts = isBlock || (isInOrder && run.hasLandmark) ? isDistinct : isTelling;
    const twins = linesIn(run, target).flatMap((line) => (counts(line) ? line + run.shift : []));
    if (twins.every((line) => holds(place, line))) continue;
    const isFar = isInOrder && !twins.some((line) => holds(gap, line));
    if (run.hasLandmark || !(isFar || (ties.length >= FIRM_TIES && isInserted(drift, run)))) return true;
  }
  if (isInOrder || ties.length > 0) return false;

  // It has moved without its neighbours, unless the original was rewritten and this only looks like it.
  const isSame = linesIn(target).every((line) => before[line] === after[line - target.first + place.first]);
  return after.some((line, at) => holds(gap, at) && countOf(line) === 0) || (!isSame && own.length === 0);
}

function traitsOf({ before, countOf }: Drift, target: LineRange) {
  const lines = linesIn(target);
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
