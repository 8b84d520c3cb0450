import { bestFirst, groupBy } from "../../../text/lists";
import { type Fact, Rank } from "../../fact";
import { formOf, noveltyAmong } from "../search/alike";
import { editOf } from "./edit";
import type { FileDiff } from "./files";
import type { DiffHunk } from "./hunk";
import { isGenerated, isSecondary } from "./kinds";
import { hunkWordings } from "./wordings";

const LEADING = 5;
const SWEEP = 8;
const SMALL_EDIT = 8;
const MAX_HUNKS = 200;

export type HunkFact = Omit<Fact, "under">;

export function exactHunk({ head, body }: DiffHunk): HunkFact {
  const text = [head, ...body].map(({ text }) => text).join("\n");
  return {
    lines: [head.number, head.number + body.length],
    wordings: [{ text, rank: Rank.detail, shows: body.length + 1 }],
  };
}

/** Facts for the hunks that deserve room. Of hunks that make the same change, one stands for all. */
export function chosenHunks(files: readonly FileDiff[]): Map<DiffHunk, HunkFact> {
  const all = files
    .filter(({ path }) => !isGenerated(path))
    .flatMap((file) =>
      file.hunks.map((hunk) => ({ hunk, file, path: file.path, text: hunk.changes.join("\n"), edit: editOf(hunk) })),
    );
  const novelty = noveltyAmong(all.map(({ text }) => text));
  const kinds = [
    ...groupBy(all, (one) =>
      one.edit.length > 0 && one.edit.length <= SMALL_EDIT ? one.edit.join(" ") : formOf(one),
    ).values(),
  ];
  const groups = kinds.flatMap((group) => (isSweeping(group) ? [group] : group.map((one): typeof group => [one])));
  const swept = new Set(groups.flatMap((group) => (group.length > 1 ? group[0].edit : [])));
  const ranked = bestFirst(
    groups,
    ([{ hunk, file, text }, ...alike]) =>
      importance(hunk, file) + novelty(text) / 2 + Math.min(3, Math.log2(alike.length + 1)),
  );
  return new Map(
    ranked.slice(0, MAX_HUNKS).map(([{ hunk, file, edit }, ...alike], priority) => {
      const own = new Set(edit.filter((token) => !swept.has(token)));
      const rank = hunk.hasConflict ? Rank.failure : priority < LEADING ? Rank.notable : Rank.detail;
      const wordings = hunkWordings(hunk, isDeleted(file) ? Rank.extra : rank, alike.length, own);
      return [hunk, { lines: [hunk.head.number, hunk.head.number + hunk.body.length], priority, wordings }];
    }),
  );
}

/** A few hunks that look alike may differ in just the value that matters. */
const isSweeping = (group: readonly { hunk: DiffHunk }[]) => group.length >= SWEEP && !group[0]?.hunk.hasConflict;
const isDeleted = ({ notes }: FileDiff) => notes.some((note) => note.startsWith("deleted file"));

/** A small edit to existing code changes behaviour most quietly. */
function importance({ changes, added, hasConflict }: DiffHunk, file: FileDiff): number {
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
