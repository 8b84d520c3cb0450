import { PithError } from "../../../text/errors";
import type { PathStep, Value } from "../../records/value";
import { Parser } from "./parser";

const BARE_KEY = /[\w$@][\w$@/-]*/y;
const INDEX = /\[\d+\]/y;
const BARE_CELL = /[^|]*/y;

/** Reads the names and cells of one line of the lossless format. */
export class LineParser extends Parser {
  constructor(
    text: string,
    readonly line: number,
  ) {
    super(text);
  }

  get done(): boolean {
    return this.at >= this.text.length;
  }

  fail(expected: string): never {
    throw new PithError(
      "usage",
      `not pith's lossless format: line ${this.line} should have ${expected}; pass the text exactly as it was printed`,
    );
  }

  skip(mark: string): boolean {
    const found = this.text.startsWith(mark, this.at);
    if (found) this.at += mark.length;
    return found;
  }

  step(): PathStep | undefined {
    const index = this.match(INDEX);
    if (index) return Number(index.slice(1, -1));
    return this.text[this.at] === '"' ? (this.value() as string | undefined)?.slice(1, -1) : this.match(BARE_KEY);
  }

  path(): PathStep[] {
    const path: PathStep[] = [];
    if (this.skip(".")) return path;
    do path.push(this.step() ?? this.fail("a field's name"));
    while (this.skip(".") || this.text[this.at] === "[");
    return path;
  }

  /** A blank cell is `undefined`. */
  cell(): Value | undefined {
    if (/["[{]/.test(this.text[this.at] ?? "")) return this.value() ?? this.fail("a whole JSON value");
    const bare = this.match(BARE_CELL);
    if (!bare) return undefined;
    if (new Parser(bare).value() === bare) return bare;
    return new Parser(`"${bare}"`).value() === `"${bare}"` ? `"${bare}"` : this.fail("quotes around a string");
  }
}
