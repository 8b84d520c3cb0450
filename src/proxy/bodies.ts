// The bodies of requests and replies: copies and unpacks them, and reads what a reply says that it cost.

import { isUtf8 } from "node:buffer";
import type { Readable } from "node:stream";
import { brotliDecompressSync, constants, unzipSync } from "node:zlib";
import { createParser } from "eventsource-parser";
import { Decompress } from "fzstd";
import type { Usage } from "../store/ledger";
import { attempt } from "../text/errors";
import type { ProviderFormat } from "./formats/format";

const MAX_BODY_BYTES = 64 * 1024 ** 2;

/** Copies what flows through a stream. The function that it returns gives the copy, unless that grew too large. */
export function copyStream(stream: Readable): () => Buffer | undefined {
  let chunks: Buffer[] = [];
  let size = 0;
  stream.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) chunks = [];
    else chunks.push(chunk);
  });
  return () => (size > MAX_BODY_BYTES ? undefined : Buffer.concat(chunks));
}

/** The text of a request. It is `undefined` unless the body is valid UTF-8, which alone gives the same bytes again. */
export function decodeRequest(body: Buffer, encoding: string | undefined): string | undefined {
  const bytes = attempt(() => unpack(body, encoding, false));
  return bytes && isUtf8(bytes) ? bytes.toString() : undefined;
}

/** The text of a reply, which may have been cut short. */
export function decodeReply(reply: Buffer, encoding: string | undefined): string {
  return attempt(() => unpack(reply, encoding, true))?.toString() ?? "";
}

/** The provider's count of a request's tokens. A stream tells it in parts, of which the later ones hold. */
export function readUsage(reply: string, format: ProviderFormat): Usage | undefined {
  const counts: Partial<Usage> = {};
  for (const event of parseEventsWith("usage", reply)) Object.assign(counts, format.readUsage(event, counts));
  return Object.keys(counts).length > 0 ? { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, ...counts } : undefined;
}

/** The tokens of old results that the provider says it has cleared. */
export function readClearedTokens(reply: string, format: ProviderFormat): number {
  const counts = parseEventsWith("applied_edits", reply).map((event) => format.readClearedTokens?.(event));
  return counts.findLast(Boolean) ?? 0;
}

/** Parses those events of a stream that hold a word. A whole reply is one event, and a JSON list is a list of them. */
function parseEventsWith(word: string, reply: string): unknown[] {
  const events: string[] = [];
  if (/^\s*[[{]/.test(reply)) events.push(reply);
  // The blank line ends the last event of a stream that was cut short.
  else createParser({ onEvent: ({ data }) => events.push(data) }).feed(`${reply}\n\n`);
  return events.filter((event) => event.includes(word)).flatMap((event): unknown => attempt(() => JSON.parse(event)));
}

/** `undefined` for an unknown encoding. */
function unpack(bytes: Buffer, encoding = "identity", mayBeCut: boolean): Buffer | undefined {
  const options = (finishFlush: number) => ({ maxOutputLength: MAX_BODY_BYTES, ...(mayBeCut && { finishFlush }) });
  switch (encoding.toLowerCase()) {
    case "identity":
      return bytes;
    case "gzip":
    case "deflate":
      return unzipSync(bytes, options(constants.Z_SYNC_FLUSH));
    case "br":
      return brotliDecompressSync(bytes, options(constants.BROTLI_OPERATION_FLUSH));
    case "zstd":
      return unpackZstd(bytes, mayBeCut);
  }
  return undefined;
}

/** Codex compresses its requests with zstd, which Node itself reads only from version 22. */
function unpackZstd(bytes: Buffer, mayBeCut: boolean): Buffer {
  const blocks: Buffer[] = [];
  let size = 0;
  new Decompress((block) => {
    size += block.length;
    if (size > MAX_BODY_BYTES) throw new RangeError("too large");
    blocks.push(Buffer.from(block));
  }).push(bytes, !mayBeCut);
  return Buffer.concat(blocks);
}
