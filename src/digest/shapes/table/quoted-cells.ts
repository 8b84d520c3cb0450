// Splits a row of CSV that has quoted cells. It is loaded lazily, so that only such rows pay for the library.

import { parse } from "papaparse";

/** The cells of one row. `isOpen` means that the text ends inside a quoted cell, which may go on in the next line. */
export interface SplitRow {
  readonly cells: readonly string[];
  readonly isOpen: boolean;
}

/** `undefined` when the quotes do not enclose cells, as in `"Weird Al" Yankovic,1959`. */
export function splitQuotedRow(text: string, delimiter: string): SplitRow | undefined {
  // People write `a, "b"`, but CSV sees a quote only at the very start of a cell. The pattern takes each quoted cell
  // whole, so that the spaces inside one stay.
  const paddedCell = new RegExp(`(?<=^|[${delimiter}]) *("[^"]*(?:""[^"]*)*"?)`, "g");
  const unpadded = text.replace(paddedCell, "$1");
  // No line holds a carriage return, so the text is one row whatever line feeds its cells hold.
  const { data, errors } = parse<string[]>(unpadded.replace(/(?<! ) +$/, ""), { delimiter, newline: "\r" });
  if (errors.some(({ code }) => code === "InvalidQuotes")) return undefined;
  const cells = (data[0] ?? []).map((cell) => cell.trim());
  return { cells, isOpen: errors.some(({ code }) => code === "MissingQuotes") };
}
