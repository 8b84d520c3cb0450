import { alignLines } from "../../output/get/align";
import type { LineRange } from "../../text/ranges";
import { splitLines } from "../excerpt";

/** Lines that differ. A side that has none ends before it starts. */
export interface EditHunk {
  readonly before: LineRange;
  readonly after: LineRange;
}

export function hunksOf(before: string, after: string): EditHunk[] {
  const [left, right] = [splitLines(before), splitLines(after)];
  const hunks: EditHunk[] = [];
  let [fromLeft, fromRight] = [0, 0];
  for (const [toLeft, toRight] of [...alignLines(left, right).pairs, [left.length, right.length] as const]) {
    if (toLeft > fromLeft || toRight > fromRight)
      hunks.push({ before: { first: fromLeft + 1, last: toLeft }, after: { first: fromRight + 1, last: toRight } });
    [fromLeft, fromRight] = [toLeft + 1, toRight + 1];
  }
  return hunks;
}
