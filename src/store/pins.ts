// Pins and unpins artifacts. gc never removes a pinned one.

import type { Env } from "../system/env";
import { removeFile } from "../system/private-files";
import { absenceError, entriesFor, isStored } from "./artifacts";
import { type ArtifactMark, addMark, type CatalogEntry, isPinned, markPath, noteUse } from "./catalog";

/** Pins or unpins all of the artifacts or, if a handle is wrong, none. Gives their handles. */
export function setPinned(env: Env, handles: readonly string[], pinned: boolean): string[] {
  const entries = handles.flatMap((handle) => findKeptEntries(env, handle));
  for (const entry of entries) setPin(entry, "pinned", pinned);
  return [...new Set(entries.map((entry) => entry.handle))];
}

/** Adds or removes one holder's pin: the user's, or a note's. */
export function setPin({ store, hash, copies }: CatalogEntry, holder: ArtifactMark, pinned: boolean): void {
  if (pinned) addMark(store, hash, holder);
  // A gc that has already listed the artifact sees the use and spares it. After an unpin, its days start anew.
  for (const path of copies) noteUse(path);
  if (!pinned) removeFile(markPath(store, hash, holder));
}

/** Whether an entry still counts. A pin counts even when its bytes have been lost, so that it can be removed. */
export function isStoredOrPinned(entry: CatalogEntry): boolean {
  return isStored(entry) || isPinned(entry);
}

export function findKeptEntries(env: Env, handle: string): CatalogEntry[] {
  const entries = entriesFor(env, handle).filter(isStoredOrPinned);
  if (entries.length === 0) throw absenceError(env, handle);
  return entries;
}
