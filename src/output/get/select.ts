import { type ByteSource, chunks, readBytes } from "../../text/bytes";
import { NEWLINE } from "../../text/lines";
import type { LineRange } from "../../text/ranges";

/** Consecutive bytes, and the line that the first of them is on. */
export interface Segment {
  readonly line: number;
  readonly bytes: Buffer;
}

/** The bytes of some lines of a stream, which is read no further than the last range. */
export function* selectLines(
  stream: Iterable<Buffer>,
  ranges: readonly LineRange[],
  firstLine = 1,
  lineEnd?: Buffer,
): Generator<Segment> {
  // This encoding makes a search keep to whole units.
  const units = lineEnd?.length === 2 ? "utf16le" : undefined;
  const waiting = [...ranges];
  let line = firstLine;
  for (const chunk of stream) {
    let position = 0;
    const advanceTo = (target: number) => {
      while (line < target && position < chunk.length) {
        const newline = chunk.indexOf(lineEnd ?? NEWLINE, position, units);
        position = newline < 0 ? chunk.length : newline + (lineEnd?.length ?? 1);
        if (newline >= 0) line++;
      }
    };
    for (let range = waiting[0]; range && position < chunk.length; range = waiting[0]) {
      advanceTo(range.first);
      const [first, start] = [line, position];
      advanceTo(range.last + 1);
      if (position > start) yield { line: first, bytes: chunk.subarray(start, position) };
      if (line > range.last) waiting.shift();
    }
    if (waiting.length === 0) return;
  }
}

export function countLines(source: ByteSource): number {
  let count = source.size > 0 && readBytes(source, source.size - 1)[0] !== NEWLINE ? 1 : 0;
  for (const chunk of chunks(source)) count += countNewlines(chunk);
  return count;
}

/** The source from at least one chunk before a line on, which is room for a private key that the line is part of. */
export function skipTowards(source: ByteSource, target: number): { rest: ByteSource; firstLine: number } {
  let here = { start: 0, line: 1 };
  let earlier = here;
  for (const chunk of chunks(source)) {
    const next = { start: here.start + chunk.length, line: here.line + countNewlines(chunk) };
    if (next.line >= target) break;
    [earlier, here] = [here, next];
  }
  const { start, line } = earlier;
  return { rest: { size: source.size - start, read: (into, at) => source.read(into, start + at) }, firstLine: line };
}

function countNewlines(bytes: Buffer): number {
  let count = 0;
  for (let index = bytes.indexOf(NEWLINE); index >= 0; index = bytes.indexOf(NEWLINE, index + 1)) count++;
  return count;
}
