import type { LineReader } from "../text/lines";
import type { Fact } from "./fact";
import type { Survey } from "./survey/survey";

/** One output stream, as shapes see it. */
export interface Stream {
  readonly reader: LineReader;
  /** The line count, and one sample of each distinct form of line: a cheap way to recognise a format. */
  readonly survey: Survey;
  /** Whether an earlier shape has taken this line. */
  isClaimed(line: number): boolean;
}

/** What is known beside the bytes. Content decides; these only tip the balance. */
export interface Hints {
  readonly failed: boolean;
  /** The command only prints source or prose, to judge by its words. */
  readonly printsFiles: boolean;
  readonly focus: string | undefined;
  /** Tokens that the whole view may take. */
  readonly budget: number;
}

export interface Claim {
  /** The lines that this shape understands, as inclusive ranges. The rest go on to the next shape. */
  readonly lines: readonly (readonly [first: number, last: number])[];
  /** In the order in which a view shows them. */
  readonly facts: readonly Fact[];
  /** Arguments of `pith get` that suit this output better than a line range, such as `--jq '.items[3]'`. */
  readonly retrieval?: string;
}

/** Recognises one kind of output. A shape never prints, and declines by returning `undefined`. */
export interface Shape {
  readonly name: string;
  claim(stream: Stream, hints: Hints): Claim | undefined;
}
