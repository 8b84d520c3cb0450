// An index file: a checksum, a line of JSON, the names that each record defines, then the records in blocks.
// Each block has a checksum of its own, so that a lookup reads only the blocks that it needs.

import { createHash } from "node:crypto";
import { closeSync, openSync, readSync } from "node:fs";
import { attempt } from "../../text/errors";
import type { FileRecord } from "./record";

/** A file when it was read: its record's key or the reason why it has none, and its stamp if that can be trusted. */
export type IndexEntry = readonly [key: string, ...stamp: number[]];

export interface IndexLayer {
  readonly files: Map<string, IndexEntry>;
  /** By a hash of their content. */
  readonly records: Map<string, FileRecord>;
}

interface Table {
  readonly paths: string[];
  readonly entries: IndexEntry[];
  readonly keys: string[];
  /** Where each record's names start, and where the last ones end. */
  readonly nameOffsets: number[];
  readonly offsets: number[];
  readonly checksums: string[];
}

/** A block that was left unread has turned out damaged, or its file has been replaced since. */
export class LostBlock extends Error {}

const RECORDS_IN_BLOCK = 64;
const CHECKSUM_LENGTH = 40;
const SIZE_LENGTH = 10;
const HEAD_START = CHECKSUM_LENGTH + SIZE_LENGTH;

const checksumOf = (parts: readonly Buffer[]) =>
  parts.reduce((hash, part) => hash.update(part), createHash("sha1")).digest("hex");

export function packLayer({ files, records }: IndexLayer): Buffer {
  const names = Array.from(records.values(), (record) => record.names);
  const body = Array.from(records.values(), (record) => record.bytes);
  const table: Table = {
    paths: [...files.keys()],
    entries: [...files.values()],
    keys: [...records.keys()],
    nameOffsets: offsetsOf(names),
    offsets: offsetsOf(body),
    checksums: body.flatMap((_, at) =>
      at % RECORDS_IN_BLOCK ? [] : checksumOf(body.slice(at, at + RECORDS_IN_BLOCK)),
    ),
  };
  const head = Buffer.from(`${JSON.stringify(table)}\n${names.join("")}`);
  return Buffer.concat([Buffer.from(checksumOf([head]) + `${head.length}`.padStart(SIZE_LENGTH)), head, ...body]);
}

/** Nothing if it is missing or damaged. Read lazily, a record's bytes may throw `LostBlock`. */
export function readLayer(path: string, isLazy: boolean): IndexLayer | undefined {
  return attempt(() => {
    const start = `${readPart(path, 0, HEAD_START)}`;
    const head = readPart(path, HEAD_START, Number(start.slice(CHECKSUM_LENGTH)));
    if (!start.startsWith(checksumOf([head]))) return undefined;
    const split = head.indexOf("\n");
    const { paths, entries, keys, nameOffsets, offsets, checksums }: Table = JSON.parse(
      head.toString("utf8", 0, split),
    );
    const names = head.toString("utf8", split + 1);

    const blocks: Buffer[] = [];
    const offsetOf = (at: number) => offsets[Math.min(at, keys.length)] ?? 0;
    const blockAt = (block: number) => {
      const [from, to] = [offsetOf(block * RECORDS_IN_BLOCK), offsetOf((block + 1) * RECORDS_IN_BLOCK)];
      const bytes = attempt(() => readPart(path, HEAD_START + head.length + from, to - from));
      if (!bytes || checksumOf([bytes]) !== checksums[block]) throw new LostBlock();
      return bytes;
    };
    const bytesAt = (at: number) => {
      const block = Math.floor(at / RECORDS_IN_BLOCK);
      const from = offsetOf(block * RECORDS_IN_BLOCK);
      blocks[block] ??= blockAt(block);
      return blocks[block].subarray(offsetOf(at) - from, offsetOf(at + 1) - from);
    };
    if (!isLazy) for (const block of checksums.keys()) blocks[block] = blockAt(block);

    const layer: IndexLayer = { files: new Map(), records: new Map() };
    paths.forEach((file, at) => void layer.files.set(file, entries[at] as IndexEntry));
    keys.forEach((key, at) => {
      layer.records.set(key, new StoredRecord(names.slice(nameOffsets[at], nameOffsets[at + 1]), at, bytesAt));
    });
    return layer;
  });
}

class StoredRecord implements FileRecord {
  constructor(
    readonly names: string,
    readonly at: number,
    readonly bytesAt: (at: number) => Buffer,
  ) {}

  get bytes(): Buffer {
    return this.bytesAt(this.at);
  }
}

function offsetsOf(parts: readonly { readonly length: number }[]): number[] {
  let end = 0;
  return [0, ...parts.map(({ length }) => (end += length))];
}

function readPart(path: string, position: number, length: number): Buffer {
  const fd = openSync(path, "r");
  try {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(fd, bytes, 0, length, position));
  } finally {
    closeSync(fd);
  }
}
