// Reads chosen lines of stored output, as bytes or as text that may be shown. Credentials are masked first, so that no
// later cut or search can get under a mask.

import { StringDecoder } from "node:string_decoder";
import { type ByteSource, chunks, readBytes } from "../../text/bytes";
import { plainLine } from "../../text/escapes";
import { NEWLINE } from "../../text/lines";
import { ALL_LINES, type LineRange } from "../../text/ranges";
import { maskedBytes, redact } from "../../text/redact";

/** Consecutive bytes, and the line that the first of them is on. */
interface Segment {
  readonly line: number;
  readonly bytes: Buffer;
}

/** Yields the bytes of some lines of a stream, and reads no further than the last range. `lineEnd` is LF unless given. */
export function* selectLines(
  stream: Iterable<Buffer>,
  ranges: readonly LineRange[],
  firstLine = 1,
  lineEnd?: Buffer,
): Generator<Segment> {
  // A line end of two bytes is UTF-16. Naming that encoding makes `indexOf` keep to whole units.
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
      const first = line;
      const start = position;
      advanceTo(range.last + 1);
      if (position > start) yield { line: first, bytes: chunk.subarray(start, position) };
      if (line > range.last) waiting.shift();
    }
    if (waiting.length === 0) return;
  }
}

/** A last line without a newline counts. */
export function countLines(source: ByteSource): number {
  let count = source.size > 0 && readBytes(source, source.size - 1)[0] !== NEWLINE ? 1 : 0;
  for (const chunk of chunks(source)) count += countNewlines(chunk);
  return count;
}

/**
 * Skips most of what comes before line `target`, which spares masking it. At least one chunk is left, so that the masks
 * still see the start of a private key that the line is part of.
 */
function skipTowards(source: ByteSource, target: number): { rest: ByteSource; firstLine: number } {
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

/** Consecutive lines, from number `line` on. A very long line comes in parts, each in a batch of its own. */
export interface LineBatch {
  readonly line: number;
  readonly texts: readonly string[];
  /** The line goes on in the next batch. */
  readonly isOpen: boolean;
}

/** A longer line comes in parts, so that memory stays bounded. */
const PART_LENGTH = 256 * 1024;
/** At most this much of a part is left for the next, in order to cut between words. */
const HELD_BACK = 4096;

/** Like `plainLine`, but keeps the text that a carriage return drew over, so that a search finds it. */
export function everyRedraw(line: string): string {
  return plainLine(line.includes("\r") ? line.replace(/\r(?!$)/g, "\\x0d") : line);
}

/** Yields the lines in `ranges`, masked and decoded. `plain` takes the escapes out of a line. */
export function* shownBatches(
  source: ByteSource,
  ranges: readonly LineRange[],
  plain = plainLine,
): Generator<LineBatch> {
  const { rest, firstLine } = skipTowards(source, ranges[0]?.first ?? 1);
  const decoder = new StringDecoder();
  let pending = "";
  let line = 1;
  let inParts = false;
  for (const segment of selectLines(maskedBytes(rest), ranges, firstLine)) {
    const texts = (pending + decoder.write(segment.bytes)).split("\n");
    line = segment.line;
    pending = texts.pop() ?? "";
    if (inParts && texts.length > 0) {
      yield makeBatch(line++, texts.splice(0, 1), everyRedraw);
      inParts = false;
    }
    if (texts.length > 0) yield makeBatch(line, texts, plain);
    line += texts.length;
    if (pending.length > PART_LENGTH) {
      const cut = findPartEnd(pending);
      yield { ...makeBatch(line, [pending.slice(0, cut)], everyRedraw), isOpen: true };
      pending = pending.slice(cut);
      inParts = true;
    }
  }
  pending += decoder.end();
  if (pending || inParts) yield makeBatch(line, [pending], inParts ? everyRedraw : plain);
}

/** Every line at once, for a source that is known to be small. */
export function shownLines(source: ByteSource): string[] {
  const lines: string[] = [];
  for (const { line, texts } of shownBatches(source, ALL_LINES)) {
    texts.forEach((text, index) => {
      lines[line - 1 + index] = (lines[line - 1 + index] ?? "") + text;
    });
  }
  return lines;
}

/** An escape inside a credential hides it until the escape is gone, so coloured text is masked once more. */
function makeBatch(line: number, raw: readonly string[], plain: (line: string) => string): LineBatch {
  const texts = raw.map((text) => plain(text));
  const hadEscapes = raw.some((text) => text.includes("\x1b"));
  return { line, texts: hadEscapes ? redact(texts.join("\n")).split("\n") : texts, isOpen: false };
}

/** A part ends before its last word or escape, which may be incomplete. */
function findPartEnd(text: string): number {
  const ends = [text.lastIndexOf(" "), text.lastIndexOf("\x1b")];
  return ends.find((end) => end > text.length - HELD_BACK) ?? text.length;
}
