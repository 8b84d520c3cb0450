// `pith get --raw`: copies stored bytes exactly, or with credentials masked if the settings forbid raw output.

import { createHash } from "node:crypto";
import { type ByteSource, chunks } from "../../text/bytes";
import { ALL_LINES, type LineRange } from "../../text/ranges";
import { maskedBytes, sourceToMask } from "../../text/redact";
import { detectSavedForm } from "../../text/saved-text";
import { selectLines } from "./stored-lines";

/** Takes bytes that are valid only during the call, and returns `false` once nobody is reading. */
type Reader = (bytes: Buffer) => unknown;

export interface RawAnswer {
  readonly size: number;
  /** Masks changed some of the bytes. */
  readonly masked: boolean;
  /** Present when there was no terminal to stream to. */
  readonly bytes?: Uint8Array;
}

export interface RawReceiver {
  readonly terminal?: { readonly stdout: Reader };
  warn(message: string): void;
}

/** Copies the lines in `ranges` to the terminal, or into the answer if there is none. */
export function copyRaw(
  source: ByteSource,
  ranges: readonly LineRange[],
  isExact: boolean,
  to: RawReceiver,
): RawAnswer {
  const parts: Buffer[] = [];
  const reader = to.terminal?.stdout ?? ((bytes) => parts.push(Buffer.from(bytes)));
  const toMask = !isExact && sourceToMask(source);
  const copied = toMask ? copyMasked(source, toMask, ranges, reader) : copyExact(source, ranges, reader);
  if (copied.masked) to.warn("--raw changed bytes: credentials are masked, since the settings forbid raw output");
  return to.terminal ? copied : { ...copied, bytes: Buffer.concat(parts) };
}

function copyExact(source: ByteSource, ranges: readonly LineRange[], reader: Reader): RawAnswer {
  return { size: copy(chunks(source), ranges, reader, detectSavedForm(source)?.lineEnd), masked: false };
}

function copyMasked(source: ByteSource, reading: ByteSource, ranges: readonly LineRange[], reader: Reader): RawAnswer {
  const sent = createHash("sha256");
  const send = (bytes: Buffer) => {
    sent.update(bytes);
    return reader(bytes);
  };
  const size = copy(
    maskedBytes(reading),
    ranges,
    send,
    reading === source ? detectSavedForm(source)?.lineEnd : undefined,
  );
  // The masks may all lie outside the ranges, so what was sent is compared with the exact bytes.
  return { size, masked: sent.digest("hex") !== hashExact(source, ranges, size) };
}

function copy(stream: Iterable<Buffer>, ranges: readonly LineRange[], reader: Reader, lineEnd?: Buffer): number {
  let size = 0;
  for (const bytes of ranges === ALL_LINES ? stream : selected(stream, ranges, lineEnd)) {
    size += bytes.length;
    if (reader(bytes) === false) break;
  }
  return size;
}

function* selected(stream: Iterable<Buffer>, ranges: readonly LineRange[], lineEnd?: Buffer): Generator<Buffer> {
  for (const { bytes } of selectLines(stream, ranges, 1, lineEnd)) yield bytes;
}

/** The hash of the first `size` exact bytes in the ranges. */
function hashExact(source: ByteSource, ranges: readonly LineRange[], size: number): string {
  const hash = createHash("sha256");
  let left = size;
  copyExact(source, ranges, (bytes) => {
    hash.update(bytes.subarray(0, left));
    left -= bytes.length;
    return left > 0;
  });
  return hash.digest("hex");
}
