// One form of line, read from a survey's report.

import { plainLine } from "../../text/escapes";
import type { LineReader, LineSpan } from "../../text/lines";
import { FormRecord } from "./layout";

/** Stands for a variable in a pattern. It is an unused control, and keeps strings at one byte a character. */
export const SLOT = "\x81";

/** A survey's findings, as `layout.ts` describes them. The text holds bytes, one to a character. */
export interface SurveyReport {
  readonly numbers: Float64Array;
  /** The same list, for counts and indexes: V8 allocates for each read of a float, and for none of an integer. */
  readonly integers: Int32Array;
  readonly text: string;
}

/** All the lines that differ only in their variables. */
export class Form {
  readonly first: LineSpan;
  readonly count: number;
  readonly lastLine: number;
  /** A position within the last line. */
  readonly lastPosition: number;
  private readonly isPrintable: boolean;
  /** The start of the first line, before masking. */
  private readonly sample: string;
  private shown: string | undefined = undefined;

  constructor(
    private readonly report: SurveyReport,
    private readonly record: number,
    private readonly reader: LineReader,
  ) {
    const { numbers, integers, text } = report;
    this.first = {
      line: integers[record + FormRecord.Line] as number,
      start: numbers[record + FormRecord.Start] as number,
      end: numbers[record + FormRecord.End] as number,
    };
    this.count = integers[record + FormRecord.Count] as number;
    this.lastLine = integers[record + FormRecord.LastLine] as number;
    this.lastPosition = numbers[record + FormRecord.LastPosition] as number;
    this.isPrintable = integers[record + FormRecord.IsPrintable] === 1;
    const bytes = text.slice(integers[record + FormRecord.Sample], integers[record + FormRecord.Pattern]);
    this.sample = this.isPrintable ? bytes : decode(bytes);
  }

  /** The start of the first line, fit to show. */
  get text(): string {
    this.shown ??= this.reader.mask(this.sample, this.first);
    return this.shown;
  }

  /** A credential's parts would be listed as values, so a form that holds one describes no variables. */
  get isMasked(): boolean {
    return this.text !== this.sample;
  }

  /** The text with a `SLOT` for each column. */
  pattern(): string {
    if (this.isMasked) return this.text.replace(/\b[\w.-]*\d[\w.-]*/g, "*");
    const { integers, text } = this.report;
    const bytes = text.slice(integers[this.record + FormRecord.Pattern], integers[this.record + FormRecord.PatternEnd]);
    if (this.isPrintable) return bytes;
    return decode(bytes)
      .replace(/[\x80-\x9f]/g, "\ufffd")
      .replaceAll("\uffff", SLOT);
  }

  /** Where the report has the column of a slot, for `Survey.column`. */
  columnRecord(slot: number): number | undefined {
    const { integers } = this.report;
    if (slot >= (integers[this.record + FormRecord.ColumnCount] as number)) return undefined;
    return integers[(integers[this.record + FormRecord.Columns] as number) + slot];
  }
}

function decode(bytes: string): string {
  return plainLine(Buffer.from(bytes, "latin1").toString());
}
