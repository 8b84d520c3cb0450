import { clip } from "../../text/clip";
import { counted } from "../../text/words";
import { type Fact, Rank } from "../fact";
import type { Line } from "../stream";
import { Trouble, troubleOf } from "../trouble";

/** Some runners print totals for each package. Past this many, those that pass are counted. */
const PASSING = 6;
const FAILING = 12;

export const reportsFailure = ({ text }: Line) =>
  troubleOf(text.replace(/\s+/g, " ").replace(/\b0 tests failed|expected fail\w*/g, "")) === Trouble.failure;

/** The runner's own totals, with those that report failures first. */
export function totalsFacts(totals: readonly Line[]): Fact[] {
  const failing = totals.filter(reportsFailure);
  const passing = totals.filter((line) => !reportsFailure(line));
  const shown =
    totals.length <= PASSING && isOneBlock(totals)
      ? totals
      : [...ends(failing, FAILING), ...ends(passing, failing.length > 0 && passing.length > PASSING ? 2 : PASSING)];
  const facts = shown.map(({ number, text }): Fact => {
    const bare = text.replace(/^[\s=]+|(?<!=)=+$/g, "").replace(/\s+/g, " ");
    return { lines: [number, number], wordings: [{ text: clip(bare.trimEnd(), 240), rank: Rank.summary, shows: 1 }] };
  });
  const [first, last] = [totals[0], totals.at(-1)];
  if (!first || !last || shown.length === totals.length) return facts;
  const failingLeft = Math.max(0, failing.length - FAILING);
  const text = `(+${counted(totals.length - shown.length, "line")} of totals, ${failingLeft} with failures)`;
  return [...facts, { lines: [first.number, last.number], wordings: [{ text, rank: Rank.summary, shows: 0 }] }];
}

const isOneBlock = (totals: readonly Line[]) => (totals.at(-1)?.number ?? 0) - (totals[0]?.number ?? 0) <= PASSING;

const ends = (lines: readonly Line[], count: number) =>
  lines.length <= count ? lines : [...lines.slice(0, count / 2), ...lines.slice(-count / 2)];
