import { isUtf8 } from "node:buffer";
import type { Readable } from "node:stream";
import { brotliDecompressSync, constants, unzipSync } from "node:zlib";
import { Decompress } from "fzstd";
import type { Usage } from "../store/ledger";
import { attempt } from "../text/errors";
import type { ProviderFormat } from "./formats/format";

export const MAX_BODY_BYTES = 64 * 1024 ** 2;

/** Copies what flows through a stream. The copy is `undefined` once it has grown too large. */
export function copyStream(stream: Readable): () => Buffer | undefined {
  let [chunks, size] = [[] as Buffer[], 0];
  stream.on("data", (chunk: Buffer) => {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) chunks = [];
    else chunks.push(chunk);
  });
  return () => (size > MAX_BODY_BYTES ? undefined : Buffer.concat(chunks));
}

/** `undefined` unless the text would give the same bytes again. */
export function decodeRequest(body: Buffer, encoding: string | undefined): string | undefined {
  const bytes = attempt(() => unpack(body, encoding, false));
  return bytes && isUtf8(bytes) ? bytes.toString() : undefined;
}

/** The text of a reply, which may have been cut short. */
export function decodeReply(reply: Buffer, encoding: string | undefined): string {
  return attempt(() => unpack(reply, encoding, true))?.toString() ?? "";
}

export function readUsage(reply: Buffer, encoding: string | undefined, wire: ProviderFormat): Usage | undefined {
  const counts = eventsWith("usage", decodeReply(reply, encoding)).reduce<Partial<Usage>>(
    (earlier, event) => Object.assign(earlier, wire.readUsage(event, earlier)),
    {},
  );
  return Object.keys(counts).length > 0 ? { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, ...counts } : undefined;
}

/** The tokens of old results that the provider says it has cleared. */
export function readClearedTokens(reply: Buffer, encoding: string | undefined, wire: ProviderFormat): number {
  const events = eventsWith("applied_edits", decodeReply(reply, encoding));
  return events.map((event) => wire.readClearedTokens?.(event)).findLast(Boolean) ?? 0;
}

/** The parsed events of a stream that hold a word. A whole reply counts as one event. */
function eventsWith(word: string, text: string): unknown[] {
  const events = /^\s*[[{]/.test(text) ? [text] : Array.from(text.matchAll(/^data:(.*)/gm), ([, data = ""]) => data);
  return events.filter((event) => event.includes(word)).flatMap((event): unknown => attempt(() => JSON.parse(event)));
}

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

/** Codex sends this, and Node reads it only from version 22. */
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
