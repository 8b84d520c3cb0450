import { sliceCharacters } from "../../text/clip";
import { type OutputPage, type OutputRow, type PageCursor, rowFrom } from "./page";
import type { Batch } from "./shown";
import { Windows } from "./windows";

/** A longer line is shown as windows when it matches, and by its start when it is context. */
const WHOLE_LINE = 1000;
const CONTEXT_WIDTH = 240;

/** Counts the matching lines, and puts those from the cursor on, with their context, on a page. */
export class GrepSearch {
  matches = 0;
  #lastMatch = -Infinity;
  #before: OutputRow[] = [];
  #long: { readonly windows: Windows; readonly head: string } | undefined;

  constructor(
    readonly pattern: RegExp,
    readonly context: number,
    readonly cursor: PageCursor,
    readonly page: OutputPage,
  ) {}

  take({ line, texts, isOpen }: Batch): void {
    texts.forEach((text, index) => {
      if (this.#long || text.length > WHOLE_LINE || isOpen) this.#takeLong(line + index, text, isOpen);
      else if (this.pattern.test(text))
        this.#hit(line + index, [{ kind: "line", line: line + index, column: 1, text }]);
      else this.#miss(line + index, text, false);
    });
  }

  #takeLong(line: number, part: string, isOpen: boolean): void {
    const isOffPage = this.page.next !== undefined || line < this.cursor.line;
    if (isOffPage && !isOpen && !this.#long) {
      if (this.pattern.test(part)) this.#hit(line, []);
      return;
    }
    this.#long ??= { windows: new Windows(line, this.pattern), head: sliceCharacters(part, 0, CONTEXT_WIDTH) };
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
    if (line <= this.#lastMatch + this.context) this.#show(row);
    else if (this.#before.push(row) > this.context) this.#before.shift();
  }

  #show(row: OutputRow): void {
    const rest = rowFrom(row, this.cursor);
    if (rest) this.page.add(rest);
  }
}
