// Finds the lines that two texts share, for diffs of outputs and of edited files.

import { diffArrays } from "diff";

/** A line that two texts share, by its 0-based index in each. */
export type LinePair = readonly [before: number, after: number];

/** Aligning gives up past these, since its time grows with the square of the number of edits. */
const MOST_EDITS = 2000;
const TIMEOUT_MS = 5000;

/** The shared lines, in order. When there are too many edits to align, only the shared start and end are kept. */
export function alignLines(
  before: readonly string[],
  after: readonly string[],
): { pairs: LinePair[]; isMinimal: boolean } {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shorter && before[head] === after[head]) head++;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const middle = alignMiddle(before.slice(head, before.length - tail), after.slice(head, after.length - tail));
  const pairs = [
    ...Array.from({ length: head }, (_, index): LinePair => [index, index]),
    ...(middle ?? []).map(([left, right]): LinePair => [head + left, head + right]),
    ...Array.from(
      { length: tail },
      (_, index): LinePair => [before.length - tail + index, after.length - tail + index],
    ),
  ];
  return { pairs, isMinimal: middle !== undefined };
}

/**
 * Aligns what lies between the shared start and end. Lines that only one side has are left out first: they cannot pair,
 * and without them a log full of timestamps is cheap.
 */
function alignMiddle(before: readonly string[], after: readonly string[]): LinePair[] | undefined {
  const [left, right] = [sharedIndexes(before, after), sharedIndexes(after, before)];
  const changes = diffArrays(
    left.map((index) => before[index]),
    right.map((index) => after[index]),
    { maxEditLength: MOST_EDITS, timeout: TIMEOUT_MS },
  );
  let passedLeft = 0;
  let passedRight = 0;
  return changes?.flatMap(({ added, removed, count }) => {
    const [fromLeft, fromRight] = [passedLeft, passedRight];
    if (!added) passedLeft += count;
    if (!removed) passedRight += count;
    if (added || removed) return [];
    return left.slice(fromLeft, passedLeft).map((index, step): LinePair => [index, right[fromRight + step] ?? 0]);
  });
}

function sharedIndexes(lines: readonly string[], others: readonly string[]): number[] {
  const known = new Set(others);
  return [...lines.keys()].filter((index) => known.has(lines[index] ?? ""));
}
