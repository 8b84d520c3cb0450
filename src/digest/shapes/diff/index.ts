// The diff shape: unified and combined diffs, and the commits that they belong to.

import { sumBy } from "../../../text/lists";
import { isGenerated } from "../../recognise/file-kind";
import type { ClaimedRange, Shape } from "../../shape";
import { totalsFact } from "../../shape";
import type { Line } from "../../stream";
import { isShownExactly } from "../../stream";
import { commitAt, readCommits, shortId } from "../git/commits";
import { describeDiffTotals, diffFacts } from "./file-facts";
import { type FileDiff, readFileDiffs } from "./parse";

const DIFF = /\n(?:diff -|@@+ -\d|Only in )/;
/** The start of a hunk that was not read, in unified, normal or context format. */
const STRAY_HUNK = /^(?:@@|[+-](?!-*\s*$)|diff {2}|\d+(?:,\d+)?[acd]\d|\*{3})/;
/** What a test runner puts where a diff has its paths: `--- expected` and `+++ actual`. */
const COMPARED_VALUE = /^(?:expected|actual|got|want|received|left|right)\b[^./]*$/i;

/**
 * A diff that was asked for keeps every hunk exactly, but for those of generated files, or else is not claimed. Any
 * other diff is cut down to the hunks that matter most.
 */
export const diffShape: Shape = {
  name: "diff",
  claim(stream, { askedFor, failed }) {
    if (!DIFF.test(stream.sample)) return undefined;
    const lines = stream.lines();
    const files = readFileDiffs(lines);
    const commits = readCommits(outside(lines, files), new Set(files.map(({ first }) => first)));
    const parts = [...commits, ...files].sort((a, b) => a.first - b.first);
    // A blank line after a commit or a file is claimed with it.
    const blanks = new Set(lines.flatMap(({ number, text }) => (text === "" ? number : [])));
    const ranges = parts.map(({ first, last }): ClaimedRange => [first, blanks.has(last + 1) ? last + 1 : last]);
    // A word diff has the same hunk heads, but no signs before its lines.
    // A word diff has the same heads, but no signs.
    const hunks = files.flatMap((file) => file.hunks);
    if (files.length === 0 || hunks.filter(({ changes }) => changes.length === 0).length > hunks.length / 2)
      return undefined;

    const isAskedFor = askedFor.includes("diff");
    if (isAskedFor) {
      const isWhole = hunks.every((hunk) => hunk.isWhole);
      const hasStrays = outside(lines, parts).some(({ text }) => STRAY_HUNK.test(text));
      const written = outside(
        lines,
        files.filter(({ path }) => isGenerated(path)),
      );
      if (!isWhole || hasStrays || !isShownExactly(stream, written)) return undefined;
    } else {
      const share = sumBy(ranges, ([first, last]) => last - first + 1) / lines.length;
      if (isQuoted(files, share, failed && parts[0]?.first !== 1)) return undefined;
    }
    const span = [ranges[0]?.[0] ?? 1, ranges.at(-1)?.[1] ?? 1] as const;
    const totals = totalsFact(stream, span, describeDiffTotals(files, commits));
    const ownerOf = (line: number) => {
      const file = files.find(({ first, last }) => first <= line && line <= last);
      const commit = (file || commitAt(commits, line)) && commits.findLast(({ first }) => first <= line);
      return [commit && shortId(commit), file?.path].filter(Boolean).join(" ");
    };
    return { lines: ranges, facts: [totals, ...diffFacts(files, commits, isAskedFor)], ownerOf };
  },
};

/** Whether a diff is part of a failure's report, and so belongs to the shape that reads the failure. */
function isQuoted(files: readonly FileDiff[], share: number, followsFailure: boolean): boolean {
  if (files.some(({ path, isAnnounced }) => !isAnnounced && COMPARED_VALUE.test(path))) return true;
  return share < 0.9 && (followsFailure || !files.some(({ isAnnounced }) => isAnnounced));
}

/** The lines that lie in none of `parts`, which are in rising order. */
function outside(lines: readonly Line[], parts: readonly { first: number; last: number }[]): Line[] {
  let next = 0;
  return lines.filter(({ number }) => {
    while ((parts[next]?.last ?? Infinity) < number) next++;
    return number < (parts[next]?.first ?? Infinity);
  });
}
