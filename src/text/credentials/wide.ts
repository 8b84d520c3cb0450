// Finds credentials in UTF-16 that was read as UTF-8, where a NUL stands between each two of their characters.

import { despiteColours, foundBetween } from "./coloured";
import type { Range } from "./mask";

/** The byte itself, or as a view or JSON spells it. */
const NUL = String.raw`(?:\0|\\x00|\\u0000)`;
const ANY_NUL = RegExp(NUL);
/** One that is a character away from the next or the last, unlike those that part the entries of `env -0`. */
const PADDING = RegExp(String.raw`${NUL}(?:(?=[^\0]${NUL})|(?<=${NUL}[^\0]${NUL}))`, "g");
/** Eight characters in a row, which is less than any credential has. */
const PADDED_RUN = RegExp(String.raw`(?:[^\0]${NUL}){8}`);
const WORD_BYTE = "[A-Za-z0-9+/]";
/** For each byte order, a NUL, or else what looks like a letter but has none on that side: half of a wider character. */
const HALVES = [`${WORD_BYTE}(?!${NUL})`, `(?<!${NUL})${WORD_BYTE}`].map((half) => RegExp(`(${NUL})|${half}`, "g"));

/** What `find` finds in the text as it is, and without that padding. In order. */
export function despitePadding<Found extends Range>(text: string, find: (plain: string) => Found[]): Found[] {
  const found = despiteColours(text, find);
  if (!ANY_NUL.test(text)) return found;
  // Such a half would join a token to a word that is not there.
  const parted = PADDED_RUN.test(text) ? HALVES.map((half) => text.replace(half, (_, nul) => nul ?? "?")) : [];
  const narrow = [text, ...parted].flatMap((each) =>
    foundBetween(each, PADDING, (plain) => despiteColours(plain, find)),
  );
  return [...found, ...narrow].sort((a, b) => a.start - b.start);
}
