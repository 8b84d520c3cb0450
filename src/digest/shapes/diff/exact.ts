import { readBytes } from "../../../text/bytes";
import type { Line, Stream } from "../../stream";

const CARRIAGE_RETURN = 13;
const LONG_LINE = 3000;

/** A stream drops carriage returns and clips long lines, which text that was asked for must keep. */
export function isShownExactly(stream: Stream, lines: readonly Line[]): boolean {
  const isClipped = lines.some(({ text }) => text.length > LONG_LINE && text.endsWith("…"));
  return !isClipped && !readBytes(stream.reader.source).includes(CARRIAGE_RETURN);
}
