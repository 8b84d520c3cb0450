import type { ByteSource } from "../text/bytes";
import { clip } from "../text/clip";
import { plainLine } from "../text/escapes";
import { blocks, LineReader, NEWLINE } from "../text/lines";
import type { ClaimedRange } from "./shape";
import { Survey } from "./survey/survey";

export interface Line {
  readonly number: number;
  /** Fit to show: without escapes, and with credentials masked. */
  readonly text: string;
}

// Of a longer stream, shapes that read lines get only both ends. The log shape reads the middle.
const HEAD_BYTES = 1024 * 1024;
const TAIL_BYTES = 4 * 1024 * 1024;
const MAX_LINES = 200_000;
const LINE_WIDTH = 4000;
const SAMPLE_WIDTH = 240;
const STARTS_WITH_TIME = /^\W?(?:[\d/-]{5,10}[T ]|[A-Z][a-z]{2} [ \w]{1,7} )\d\d:\d\d:\d\d/;

/** One output stream, as shapes see it. */
export class Stream {
  readonly reader: LineReader;
  /** The line count, and the first line of each distinct form. */
  readonly survey: Survey;
  #claimed: Uint8Array | undefined;
  #sample: string | undefined;
  #lines: readonly Line[] | undefined;

  constructor(source: ByteSource) {
    this.reader = new LineReader(source);
    this.survey = new Survey(this.reader);
  }

  /**
   * One line of each form, less those of a timed log, with a newline before and after each. Every shape is asked
   * about every stream, so it decides from this whether the lines are worth reading.
   */
  get sample(): string {
    this.#sample ??= `\n${this.survey.forms
      .filter(({ text }) => !STARTS_WITH_TIME.test(text))
      .map(({ text }) => `${text.slice(0, SAMPLE_WIDTH)}\n`)
      .join("")}`;
    return this.#sample;
  }

  /** The lines that no shape has taken yet. */
  lines(): readonly Line[] {
    this.#lines ??= readLines(this.reader, this.survey.lineCount);
    return this.#claimed ? this.#lines.filter(({ number }) => !this.isClaimed(number)) : this.#lines;
  }

  isClaimed(line: number): boolean {
    return this.#claimed?.[line] === 1;
  }

  get isUntouched(): boolean {
    return this.#claimed === undefined;
  }

  get hasLinesLeft(): boolean {
    return this.#claimed?.includes(0, 1) ?? true;
  }

  take(ranges: readonly ClaimedRange[]): void {
    this.#claimed ??= new Uint8Array(this.survey.lineCount + 1);
    for (const [first, last] of ranges) this.#claimed.fill(1, first, last + 1);
  }

  /** A survey of the lines that no shape has taken. */
  surveyRest(): Survey {
    return this.#claimed ? new Survey(this.reader, this.#claimed) : this.survey;
  }
}

function readLines(reader: LineReader, lineCount: number): Line[] {
  const lines: Line[] = [];
  const tailStart = reader.source.size - TAIL_BYTES;
  let number = 0;
  for (const { bytes, start: offset, skipped } of blocks(reader.source)) {
    for (let from = 0; from < bytes.length; ) {
      const to = bytes.indexOf(NEWLINE, from);
      const place = { line: ++number, start: offset + from, end: offset + to + skipped };
      const isInHead = place.start < HEAD_BYTES && number <= MAX_LINES / 4;
      if (isInHead || (place.end > tailStart && lineCount - number < MAX_LINES * 0.75)) {
        lines.push({ number, text: clip(reader.mask(plainLine(bytes.toString("utf8", from, to)), place), LINE_WIDTH) });
      }
      from = to + 1;
    }
  }
  return lines;
}
