// What the AssemblyScript in `assembly/` and the TypeScript around it agree on. This file is valid in both languages.
//
// A survey's findings leave WebAssembly as a report: one list of numbers, and one text. The enums give the offsets of
// the fields in each kind of record in that list.

/** A tally gives up on a column with more distinct values than this. */
export const MAX_DISTINCT = 40;
/** The limit while no value has occurred twice. */
export const MAX_WITHOUT_REPEAT = 16;

/** The report starts with one of these for each form, in order of first appearance. */
export enum FormRecord {
  /** The first line: its number, and its bounds in the stream. */
  Line,
  Start,
  End,
  Count,
  LastLine,
  LastPosition,
  /** Where the text has the start of the first line. Its pattern follows at once. */
  Sample,
  Pattern,
  PatternEnd,
  /** 1 if the sample is all printable ASCII. A slot in the pattern is then the byte 0x81, and otherwise U+FFFF. */
  IsPrintable,
  ColumnCount,
  /** Where the list has the index of each column's record. */
  Columns,
  Size,
}

/** A `ValueRecord` for each distinct value follows, and then a `SpreadRecord` if there are two numbers or more. */
export enum ColumnRecord {
  Total,
  /** 0 if there were too many to count. */
  Distinct,
  NumberCount,
  FirstNumber,
  /** Holds only if there is one number. */
  OnlyNumberWitness,
  Size,
}

/** A witness is the position in the stream at which a value was first seen. */
export enum ValueRecord {
  Hash,
  Count,
  Witness,
  Size,
}

/** Each end has three pairs of a number and its witness, the most extreme first. A missing number is infinite. */
export enum SpreadRecord {
  Summed,
  Sum,
  Squares,
  Lowest,
  Highest = 9,
  Size = 15,
}
