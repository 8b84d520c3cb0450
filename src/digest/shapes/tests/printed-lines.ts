// Words what a test run printed beside its results: its warnings, and the output of the tests themselves.

import { clip } from "../../../text/clip";
import { groupBy } from "../../../text/lists";
import { formatCount } from "../../../text/words";
import { type Fact, Rank } from "../../fact";
import { rateTrouble, Trouble } from "../../recognise/severity";
import type { Line } from "../../stream";
import { isFrame } from "./report";

const WIDTH = 260;
const KINDS = 6;
const QUOTED_SOURCE = /^[\s>]*\d* ?\|/;

/** One line of the output after its number, without its padding. */
export function trimmedLineFact({ number, text }: Line, rank: Rank, note = ""): Fact {
  const wordings = [{ text: `${clip(text.trim().replace(/ {5,}/g, " "), WIDTH)}${note}`, rank, shows: 1 }];
  return { lines: [number, number], label: "line", wordings };
}

/** Each distinct warning once, wherever it was raised. */
export function testWarningFacts(warnings: readonly Line[]): Fact[] {
  return firstOfEach(
    warnings,
    (text) => text.replace(/^\s*\S+:\d+:|\d+/g, ""),
    (index) => (index < KINDS ? Rank.notable : Rank.extra),
  );
}

/** What tests printed: the lines that sound like trouble, and a few of the rest, since someone may be debugging. */
export function printedFacts(printed: readonly Line[]): Fact[] {
  const lines = printed.filter(({ text }) => text.trim() && !QUOTED_SOURCE.test(text) && !isFrame(text));
  const bySound = groupBy(lines, ({ text }) => rateTrouble(text) !== Trouble.none);
  const splitWords = (text: string) => text.replace(/\d\w*/g, "").trim().split(/\s+/);
  return [
    ...firstOfEach(
      bySound.get(true) ?? [],
      (text) => splitWords(text).join(),
      () => Rank.notable,
    ),
    ...firstOfEach(
      bySound.get(false) ?? [],
      (text) => splitWords(text).slice(0, 2).join(),
      () => Rank.extra,
    ),
  ];
}

/** The first line of each kind, with a count of the others. The rarest kinds come first. */
function firstOfEach(
  lines: readonly Line[],
  findKind: (text: string) => string,
  rankAt: (index: number) => Rank,
): Fact[] {
  return [...groupBy(lines, ({ text }) => findKind(text)).values()]
    .sort((a, b) => a.length - b.length)
    .slice(0, KINDS * 2)
    .map((same, index) =>
      trimmedLineFact(same[0], rankAt(index), same.length > 1 ? ` (+${formatCount(same.length - 1)} similar)` : ""),
    );
}
