// Lists a store's artifacts. All that is known of one is in the names of its files, so one listing answers every
// question: `HASH` and `HASH.br` hold its bytes, and empty files such as `HASH.pinned` are its marks.

import { utimesSync } from "node:fs";
import { join } from "node:path";
import { namesIn, writePrivate } from "../system/private-files";
import { attempt } from "../text/errors";
import type { Store } from "./location";

/** Why something that was stored is gone. */
export type RemovalReason = "expired" | "purged";

/**
 * An empty file beside an artifact. A number is the length of its handle, after a collision. A note's id is its pin.
 * `from-` names an artifact or a run whose text it repeats.
 */
export type ArtifactMark = "pinned" | `note-${string}` | `from-${string}` | RemovalReason | `${number}`;

export interface CatalogEntry {
  readonly store: Store;
  readonly hash: string;
  readonly handle: string;
  /** The files that hold its bytes, uncompressed ones first. None, once it is gone. */
  readonly copies: readonly string[];
  readonly marks: readonly ArtifactMark[];
}

export const HANDLE_LENGTH = 10;
/** The first ten or more digits of a hash. */
export const HANDLE = /^[0-9a-f]{10,64}$/i;
export const COMPRESSED = ".br";
const HASH_LENGTH = 64;
const FILE_NAME = /^[0-9a-f]{64}(?:$|\.)/;
const MARK = /^(?:pinned|note-[0-9a-f]{8}|from-[\w-]+|expired|purged|\d\d)$/;

export function artifactPath(store: Store, hash: string): string {
  return join(shardFolder(store, hash), hash);
}

export function markPath(store: Store, hash: string, mark: ArtifactMark): string {
  return `${artifactPath(store, hash)}.${mark}`;
}

export function addMark(store: Store, hash: string, mark: ArtifactMark): void {
  writePrivate(markPath(store, hash, mark), "");
}

/** The entries whose hash starts with `prefix`, of two digits or more. */
export function entriesUnder(store: Store, prefix: string): CatalogEntry[] {
  const shard = shardFolder(store, prefix);
  const entries = new Map<string, { copies: string[]; marks: ArtifactMark[] }>();
  const names = namesIn(shard).filter((name) => name.startsWith(prefix) && FILE_NAME.test(name));
  for (const name of names.sort()) {
    const [hash, suffix] = [name.slice(0, HASH_LENGTH), name.slice(HASH_LENGTH + 1)];
    const files = entries.get(hash) ?? { copies: [], marks: [] };
    if (MARK.test(suffix)) files.marks.push(suffix as ArtifactMark);
    else files.copies.push(join(shard, name));
    entries.set(hash, files);
  }
  return [...entries].map(([hash, files]) => {
    const length = files.marks.map(Number).find(Boolean) ?? HANDLE_LENGTH;
    return { store, hash, handle: hash.slice(0, length), ...files };
  });
}

export function allEntries(store: Store): CatalogEntry[] {
  const shards = namesIn(join(store.root, "artifacts")).filter((name) => /^[0-9a-f]{2}$/.test(name));
  return shards.sort().flatMap((shard) => entriesUnder(store, shard));
}

/** Finds the artifact that a handle was printed for, even if a later one starts with the same digits. */
export function findEntry(store: Store, handle: string): CatalogEntry | undefined {
  return entriesUnder(store, handle).find((entry) => entry.handle.length <= handle.length);
}

/** The marks that pin an artifact. The user and each note have their own, so none can release another's. */
export function listPins(entry: CatalogEntry): ArtifactMark[] {
  return entry.marks.filter((mark) => mark === "pinned" || mark.startsWith("note-"));
}

export function isPinned(entry: CatalogEntry): boolean {
  return listPins(entry).length > 0;
}

/** Renews a file, by setting its time of modification, which gc takes as its last use. A read-only store cannot. */
export function noteUse(path: string): void {
  const now = new Date();
  attempt(() => utimesSync(path, now, now));
}

function shardFolder(store: Store, prefix: string): string {
  return join(store.root, "artifacts", prefix.slice(0, 2));
}
