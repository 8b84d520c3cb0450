import { clip } from "../../../text/clip";
import { pluralize } from "../../../text/words";
import { type Fact, Rank } from "../../fact";
import { rateTrouble, Trouble } from "../../recognise/severity";
import type { Line } from "../../stream";

/** Some runners print totals for each package. Past this many, those that pass are counted. */
const PASSING = 6;
const FAILING = 12;
const GAP = 3;

export const reportsFailure = ({ text }: Line) =>
  rateTrouble(text.replace(/\s+/g, " ").replace(/\b0 tests failed|expected fail\w*/g, "")) === Trouble.failure;

/** The runner's own totals. Blocks that report failures come first, and so do such lines if the exit status hides them. */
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
    return { lines: [number, number], wordings: [{ text: clip(bare.trimEnd(), 240), rank: Rank.summary, shows: 1 }] };
  });
  const [first, last] = [totals[0], totals.at(-1)];
  if (!first || !last || shown.length === totals.length) return facts;
  const failingLeft = totals.filter(reportsFailure).length - shown.filter(reportsFailure).length;
  const text = `(+${pluralize(totals.length - shown.length, "line")} of totals, ${failingLeft} with failures)`;
  return [...facts, { lines: [first.number, last.number], wordings: [{ text, rank: Rank.summary, shows: 0 }] }];
}

/** A few lines that stand together are read together. More are a list, with a line for each package. */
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
