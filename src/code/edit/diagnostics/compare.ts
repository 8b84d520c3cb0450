// Tells new findings from old ones, whose lines may have shifted, moved or been edited.

import { alignLines } from "../../../output/get/align";
import { groupBy } from "../../../text/lists";
import type { ServerDiagnostic } from "./protocol";

export interface Checked {
  readonly text: string;
  readonly findings: readonly ServerDiagnostic[];
}

export function newFindings(before: Checked, after: Checked): ServerDiagnostic[] {
  const [oldLines, newLines] = [linesOf(before), linesOf(after)];
  const { pairs } = alignLines(oldLines, newLines);
  // A place is a line that stayed, or the gap between two such lines.
  const place = (side: 0 | 1, line: number) => {
    const index = pairs.findLastIndex((pair) => pair[side] <= line);
    return pairs[index]?.[side] === line ? index : index + 0.5;
  };
  const unpaired = withoutPairs([before.findings, after.findings], place);
  return withoutPairs(unpaired, (side, line) => (side ? newLines : oldLines)[line])[1];
}

const linesOf = ({ text }: Checked) => text.split(/\r\n?|\n/).map((line) => line.trim());

/** Each old finding cancels one new one that says the same, on a line with the same mark. */
function withoutPairs(
  [old, current]: [readonly ServerDiagnostic[], readonly ServerDiagnostic[]],
  markOf: (side: 0 | 1, line: number) => unknown,
): [ServerDiagnostic[], ServerDiagnostic[]] {
  const keyOf = (side: 0 | 1, { range, severity, message }: ServerDiagnostic) =>
    JSON.stringify([markOf(side, range.start.line), severity, message.replace(/\bline \d+|:\d+/g, "")]);
  const waiting = groupBy(old, (finding) => keyOf(0, finding));
  const fresh = current.filter((finding) => !waiting.get(keyOf(1, finding))?.shift());
  return [[...waiting.values()].flat(), fresh];
}
