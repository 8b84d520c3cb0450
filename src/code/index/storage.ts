// Keeps a project's index in the store, in two layers: a base, and a small layer of recent changes that spares an edit
// from rewriting the base. Each is replaced whole, and no entry counts until its stamp matches the file, so any base
// goes with any recent layer.

import { createHash } from "node:crypto";
import { closeSync, openSync, readSync } from "node:fs";
import { indexFiles, indexPath, pruneCaches } from "../../store/caches";
import { noteUse } from "../../store/catalog";
import { readableStores, replaceFile, writableStore } from "../../store/location";
import type { Env } from "../../system/env";
import { removeFile } from "../../system/private-files";
import { loadStoreLimits } from "../../system/settings";
import { attempt } from "../../text/errors";
import { PARSER_VERSION } from "../parse/languages";
import type { FileRecord } from "./record";

interface IndexSnapshot extends IndexLayer {
  /** The files and records that the base lacks. Nothing if there is no base. */
  readonly recent?: IndexLayer;
}

/** Raise the number when the layout, or what a record holds, changes. */
const VERSION = `3 ${PARSER_VERSION}`;
const HASH_LENGTH = 40;
const MAX_OTHERS = 16;
const MAX_RECENT = 200;
/** Records of content that is gone stay for a while, since a branch is often switched back. */
const MIN_SPARE_RECORDS = 500;

/** Hashes the parts with the parser's version, so that nothing that another version made can pass for current. */
export function hashWithVersion(...parts: readonly (string | Buffer)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha1").update(VERSION)).digest("hex");
}

const nameLayerFiles = (root: string) => [hashWithVersion(root), hashWithVersion("recent\0", root)] as const;
const emptyLayer = (): IndexLayer => ({ files: new Map(), records: new Map() });

/** Loads both layers as one. An index that is missing or damaged is empty. */
export function loadIndex(env: Env, root: string, isLazy: boolean): IndexSnapshot {
  const stored = listStoredIndexes(env);
  const [basePath = "", recentPath = ""] = nameLayerFiles(root).map((name) =>
    stored.find((path) => path.endsWith(name)),
  );
  const base = readIndexLayer(basePath, isLazy);
  if (!base) return emptyLayer();
  [recentPath, basePath].forEach(noteUse);
  const recent = readIndexLayer(recentPath, false) ?? emptyLayer();
  for (const [key, record] of recent.records) base.records.set(key, record);
  for (const [file, entry] of recent.files) {
    // It may rest on a record that only an earlier base had.
    if (entry[0].length < HASH_LENGTH || base.records.has(entry[0])) base.files.set(file, entry);
  }
  return { ...base, recent };
}

/** Finds the wanted records in other projects' indexes, such as that of another worktree of this one. */
export function borrowRecords(env: Env, root: string, wanted: ReadonlySet<string>): Map<string, FileRecord> {
  const found = new Map<string, FileRecord>();
  for (const path of listStoredIndexes(env).slice(0, MAX_OTHERS)) {
    if (found.size === wanted.size || path.endsWith(hashWithVersion(root))) continue;
    for (const [key, record] of readIndexLayer(path, true)?.records ?? []) {
      if (!wanted.has(key)) continue;
      // Reading the bytes fails if that index is damaged, or has just been replaced.
      const bytes = attempt(() => record.bytes);
      if (!bytes) break;
      found.set(key, { names: record.names, bytes });
    }
  }
  return found;
}

/** Saves the recent layer or, once that is large, a new base. If it cannot, the next call only has to parse again. */
export function saveIndex(env: Env, root: string, { files, records, recent }: IndexSnapshot): void {
  const store = writableStore(env);
  if (!store) return;
  const [basePath = "", recentPath = ""] = nameLayerFiles(root).map((name) => indexPath(store, name));
  const isSmall = recent && Math.max(recent.files.size, recent.records.size) <= MAX_RECENT;
  const bytes = packIndexLayer(isSmall ? recent : { files, records: withFewSpares({ files, records }) });
  attempt(() => {
    replaceFile(store, isSmall ? recentPath : basePath, bytes);
    // The index that was used last is never pruned, and that must be the base.
    if (isSmall) return noteUse(basePath);
    removeFile(recentPath);
    pruneCaches(store, 0, loadStoreLimits(env).limits.maxStoreBytes);
  });
}

/** Drops the records that have been unused longest. Those in use go to the end, so the oldest are at the start. */
function withFewSpares({ files, records }: IndexLayer): IndexLayer["records"] {
  const used = new Set(Array.from(files.values(), ([key]) => key));
  const spare = [...records].filter(([key]) => !used.has(key)).slice(-Math.max(MIN_SPARE_RECORDS, files.size >> 2));
  return new Map([...spare, ...[...records].filter(([key]) => used.has(key))]);
}

function listStoredIndexes(env: Env): string[] {
  const files = attempt(() => readableStores(env).flatMap(indexFiles)) ?? [];
  return files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs).map(({ path }) => path);
}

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

const computeChecksum = (parts: readonly Buffer[]) =>
  parts.reduce((hash, part) => hash.update(part), createHash("sha1")).digest("hex");

/**
 * Lays out a layer's file: a checksum, the head's size, the head (a line of JSON, then the names that each record
 * defines), and the records in blocks. Each block has a checksum of its own, so a lookup reads only the blocks that it
 * needs.
 */
export function packIndexLayer({ files, records }: IndexLayer): Buffer {
  const names = Array.from(records.values(), (record) => record.names);
  const body = Array.from(records.values(), (record) => record.bytes);
  const table: Table = {
    paths: [...files.keys()],
    entries: [...files.values()],
    keys: [...records.keys()],
    nameOffsets: sumOffsets(names),
    offsets: sumOffsets(body),
    checksums: body.flatMap((_, at) =>
      at % RECORDS_IN_BLOCK ? [] : computeChecksum(body.slice(at, at + RECORDS_IN_BLOCK)),
    ),
  };
  const head = Buffer.from(`${JSON.stringify(table)}\n${names.join("")}`);
  return Buffer.concat([Buffer.from(computeChecksum([head]) + `${head.length}`.padStart(SIZE_LENGTH)), head, ...body]);
}

/**
 * Reads a layer's file, or nothing if it is missing or damaged. Read lazily, a record's bytes may throw `LostBlock`.
 */
export function readIndexLayer(path: string, isLazy: boolean): IndexLayer | undefined {
  return attempt(() => {
    const start = `${readPart(path, 0, HEAD_START)}`;
    const head = readPart(path, HEAD_START, Number(start.slice(CHECKSUM_LENGTH)));
    if (!start.startsWith(computeChecksum([head]))) return undefined;
    const split = head.indexOf("\n");
    const { paths, entries, keys, nameOffsets, offsets, checksums }: Table = JSON.parse(
      head.toString("utf8", 0, split),
    );
    const names = head.toString("utf8", split + 1);

    const blocks: Buffer[] = [];
    const getOffset = (at: number) => offsets[Math.min(at, keys.length)] ?? 0;
    const blockAt = (block: number) => {
      const [from, to] = [getOffset(block * RECORDS_IN_BLOCK), getOffset((block + 1) * RECORDS_IN_BLOCK)];
      const bytes = attempt(() => readPart(path, HEAD_START + head.length + from, to - from));
      if (!bytes || computeChecksum([bytes]) !== checksums[block]) throw new LostBlock();
      return bytes;
    };
    const bytesAt = (at: number) => {
      const block = Math.floor(at / RECORDS_IN_BLOCK);
      const from = getOffset(block * RECORDS_IN_BLOCK);
      blocks[block] ??= blockAt(block);
      return blocks[block].subarray(getOffset(at) - from, getOffset(at + 1) - from);
    };
    if (!isLazy) for (const block of checksums.keys()) blocks[block] = blockAt(block);

    const layer: IndexLayer = { files: new Map(), records: new Map() };
    paths.forEach((file, at) => {
      layer.files.set(file, entries[at] as IndexEntry);
    });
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

function sumOffsets(parts: readonly { readonly length: number }[]): number[] {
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
