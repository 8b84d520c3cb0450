// Words a runner's own totals, and tells whether they report a failure.

import { clip } from "../../../text/clip";
import { pluralize } from "../../../text/words";
import { type Fact, quoteFact, Rank, summaryFact } from "../../fact";
import { rateTrouble, Trouble } from "../../recognise/severity";
import type { Line } from "../../stream";

/** Some runners print totals for each package. Past this many, those that pass are counted. */
const PASSING = 6;
const FAILING = 12;
/** Lines of totals that are at most this far apart form a block. */
const GAP = 3;

/** Whether a line of totals says that something failed. `0 tests failed` and `2 expected failures` do not. */
export const reportsFailure = ({ text }: Line) =>
  rateTrouble(text.replace(/\s+/g, " ").replace(/\b0 tests failed|expected fail\w*/g, "")) === Trouble.failure;

/**
 * Blocks that report failures come first. If the command exited with 0 all the same, so do such lines within a block.
 */
export function testTotalsFacts(totals: readonly Line[], failed: boolean): Fact[] {
  const blocks = groupIntoBlocks(totals);
  const failing = blocks.filter((block) => block.some(reportsFailure));
  const passing = blocks.filter((block) => !block.some(reportsFailure));
  const shown = [
    ...keepEnds(failing, FAILING),
    ...keepEnds(passing, failing.length > 0 && passing.length > PASSING ? 2 : PASSING),
  ].flatMap((block) =>
    failed ? block : block.toSorted((a, b) => Number(reportsFailure(b)) - Number(reportsFailure(a))),
  );
  const facts = shown.map(({ number, text }): Fact => {
    const bare = text.replace(/^[\s=]+|(?<!=)=+$/g, "").replace(/\s+/g, " ");
    return quoteFact({ number, text: clip(bare.trimEnd(), 240) }, Rank.summary);
  });
  const [first, last] = [totals[0], totals.at(-1)];
  if (!first || !last || shown.length === totals.length) return facts;
  const failingLeft = totals.filter(reportsFailure).length - shown.filter(reportsFailure).length;
  const text = `(+${pluralize(totals.length - shown.length, "line")} of totals, ${failingLeft} with failures)`;
  return [...facts, summaryFact([first.number, last.number], text)];
}

/**
 * A few lines that stand together are one block, shown whole. A longer run is a list, with a block for each package.
 */
function groupIntoBlocks(totals: readonly Line[]): Line[][] {
  const blocks: Line[][] = [];
  for (const line of totals) {
    const open = blocks.at(-1);
    if (open && line.number - (open.at(-1)?.number ?? 0) <= GAP) open.push(line);
    else blocks.push([line]);
  }
  return blocks.flatMap((block) => (block.length <= PASSING ? [block] : block.map((line) => [line])));
}

const keepEnds = <Item>(items: readonly Item[], count: number) =>
  items.length <= count ? items : [...items.slice(0, count / 2), ...items.slice(-count / 2)];
