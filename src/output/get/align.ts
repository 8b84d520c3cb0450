import { diffArrays } from "diff";

/** A line that two texts share, by its 0-based index in each. */
export type LinePair = readonly [before: number, after: number];

/** Aligning takes time in proportion to the number of edits, and to its square. */
const MOST_EDITS = 2000;
const TIMEOUT_MS = 5000;

/** The shared lines, in order. When there are too many edits to align, only the shared start and end are kept. */
export function alignLines(
  before: readonly string[],
  after: readonly string[],
): { pairs: LinePair[]; isMinimal: boolean } {
  const shorter = Math.min(before.length, after.length);
  let [head, tail] = [0, 0];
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

/** A line that only one side has cannot pair, and leaving those out makes logs full of timestamps cheap. */
function alignMiddle(before: readonly string[], after: readonly string[]): LinePair[] | undefined {
  const [left, right] = [sharedIndexes(before, after), sharedIndexes(after, before)];
  const changes = diffArrays(
    left.map((index) => before[index]),
    right.map((index) => after[index]),
    { maxEditLength: MOST_EDITS, timeout: TIMEOUT_MS },
  );
  let [passedLeft, passedRight] = [0, 0];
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
