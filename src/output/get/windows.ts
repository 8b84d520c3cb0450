import { sliceCharacters } from "../../text/clip";
import type { OutputRow } from "./page";

const MARGIN = 120;
/** How much of one part is searched again with the next, so that a match may straddle the two. */
const OVERLAP = 16 * 1024;

/** Finds the text around each match in one long line, which may arrive in parts. */
export class Windows {
  hasMatch = false;
  readonly #pattern: RegExp;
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

  /** Windows never overlap: those of nearby matches are joined. */
  take(part: string, isOpen: boolean): OutputRow[] {
    const text = this.#text + part;
    const settled = isOpen ? text.length - OVERLAP : Infinity;
    const spans: { start: number; end: number }[] = [];
    let from = this.#searchFrom - this.#dropped;
    this.#pattern.lastIndex = from;
    for (const { index, 0: match } of text.matchAll(this.#pattern)) {
      if (index >= settled) break;
      from = index + match.length;
      const [start, end] = [Math.max(index - MARGIN, this.#shownTo - this.#dropped), from + MARGIN];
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
