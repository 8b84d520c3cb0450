// Turns the lines that a search reads into rows: the matches, their context, and windows on very long lines.

import { sliceCharacters } from "../../text/clip";
import { type OutputRow, type PageCursor, type RowPage, trimRow } from "./line-pages";
import type { LineBatch } from "./stored-lines";

/** A longer line is shown as windows when it matches, and by its start when it is context. */
const WHOLE_LINE = 1000;
const CONTEXT_WIDTH = 240;
/** How many characters a window shows on each side of a match. */
const MARGIN = 120;
/** How much of one part of a line is searched again with the next, so that a match may straddle the two. */
const OVERLAP = 16 * 1024;

/** Counts the matching lines, and puts those from the cursor on, with their context, on a page. */
export class GrepSearch {
  matches = 0;
  #lastMatch = -Infinity;
  /** The last lines that were not shown, which are the context of a match that follows. */
  #before: OutputRow[] = [];
  /** The long line whose parts are arriving. */
  #long: { readonly windows: MatchWindows; readonly head: string } | undefined;

  constructor(
    readonly pattern: RegExp,
    readonly context: number,
    readonly cursor: PageCursor,
    readonly page: RowPage,
  ) {}

  take({ line: first, texts, isOpen }: LineBatch): void {
    texts.forEach((text, index) => {
      const line = first + index;
      if (this.#long || text.length > WHOLE_LINE || isOpen) this.#takeLong(line, text, isOpen);
      else if (this.pattern.test(text)) this.#hit(line, [{ kind: "line", line, column: 1, text }]);
      else this.#miss(line, text, false);
    });
  }

  #takeLong(line: number, part: string, isOpen: boolean): void {
    // A line that is not on this page is only counted, so it needs no windows.
    const isOffPage = this.page.next !== undefined || line < this.cursor.line;
    if (isOffPage && !isOpen && !this.#long) {
      if (this.pattern.test(part)) this.#hit(line, []);
      return;
    }
    this.#long ??= { windows: new MatchWindows(line, this.pattern), head: sliceCharacters(part, 0, CONTEXT_WIDTH) };
    const { windows, head } = this.#long;
    const rows = isOffPage && windows.hasMatch ? [] : windows.take(part, isOpen);
    if (windows.hasMatch) this.#hit(line, rows);
    else if (!isOpen) this.#miss(line, head, true);
    if (!isOpen) this.#long = undefined;
  }

  #hit(line: number, rows: readonly OutputRow[]): void {
    if (line !== this.#lastMatch) this.matches++;
    this.#lastMatch = line;
    for (const row of this.#before.splice(0)) if (row.line >= line - this.context) this.#show(row);
    for (const row of rows) this.#show(row);
  }

  #miss(line: number, text: string, isCut: boolean): void {
    if (this.context === 0 || this.page.next) return;
    const row: OutputRow = { kind: "context", line, column: 1, text, isCut };
    if (line <= this.#lastMatch + this.context) {
      this.#show(row);
      return;
    }
    this.#before.push(row);
    if (this.#before.length > this.context) this.#before.shift();
  }

  #show(row: OutputRow): void {
    const rest = trimRow(row, this.cursor);
    if (rest) this.page.add(rest);
  }
}

/** Finds the text around each match in one long line, which may arrive in parts. */
class MatchWindows {
  hasMatch = false;
  readonly #pattern: RegExp;
  /** The end of the earlier parts, which is searched again. */
  #text = "";
  /** How much of the line came before `#text`. The two positions below count from the start of the line. */
  #dropped = 0;
  #searchFrom = 0;
  #shownTo = 0;

  constructor(
    readonly line: number,
    pattern: RegExp,
  ) {
    this.#pattern = new RegExp(pattern, `${pattern.flags}g`);
  }

  /** The windows in the next part of the line. They never overlap: those of nearby matches are joined. */
  take(part: string, isOpen: boolean): OutputRow[] {
    const text = this.#text + part;
    // A match that starts later than this may go on in the next part, and is left for then.
    const settled = isOpen ? text.length - OVERLAP : Infinity;
    const spans: { start: number; end: number }[] = [];
    let from = this.#searchFrom - this.#dropped;
    this.#pattern.lastIndex = from;
    for (const { index, 0: match } of text.matchAll(this.#pattern)) {
      if (index >= settled) break;
      from = index + match.length;
      const start = Math.max(index - MARGIN, this.#shownTo - this.#dropped);
      const end = from + MARGIN;
      const last = spans.at(-1);
      if (last && start <= last.end) last.end = end;
      else spans.push({ start, end });
    }
    const rows = spans.map(({ start, end }) => this.#window(text, start, end, isOpen));

    this.hasMatch ||= spans.length > 0;
    this.#searchFrom = this.#dropped + Math.max(from, settled);
    this.#text = sliceCharacters(text, Math.max(0, settled - MARGIN));
    this.#dropped += text.length - this.#text.length;
    return rows.filter((row) => row.text !== "");
  }

  #window(text: string, start: number, end: number, isOpen: boolean): OutputRow {
    const shown = sliceCharacters(text, start, end);
    const column = this.#dropped + sliceCharacters(text, 0, start).length + 1;
    this.#shownTo = column - 1 + shown.length;
    return { kind: "window", line: this.line, column, text: shown, isCut: isOpen || end < text.length };
  }
}
