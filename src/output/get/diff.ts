// `pith get --diff`: a unified diff of two stored outputs.

import { type ByteSource, chunks, readBytes } from "../../text/bytes";
import { PithError } from "../../text/errors";
import { asText } from "../../text/saved-text";
import { formatBytes, pluralize } from "../../text/words";
import { alignLines, type LinePair } from "./align";
import { countLines, shownLines } from "./stored-lines";
import type { StoredStream } from "./target";

const MOST_BYTES = 16 * 1024 ** 2;
const MOST_LINES = 250_000;
/** Unchanged lines on each side of a change. */
const CONTEXT = 3;

/** Lines that differ, from the pair `start` up to the pair `end`. */
interface Change {
  readonly start: LinePair;
  readonly end: LinePair;
}

/** A unified diff of the shown text of two streams. */
export function diffStreams(from: StoredStream, to: StoredStream): { text: string; identical: boolean } {
  const both = `${from.handle} and ${to.handle}`;
  if (haveSameBytes(from.source, to.source)) return { text: `[${both} are identical]\n`, identical: true };
  const [before, after] = [readLines(from), readLines(to)];
  const { pairs, isMinimal } = alignLines(before, after);
  const hunks = groupChanges([...pairs, [before.length, after.length]]).map((changes) =>
    formatHunk(changes, before, after),
  );
  const note = isMinimal ? "" : "[too many lines moved to align them, so unchanged lines are also marked - and +]\n";
  const text =
    hunks.length > 0
      ? `${note}--- ${from.handle}\n+++ ${to.handle}\n${hunks.join("")}`
      : `[${both} differ only in escapes, redraws, encoding, line ends, undecodable bytes or masked text]\n`;
  return { text, identical: false };
}

function haveSameBytes(first: ByteSource, second: ByteSource): boolean {
  if (first.size !== second.size) return false;
  let position = 0;
  for (const chunk of chunks(first)) {
    if (!chunk.equals(readBytes(second, position, position + chunk.length))) return false;
    position += chunk.length;
  }
  return true;
}

function readLines({ handle, source: bytes }: StoredStream): string[] {
  const source = asText(bytes);
  if (source.size <= MOST_BYTES && countLines(source) <= MOST_LINES) return shownLines(source);
  const limit = `${formatBytes(MOST_BYTES)} and ${pluralize(MOST_LINES, "line")}`;
  throw new PithError("refused", `the two differ, but ${handle} is over --diff's ${limit}; use --raw and diff`);
}

/** The changes between the shared lines, by hunk. Changes whose context would touch share one. */
function groupChanges(pairs: readonly LinePair[]): Change[][] {
  const groups: Change[][] = [];
  let start: LinePair = [0, 0];
  for (const end of pairs) {
    if (end[0] > start[0] || end[1] > start[1]) {
      const group = groups.at(-1);
      if (group && start[0] - (group.at(-1)?.end[0] ?? 0) <= 2 * CONTEXT) group.push({ start, end });
      else groups.push([{ start, end }]);
    }
    start = [end[0] + 1, end[1] + 1];
  }
  return groups;
}

function formatHunk(changes: readonly Change[], before: readonly string[], after: readonly string[]): string {
  const marked = (mark: string, lines: readonly string[]) => lines.map((line) => `${mark}${line}\n`).join("");
  const first = changes[0]?.start ?? [0, 0];
  const last = changes.at(-1)?.end ?? [0, 0];
  const lead = Math.min(CONTEXT, first[0]);
  const trail = Math.min(CONTEXT, before.length - last[0]);
  // The `12,7` of `@@ -12,7 +12,9 @@`. An empty extent names the line before it.
  const extent = (side: 0 | 1) => {
    const count = last[side] - first[side] + lead + trail;
    return `${first[side] - lead + (count > 0 ? 1 : 0)},${count}`;
  };
  const body = changes.map(({ start, end }, index) => {
    const kept = before.slice(end[0], changes[index + 1]?.start[0] ?? end[0] + trail);
    return marked("-", before.slice(start[0], end[0])) + marked("+", after.slice(start[1], end[1])) + marked(" ", kept);
  });
  return `@@ -${extent(0)} +${extent(1)} @@\n${marked(" ", before.slice(first[0] - lead, first[0]))}${body.join("")}`;
}
