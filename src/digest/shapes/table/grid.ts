import type { Line } from "../../stream";

export interface GridRow {
  /** The row as it is shown: the source text, less any padding. */
  readonly text: string;
  readonly cells: readonly string[];
  readonly lines: readonly [first: number, last: number];
}

/** One table, whatever its syntax. */
export interface Grid {
  readonly header: Line | undefined;
  readonly names: readonly string[];
  readonly rows: readonly GridRow[];
  /** The numbers of the lines that only draw it. */
  readonly rules: readonly number[];
  /** The index of the first line after it. */
  readonly end: number;
}

/** Reads the table that starts at an index of `lines`, if one does. */
export type GridReader = (lines: readonly Line[], start: number) => Grid | undefined;

const RULE = /^[-=+|: \u2500-\u257f]+$/;

export const isRule = (text = "") => RULE.test(text) && /[-=\u2500\u2501\u2550]{2}/.test(text);

/** Whether a cell reads like the name of a column. */
export const isLabel = (cell: string) =>
  cell.length <= 60 && /^[\p{L}_#%@$?(][^=;{}"]*$/u.test(cell) && cell.split(" ").length <= 6;
