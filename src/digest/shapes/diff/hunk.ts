import type { Line } from "../../stream";

export interface DiffHunk {
  readonly head: Line;
  readonly body: readonly Line[];
  /** The lines that are added or removed. */
  readonly changes: readonly string[];
  readonly added: number;
  /** It holds as many lines as its head says, each with its sign. */
  readonly isWhole: boolean;
  readonly isCutOff: boolean;
  readonly hasConflict: boolean;
}

export const HUNK_HEAD = /^(@@+) ((?:-\d+(?:,\d+)? )+\+\d+(?:,\d+)?) @@/;
const SIGNED = /^(?:[ +\\-]|$|diff )/;

/** The counts in the head say where a hunk ends, so that its text may look like anything. A merge has several parents. */
export function readHunk(lines: readonly Line[], start: number): DiffHunk {
  const head = lines[start] as Line;
  const [, marks = "", ranges = ""] = HUNK_HEAD.exec(head.text) ?? [];
  const parents = marks.length - 1;
  const left = ranges.split(" ").map((range) => Number(range.split(",")[1] ?? 1));
  const body: Line[] = [];
  const changes: string[] = [];
  let added = 0;
  let signs = "+".repeat(parents);
  for (
    let line = lines[start + 1];
    line?.number === head.number + body.length + 1;
    line = lines[start + 1 + body.length]
  ) {
    // A carriage return inside a line hides its sign, which is likeliest that of the line before.
    const isRedrawn =
      !SIGNED.test(line.text) &&
      !HUNK_HEAD.test(line.text) &&
      /^[ +-]/.test(lines[start + 2 + body.length]?.text ?? "");
    if (!isRedrawn) signs = line.text.slice(0, parents).padEnd(parents);
    if (!line.text.startsWith("\\ ")) {
      if (left.every((count) => count <= 0) || /[^ +-]/.test(signs)) break;
      const isRemoved = signs.includes("-");
      left.forEach((count, side) => {
        const isOnSide = side === parents ? !isRemoved : signs[side] === (isRemoved ? "-" : " ");
        if (isOnSide) left[side] = count - 1;
      });
      if (signs.trim() !== "") changes.push(line.text);
      if (signs.includes("+")) added++;
    }
    body.push(line);
  }
  const hasConflict = changes.some((text) => /^ ?\+[ +]?<{7}(?: |$)/.test(text));
  const isCutOff = left.some((count) => count !== 0);
  const isWhole = changes.length > 0 && !isCutOff && body.every(({ text }) => SIGNED.test(text));
  return { head, body, changes, added, hasConflict, isWhole, isCutOff };
}
