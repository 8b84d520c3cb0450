// Groups a step's lines that say the same thing, and words each group as one fact.

import { clipMiddle } from "../../../text/clip";
import { groupBy, type NonEmpty } from "../../../text/lists";
import type { Fact, Rank } from "../../fact";
import type { Line } from "../../stream";

/** A word with a digit or a slash is a number, an id or a path. */
const VARIABLE = /[\d/\\]/;
/** A long rule or a row of dots, such as `========`. */
const RULE = /([.=_*─-])\1{5,}/g;
const COMPARED_WIDTH = 400;
const BRIEF_WIDTH = 200;
const FULL_WIDTH = 500;
const EXAMPLES = 5;

/** Groups the lines that differ only in numbers and paths, in order of first appearance. */
export function groupSimilarLines(lines: readonly Line[]): NonEmpty<Line>[] {
  const withoutVariables = ({ text }: Line) =>
    text.slice(0, COMPARED_WIDTH).replace(/\S+/g, (word) => (VARIABLE.test(word) ? "*" : word));
  return [...groupBy(lines, withoutVariables).values()];
}

/** Shows a group's first line at `rank`, as in `error: no disk 4 (+11 like it)`, and at `fuller` a few of the others. */
export function similarLinesFact(group: NonEmpty<Line>, rank: Rank, fuller: Rank): Fact {
  const [{ number, text }] = group;
  const examples = [...new Set(group.map(({ text }) => text.trimEnd()))].slice(0, EXAMPLES);
  const word = (texts: readonly string[], width: number) => {
    const more = group.length > texts.length ? ` (+${group.length - texts.length} like it)` : "";
    return texts.map((text) => clipMiddle(text.replace(RULE, "$1$1$1"), width)).join("\n") + more;
  };
  const wordings = [
    { rank, shows: 1, text: word([text.trimEnd()], BRIEF_WIDTH) },
    { rank: fuller, shows: examples.length, text: word(examples, examples.length > 1 ? BRIEF_WIDTH : FULL_WIDTH) },
  ];
  return { lines: [number, number], label: "line", wordings };
}
