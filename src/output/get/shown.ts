// Turns stored bytes into the text that may be shown. Masks come first, so no later cut or search can get under one.

import { StringDecoder } from "node:string_decoder";
import type { ByteSource } from "../../text/bytes";
import { plainLine } from "../../text/escapes";
import { ALL_LINES, type LineRange } from "../../text/ranges";
import { maskedBytes, redact } from "../../text/redact";
import { selectLines, skipTowards } from "./select";

/** Consecutive lines, from number `line` on. A very long line comes in parts, each in a batch of its own. */
export interface Batch {
  readonly line: number;
  readonly texts: readonly string[];
  /** The line goes on in the next batch. */
  readonly isOpen: boolean;
}

const PART_LENGTH = 256 * 1024;
const HELD_BACK = 4096;

/** Like `plainLine`, but keeps the text that a carriage return drew over. */
export function everyRedraw(line: string): string {
  return plainLine(line.includes("\r") ? line.replace(/\r(?!$)/g, "\\x0d") : line);
}

export function* shownBatches(source: ByteSource, ranges: readonly LineRange[], plain = plainLine): Generator<Batch> {
  const { rest, firstLine } = skipTowards(source, ranges[0]?.first ?? 1);
  const decoder = new StringDecoder();
  let [pending, line, inParts] = ["", 1, false];
  for (const segment of selectLines(maskedBytes(rest), ranges, firstLine)) {
    const texts = (pending + decoder.write(segment.bytes)).split("\n");
    line = segment.line;
    pending = texts.pop() ?? "";
    if (inParts && texts.length > 0) {
      yield batch(line++, texts.splice(0, 1), everyRedraw);
      inParts = false;
    }
    if (texts.length > 0) yield batch(line, texts, plain);
    line += texts.length;
    if (pending.length > PART_LENGTH) {
      const cut = partEnd(pending);
      yield { ...batch(line, [pending.slice(0, cut)], everyRedraw), isOpen: true };
      [pending, inParts] = [pending.slice(cut), true];
    }
  }
  pending += decoder.end();
  if (pending || inParts) yield batch(line, [pending], inParts ? everyRedraw : plain);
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
function batch(line: number, raw: readonly string[], plain: (line: string) => string): Batch {
  const texts = raw.map((text) => plain(text));
  const hadEscapes = raw.some((text) => text.includes("\x1b"));
  return { line, texts: hadEscapes ? redact(texts.join("\n")).split("\n") : texts, isOpen: false };
}

/** A part ends before its last word or escape, which may be incomplete. */
function partEnd(text: string): number {
  const ends = [text.lastIndexOf(" "), text.lastIndexOf("\x1b")];
  return ends.find((end) => end > text.length - HELD_BACK) ?? text.length;
}
