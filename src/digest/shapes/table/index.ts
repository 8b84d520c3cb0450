// The table shape: finds CSV, TSV, the tables of database shells and aligned columns.

import { sumBy } from "../../../text/lists";
import { type Shape, type Stream, toRanges } from "../../shape";
import type { Line } from "../../stream";
import { isAlignedHeader, readAligned } from "./aligned";
import { detectDelimiter, readDelimited } from "./delimited";
import { type Grid, isTableRule, readRuled } from "./grid";
import { gridFacts } from "./grid-facts";

/** A longer table is left to the log shape, which reads it in flat memory. */
const MAX_BYTES = 5 * 1024 * 1024;
const MAX_LINES = 200_000;
/** A table starts within this many lines of the top, or of the table before it. */
const MAX_PREAMBLE = 12;
const MAX_COMMENTS = 200;
const MAX_TABLES = 20;

/** It claims only output that is mostly tables. Several tables share the budget. */
export const tableShape: Shape = {
  name: "table",
  acceptsTimedLines: true,
  claim(stream, hints) {
    if (!mayHoldTable(stream)) return undefined;
    const lines = stream.lines();
    const grids = findGrids(lines);
    const rowCount = sumBy(grids, ({ rows }) => rows.length);
    const claimed = grids.flatMap(gridLines).sort((a, b) => a - b);
    // A table among mostly other lines is a part of their document or log.
    const share = claimed.length / lines.filter(({ text }) => text !== "").length;
    if (rowCount === 0 || share < (hints.printsFiles ? 0.8 : 0.5)) return undefined;
    const facts = grids.flatMap((grid) => gridFacts(grid, { ...hints, budget: hints.budget / grids.length }));
    return { lines: toRanges(claimed), facts };
  },
};

/** A quick look at the first distinct lines, so that most output is declined without being read. */
function mayHoldTable(stream: Stream): boolean {
  const { forms, lineCount } = stream.survey;
  if (stream.reader.source.size > MAX_BYTES || lineCount > MAX_LINES) return false;
  const left = forms.filter(({ first }) => !stream.isClaimed(first.line));
  const top = left.slice(0, commentsAbove(left) + MAX_PREAMBLE);
  return top.some(({ text, count }, at) => {
    const next = top[at + 1]?.text || top[at + 2]?.text || "";
    return isTableRule(text) || isAlignedHeader(text, next) || detectDelimiter(text, count > 1 ? text : next);
  });
}

/** Counts the `#` lines at the top, since a data file may open with its licence and a legend. */
function commentsAbove(lines: readonly { text: string }[]): number {
  return Math.max(
    0,
    lines.slice(0, MAX_COMMENTS).findIndex(({ text }) => text !== "" && !text.startsWith("#")),
  );
}

function findGrids(lines: readonly Line[]): Grid[] {
  const grids: Grid[] = [];
  let limit = commentsAbove(lines) + MAX_PREAMBLE;
  for (let at = 0; at < Math.min(limit, lines.length) && grids.length < MAX_TABLES; at++) {
    const grid = readGrid(lines, at);
    if (!grid) continue;
    grids.push(grid);
    at = grid.end - 1;
    limit = grid.end + MAX_PREAMBLE;
  }
  return grids;
}

function readGrid(lines: readonly Line[], start: number): Grid | undefined {
  for (const read of [readRuled, readDelimited, readAligned]) {
    const grid = read(lines, start);
    if (grid?.rows.length) return grid;
  }
  return undefined;
}

function gridLines({ header, rules, rows }: Grid): number[] {
  const numbers = header ? [header.number, ...rules] : [...rules];
  for (const { lines } of rows) for (let number = lines[0]; number <= lines[1]; number++) numbers.push(number);
  return numbers;
}
