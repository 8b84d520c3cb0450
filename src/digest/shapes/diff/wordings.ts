import { clip } from "../../../text/clip";
import { bestFirst } from "../../../text/lists";
import { formatCount, pluralize } from "../../../text/words";
import { Rank, type Wording } from "../../fact";
import { tokensOf } from "./edit";
import type { DiffHunk } from "./hunk";

const BRIEF_LINES = 8;
const LONG_LINES = 60;
const WIDTH = 200;

/** A few changed lines, then more, then the context too. `ownEdit` is what sets this hunk apart from the others. */
export function hunkWordings(
  { head, body, changes, added, hasConflict }: DiffHunk,
  rank: Rank,
  alike: number,
  ownEdit: ReadonlySet<string>,
): Wording[] {
  const title = clip(head.text, 100) + (alike > 0 ? `  (+${formatCount(alike)} alike)` : "");
  const word = (shown: readonly string[], of: number, least: Rank): Wording => {
    const more = of > shown.length ? [`… ${pluralize(of - shown.length, "more line")}`] : [];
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
  const telling = bestFirst([...changes.entries()], ([, text]) =>
    Number(tokensOf(text).some((token) => ownEdit.has(text[0] + token))),
  );
  // Half of the room goes to each side, or a rewrite would show only what it removed.
  const balanced = (count: number) => {
    const room = {
      removed: Math.max(count / 2, count - added),
      added: Math.max(count / 2, count - changes.length + added),
    };
    const kept = telling.filter(([, text]) => room[text[0] === "-" ? "removed" : "added"]-- > 0);
    return kept.sort(([a], [b]) => a - b).map(([, text]) => text);
  };
  return [
    word(balanced(BRIEF_LINES), changes.length, rank),
    ...(changes.length > BRIEF_LINES ? [word(balanced(LONG_LINES), changes.length, Rank.routine)] : []),
    ...(whole.length <= LONG_LINES ? [word(whole, whole.length, Rank.extra)] : []),
  ];
}
