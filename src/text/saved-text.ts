// Text as PowerShell, Excel and old Macs save it, read as the UTF-8 with LF that all else expects.

import { type ByteSource, chunks, readBytes } from "./bytes";
import { createDecoder, markedEncoding } from "./decode";

export interface SavedForm {
  readonly lineEnd: Buffer;
  /** The bytes from `start` to `end`, as UTF-8 with LF. */
  convert(source: ByteSource, start: number, end: number): Buffer;
}

const PART_BYTES = 64 * 1024;
const HEAD_BYTES = 4000;

const latin1 = (source: ByteSource, start: number, end?: number) => readBytes(source, start, end).toString("latin1");

function utf16(mark: Buffer): SavedForm {
  const isBigEndian = markedEncoding(mark) === "utf-16be";
  return {
    lineEnd: Buffer.from(isBigEndian ? "\0\n" : "\n\0"),
    convert(source, start, end) {
      // A surrogate pair belongs to the part where it begins.
      const isSecondHalf = (at: number) => (readBytes(source, at, at + 2)[isBigEndian ? 0 : 1] ?? 0) >> 2 === 0xdc >> 2;
      const [from, to] = [start, end].map((at) => (isSecondHalf(at) ? at + 2 : at));
      return Buffer.from(createDecoder(mark).decode(readBytes(source, from, to)));
    },
  };
}

/** An LF inside a quoted cell becomes a space, so that the lines are the rows. */
const LONE_CR: SavedForm = {
  lineEnd: Buffer.from("\r"),
  convert: (source, start, end) =>
    Buffer.from(latin1(source, start, end).replaceAll("\n", " ").replaceAll("\r", "\n"), "latin1"),
};

/** Tells how a file was saved, if it needs converting. Ordinary bytes give `undefined`. */
export function detectSavedForm(source: ByteSource): SavedForm | undefined {
  const head = readBytes(source, 0, HEAD_BYTES);
  if (markedEncoding(head)?.startsWith("utf-16")) return utf16(head);
  // A progress bar has CR too, but starts with one, or has an LF somewhere.
  return head.indexOf("\r") > 0 && !head.includes(0) && quotesEveryLf(source) ? LONE_CR : undefined;
}

function quotesEveryLf(source: ByteSource): boolean {
  let [isQuoted, hasLf] = [false, false];
  for (const chunk of chunks(source)) {
    for (const [mark] of chunk.toString("latin1").matchAll(/"|\r?\n/g)) {
      if (mark === '"') isQuoted = !isQuoted;
      else if (isQuoted && mark === "\n") hasLf = true;
      else return false;
    }
  }
  return !(hasLf && isQuoted);
}

/** Gives a source as UTF-8 with LF between its lines. It is the source itself, unless it needs converting. */
export function asText(source: ByteSource): ByteSource {
  const form = detectSavedForm(source);
  return form ? converted(source, form) : source;
}

/** Whether NUL bytes remain in its text. They may be UTF-16 without a mark, in which a credential can be missed. */
export function hasNulBytes(source: ByteSource): boolean {
  for (const chunk of chunks(asText(source))) if (chunk.includes(0)) return true;
  return false;
}

/** Converts a part at a time, so memory stays flat. */
function converted(source: ByteSource, { convert }: SavedForm): ByteSource {
  let last: { index: number; bytes: Buffer } | undefined;
  function part(index: number): Buffer {
    if (last?.index !== index) last = { index, bytes: convert(source, index * PART_BYTES, (index + 1) * PART_BYTES) };
    return last.bytes;
  }
  const starts: number[] = [];
  let size = 0;
  while (starts.length * PART_BYTES < source.size) size += part(starts.push(size) - 1).length;
  return {
    size,
    read(target, position) {
      const wanted = Math.min(target.length, size - position);
      let filled = 0;
      for (let index = starts.findLastIndex((start) => start <= position); filled < wanted; index++) {
        filled += part(index).copy(target, filled, position + filled - (starts[index] ?? 0));
      }
      return filled;
    },
  };
}
