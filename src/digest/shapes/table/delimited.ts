import type { Line } from "../../stream";
import { type GridReader, type GridRow, isColumnName } from "./grid";

const DELIMITERS = ["\t", ";", ",", "|"];
const MIN_ROWS = 8;
const MIN_REGULAR = 0.9;
const MAX_ROW_LINES = 50;
/** The table has ended after this many lines in a row with another number of cells. */
const MAX_RAGGED = 5;
const NUMBER = /^-?\d[\d.,]*$/;
const TOTAL = /^(?:grand )?totals?:?$/i;

/** The delimiter of a table that starts with these two lines. */
export function detectDelimiter(first: string, second: string): string | undefined {
  // A line that was cut has lost columns.
  if (first.endsWith("…")) return undefined;
  const width = (delimiter: string) => {
    if (!first.includes(delimiter) || !second.includes(delimiter)) return 0;
    const { cells } = split(first, delimiter);
    const isSentence = first.includes(`${delimiter} `) && cells.some((cell) => /\S \S+ \S/.test(cell));
    if (cells.length >= 3 && cells.map((cell) => `"${cell}"`).join(delimiter) === first) return cells.length;
    if (isSentence) return 0;
    return isHeader(cells) || isRecord(cells) ? cells.length : 0;
  };
  const widths = DELIMITERS.map(width);
  return Math.max(...widths) > 1 ? DELIMITERS[widths.indexOf(Math.max(...widths))] : undefined;
}

/** CSV and its kin, with or without a header. */
export const readDelimited: GridReader = (lines, start) => {
  const next = lines[start + 1]?.text || lines[start + 2]?.text;
  const delimiter = detectDelimiter(lines[start]?.text ?? "", next ?? "");
  const [first, ...others] = delimiter ? readRows(lines, start, delimiter) : [];
  if (!first || others.length < MIN_ROWS) return undefined;
  const regular = others.filter(({ cells }) => cells.length === first.cells.length);
  if (regular.length < others.length * MIN_REGULAR) return undefined;
  // Lines of prose or code may agree in their commas too, but then they all read like the first.
  const hasHeader = isHeader(first.cells);
  const isWordy = regular.every(({ cells }) => isHeader(cells)) && first.cells.some((cell) => /\S \S+ \S/.test(cell));
  if (isWordy) return undefined;
  // A spreadsheet's sum is no row: it would pass for the largest value.
  if (TOTAL.test(others.at(-1)?.cells[0] ?? "") && !others.slice(0, -1).some(({ cells }) => TOTAL.test(cells[0] ?? "")))
    others.pop();
  const last = others.at(-1)?.lines[1];
  let end = start;
  while (lines[end] && lines[end++]?.number !== last);
  return {
    header: hasHeader ? lines[start] : undefined,
    names: first.cells.map((cell, index) => (hasHeader && cell) || `column${index + 1}`),
    rows: hasHeader ? others : [first, ...others],
    rules: [],
    end,
  };
};

function isHeader(cells: readonly string[]): boolean {
  const named = cells.filter((cell) => cell !== "");
  const labels = named.filter(
    (cell, index) => isColumnName(cell) || (index > 0 && /^(?:19|20)\d\d\b[^:]*$/.test(cell)),
  );
  return named.length >= Math.max(2, cells.length * 0.6) && labels.length === named.length;
}

/** Without a header, only short values make a table: a time at the start or a sentence at the end makes a log. */
function isRecord(cells: readonly string[]): boolean {
  const [first = "", last = ""] = [cells[0], cells.at(-1)];
  const isLog = /\d:\d+:\d|[\s:=([{]/.test(first) || /\S \S+ \S+ \S|[\]});]$/.test(last);
  return cells.length >= 3 && first !== "" && !isLog && cells.some((cell) => NUMBER.test(cell));
}

function readRows(lines: readonly Line[], start: number, delimiter: string): GridRow[] {
  const rows: GridRow[] = [];
  let ragged = 0;
  for (let at = start; at < lines.length && ragged < MAX_RAGGED; at++) {
    const { text: opening = "", number: first = 0 } = lines[at] ?? {};
    if (!opening.includes(delimiter)) {
      if (opening !== "") ragged++;
      continue;
    }
    const span = split(opening, delimiter).isOpen ? quotedLines(lines, at) : [opening];
    const text = span.join("\n");
    const { cells } = split(text, delimiter);
    at += span.length - 1;
    if (cells.some((cell) => cell !== "")) rows.push({ text, cells, lines: [first, lines[at]?.number ?? first] });
    ragged = cells.length === rows[0]?.cells.length ? 0 : ragged + 1;
  }
  return rows.slice(0, rows.findLastIndex(({ cells }) => cells.length === rows[0]?.cells.length) + 1);
}

/** The lines up to the one that closes an open quote. A quote that never closes is only a character. */
function quotedLines(lines: readonly Line[], start: number): string[] {
  const texts = lines.slice(start, start + MAX_ROW_LINES).map(({ text }) => text);
  const closing = texts.findIndex((text, index) => index > 0 && text.split('"').length % 2 === 0);
  return texts.slice(0, Math.max(0, closing) + 1);
}

function split(text: string, delimiter: string): { cells: string[]; isOpen: boolean } {
  const cells: string[] = [];
  let quoted: string | undefined;
  let isOpen = false;
  for (const part of text.split(delimiter)) {
    if (!isOpen && !part.trimStart().startsWith('"')) {
      cells.push(part.trim());
      continue;
    }
    quoted = isOpen ? quoted + delimiter + part : part;
    if (part.split('"').length % 2 === 0) isOpen = !isOpen;
    if (!isOpen) cells.push(quoted.trim().replace(/^"(.*)"$/s, "$1"));
  }
  return { cells: isOpen ? [...cells, quoted ?? ""] : cells, isOpen };
}
