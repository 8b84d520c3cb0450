import { CHARACTERS_PER_TOKEN } from "../../digest/budget";
import { sliceCharacters } from "../../text/clip";
import { fitsBudget, tokenCost } from "./budget";

/** A place in the shown text. Both numbers are 1-based. */
export interface PageCursor {
  readonly line: number;
  readonly column: number;
}

/** One line of an answer. A window is the part of a long line around a match. */
export interface OutputRow extends PageCursor {
  readonly kind: "line" | "context" | "window";
  readonly text: string;
  /** The line goes on past this text. */
  readonly isCut?: boolean;
}

export interface Retrieved {
  readonly text: string;
  /** The command that shows the next page. */
  readonly next?: string;
}

/** Stand-ins for sizing a footer before the page is filled. */
export const FAR: PageCursor = { line: 999_999_999, column: 999_999_999 };
export const WIDEST_SPAN = `lines ${FAR.line} (from column ${FAR.column})-${FAR.line} (to column ${FAR.column})`;
/** A page shows this much even if its footer takes the whole budget, so that paging always ends. */
const LEAST_TEXT = 16;

/** Takes rows in order until the budget is spent, and remembers where the rest starts. */
export class OutputPage {
  next: PageCursor | undefined;
  #text = "";
  #first: PageCursor | undefined;
  #lastLine = 0;
  #tokens: number;
  #characters: number;

  constructor(
    readonly budget: number,
    widestFooter: string,
  ) {
    this.#tokens = budget - tokenCost(widestFooter);
    this.#characters = budget * CHARACTERS_PER_TOKEN - widestFooter.length;
  }

  get text(): string {
    return this.#text;
  }

  /** What the page holds, such as `lines 1-120`. */
  get span(): string {
    const { line, column } = this.#first ?? { line: 0, column: 1 };
    const from = column > 1 ? ` (from column ${column})` : "";
    const to = this.next?.line === this.#lastLine ? this.next.column - 1 : undefined;
    if (line === this.#lastLine) return to ? `line ${line} (columns ${column}-${to})` : `line ${line}${from}`;
    return `lines ${line}${from}-${this.#lastLine}${to ? ` (to column ${to})` : ""}`;
  }

  add(row: OutputRow): void {
    if (this.next) return;
    const isEmpty = this.#first === undefined;
    if (this.#fits(row) || (isEmpty && row.text.length <= LEAST_TEXT)) {
      this.#take(row);
      return;
    }
    const mustSplit = isEmpty || !fitsBudget(row.text, this.budget);
    const head = mustSplit ? this.#longestHead(row, isEmpty ? LEAST_TEXT : 0) : "";
    if (head) this.#take({ ...row, text: head, isCut: true });
    this.next = { line: row.line, column: row.column + head.length };
  }

  #longestHead(row: OutputRow, least: number): string {
    let [fitting, tooLong] = [least, Math.min(row.text.length, Math.ceil(this.#characters))];
    while (tooLong - fitting > 1) {
      const length = (fitting + tooLong) >> 1;
      if (this.#fits({ ...row, text: row.text.slice(0, length), isCut: true })) fitting = length;
      else tooLong = length;
    }
    return sliceCharacters(row.text, 0, fitting);
  }

  #fits(row: OutputRow): boolean {
    const text = format(row);
    return text.length <= this.#characters && tokenCost(text) <= this.#tokens;
  }

  #take(row: OutputRow): void {
    const text = format(row);
    this.#text += text;
    this.#characters -= text.length;
    this.#tokens -= tokenCost(text);
    this.#first ??= row;
    this.#lastLine = row.line;
  }
}

/** The part of a row from a cursor on, if there is any. */
export function rowFrom(row: OutputRow, { line, column }: PageCursor): OutputRow | undefined {
  if (row.line > line || (row.line === line && row.column >= column)) return row;
  const text = row.line === line ? sliceCharacters(row.text, column - row.column) : "";
  return text ? { ...row, column: row.column + row.text.length - text.length, text } : undefined;
}

function format({ kind, line, column, text, isCut }: OutputRow): string {
  if (kind === "line") return `${line}: ${text}\n`;
  const part = `${column > 1 ? "…" : ""}${text}${isCut ? "…" : ""}`;
  return kind === "context" ? `${line}- ${part}\n` : `${line}: ${part} [column ${column}]\n`;
}
