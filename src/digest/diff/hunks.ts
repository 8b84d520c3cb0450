import { clip } from "../../text/clip";
import { counted, grouped } from "../../text/words";
import { type Fact, Rank, type Wording } from "../fact";
import { bestFirst, groupAlike, noveltyAmong } from "../search/alike";
import type { FileDiff, Hunk } from "./files";
import { isGenerated, isSecondary } from "./kinds";

const LEADING = 5;
const MAX_HUNKS = 200;
const BRIEF_LINES = 8;
const LONG_LINES = 60;
const WIDTH = 200;

export type HunkFact = Omit<Fact, "under">;

export function exactHunk({ head, body }: Hunk): HunkFact {
  const text = [head, ...body].map(({ text }) => text).join("\n");
  return {
    lines: [head.number, head.number + body.length],
    wordings: [{ text, rank: Rank.detail, shows: body.length + 1 }],
  };
}

/** Facts for the hunks that deserve room. Of hunks that make the same change, one stands for all. */
export function chosenHunks(files: readonly FileDiff[]): Map<Hunk, HunkFact> {
  const all = files
    .filter(({ path }) => !isGenerated(path))
    .flatMap((file) => file.hunks.map((hunk) => ({ hunk, file, path: file.path, text: hunk.changes.join("\n") })));
  const novelty = noveltyAmong(all.map(({ text }) => text));
  const groups = groupAlike(all).flatMap((group) =>
    isSweeping(group) ? [group] : group.map((one) => [one] as typeof group),
  );
  const ranked = bestFirst(
    groups,
    ([{ hunk, file, text }, ...alike]) =>
      importance(hunk, file) + novelty(text) / 2 + Math.min(3, Math.log2(alike.length + 1)),
  );
  return new Map(
    ranked.slice(0, MAX_HUNKS).map(([{ hunk, file }, ...alike], priority) => {
      const rank = hunk.hasConflict ? Rank.failure : priority < LEADING ? Rank.notable : Rank.detail;
      const wordings = wordingsOf(hunk, isDeleted(file) ? Rank.extra : rank, alike.length);
      return [hunk, { lines: [hunk.head.number, hunk.head.number + hunk.body.length], priority, wordings }];
    }),
  );
}

/** A few hunks that look alike may differ in just the value that matters. */
const isSweeping = (group: readonly { hunk: Hunk }[]) => group.length > 3 && !group[0]?.hunk.hasConflict;
const isDeleted = ({ notes }: FileDiff) => notes.some((note) => note.startsWith("deleted file"));

/** A small edit to existing code changes behaviour most quietly. */
function importance({ changes, added, hasConflict }: Hunk, file: FileDiff): number {
  const side = (sign: string) =>
    changes.map((text) => (text[0] === sign ? text.slice(1).replace(/\s+/g, "") : "")).join("");
  const isCosmetic =
    side("+") === side("-") || changes.every((text) => /^.\s*(?:$|\/\/|\/?\*|# |import |from |use )/.test(text));
  return (
    (hasConflict ? 100 : 0) +
    (added < changes.length ? 3 : 0) -
    (isCosmetic ? 6 : 0) -
    (isSecondary(file.path) ? 3 : 0) -
    (isDeleted(file) ? 10 : 0) -
    Math.log2(changes.length + 1) / 2 -
    Math.log2(file.hunks.length) / 2
  );
}

/** The first changed lines, then more of them, then the context too. */
function wordingsOf({ head, body, changes, added, hasConflict }: Hunk, rank: Rank, alike: number): Wording[] {
  const title = clip(head.text, 100) + (alike > 0 ? `  (+${grouped(alike)} alike)` : "");
  const word = (shown: readonly string[], of: number, least: Rank): Wording => {
    const more = of > shown.length ? [`… ${counted(of - shown.length, "more line")}`] : [];
    const text = [title, ...shown.map((line) => clip(line, WIDTH)), ...more].join("\n");
    return { text, rank: Math.max(rank, least) as Rank, shows: shown.length + 1 };
  };
  const whole = body.map(({ text }) => text);
  if (hasConflict) {
    const marked = whole.slice(
      whole.findIndex((text) => text.includes("<<<<<<<")),
      whole.findLastIndex((text) => text.includes(">>>>>>>")) + 1 || undefined,
    );
    return [BRIEF_LINES, LONG_LINES].map((count, depth) =>
      word(marked.slice(0, count), marked.length, depth ? Rank.notable : rank),
    );
  }
  // Half of the room goes to each side, or a rewrite would show only what it removed.
  const balanced = (count: number) => {
    let removals = Math.max(count / 2, count - added);
    return changes.filter((text) => text[0] !== "-" || removals-- > 0).slice(0, count);
  };
  return [
    word(balanced(BRIEF_LINES), changes.length, rank),
    ...(changes.length > BRIEF_LINES ? [word(balanced(LONG_LINES), changes.length, Rank.routine)] : []),
    ...(whole.length <= LONG_LINES ? [word(whole, whole.length, Rank.extra)] : []),
  ];
}
