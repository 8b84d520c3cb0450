// Opens artifacts by their handles, checked against their hashes, and explains why one cannot be had.

import type { Env } from "../system/env";
import { type OpenSource, openFileSource } from "../system/file-source";
import { unlessMissing } from "../system/private-files";
import type { ByteSource } from "../text/bytes";
import { clip } from "../text/clip";
import { attempt, PithError } from "../text/errors";
import { hashSource } from "../text/hash";
import { nearestNames } from "../text/nearest";
import { allEntries, type CatalogEntry, COMPRESSED, findEntry, HANDLE, noteUse, type RemovalReason } from "./catalog";
import { framedSource } from "./compressed-format";
import { newerStoreError, readableStores } from "./location";

export interface Artifact {
  readonly handle: string;
  readonly source: ByteSource;
  close(): void;
}

/** How often to look for a file before it counts as missing. gc can move it between the listing and the opening. */
const LOOKS = 4;

/** Opens an artifact whose bytes match its hash, and counts that as a use. */
export function openArtifact(env: Env, handle: string): Artifact {
  for (let look = 1; ; look++) {
    const entries = entriesFor(env, handle).filter(isStored);
    for (const entry of entries) {
      const sound = openSoundCopy(entry);
      if (!sound) continue;
      noteUse(sound.path);
      return { handle: entry.handle, source: sound.source, close: sound.source.close };
    }
    if (look < LOOKS) continue;
    if (entries.length === 0) throw absenceError(env, handle);
    throw new PithError("refused", `${handle} is corrupt: its bytes no longer match their hash; run the command again`);
  }
}

/** Finds a handle in each store. A longer part of the hash will do too. */
export function entriesFor(env: Env, handle: string): CatalogEntry[] {
  if (!HANDLE.test(handle)) {
    const given = JSON.stringify(clip(handle, 70));
    throw new PithError("usage", `${given} is not a handle, which is 10 hex digits; see pith store list`);
  }
  return readableStores(env).flatMap((store) => findEntry(store, handle.toLowerCase()) ?? []);
}

export function isStored(entry: CatalogEntry): boolean {
  return entry.copies.length > 0;
}

/** Says why no store has the bytes of a handle. */
export function absenceError(env: Env, handle: string): PithError {
  const marks = entriesFor(env, handle).flatMap((entry) => entry.marks);
  const fate = (["purged", "expired"] as const).find((mark) => marks.includes(mark));
  if (fate) return goneError(handle, fate);
  const stored = readableStores(env).flatMap(allEntries).filter(isStored);
  const [near] = nearestNames(
    handle,
    stored.map((entry) => entry.handle),
  );
  const elsewhere = "output and folded turns stay in the store that they were made in, and this one lacks it";
  const next = near ? `did you mean ${near}?` : `${elsewhere}; see pith store list`;
  return newerStoreError(env) ?? new PithError("not-found", `unknown handle ${handle}; ${next}`);
}

export function goneError(name: string, fate: RemovalReason): PithError {
  return new PithError(
    "not-found",
    `${name} ${fate === "purged" ? "was purged" : "has expired"}; run the command again`,
  );
}

/** Whether an artifact is there and no copy of it matches its hash. */
export function isDamaged({ store, hash }: CatalogEntry): boolean {
  for (let look = 0; look < LOOKS; look++) {
    const entry = findEntry(store, hash);
    if (!entry || !isStored(entry)) return false;
    const sound = openSoundCopy(entry);
    sound?.source.close();
    if (sound) return false;
  }
  return true;
}

/** The original bytes in one file, unchecked. Undefined if the file is gone or its index is damaged. */
export function openCopy(path: string): OpenSource | undefined {
  const file = unlessMissing(() => openFileSource(path));
  if (!file || !path.endsWith(COMPRESSED)) return file;
  const original = attempt(() => framedSource(file));
  if (!original) file.close();
  return original && { ...original, close: file.close };
}

export function openSoundCopy({ copies, hash }: CatalogEntry): { path: string; source: OpenSource } | undefined {
  for (const path of copies) {
    const source = openCopy(path);
    if (source && attempt(() => hashSource(source)) === hash) return { path, source };
    source?.close();
  }
  return undefined;
}
