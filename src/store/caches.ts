// Files that pith can make again, so any of them may go at any time: code indexes, and the texts behind anchors.

import { join } from "node:path";
import { namesIn, removeFile } from "../system/private-files";
import { type FileStats, statFiles } from "./items";
import type { Store } from "./location";

const CACHES = [
  { folder: "index", names: /^[0-9a-f]{40}$/, shareOfLimit: 0.25 },
  { folder: "anchors", names: /^(?:\d{9}|last-[\da-f]{16})$/, shareOfLimit: 0.1 },
] as const;

export const indexPath = ({ root }: Store, name: string) => join(root, "index", name);

export const indexFiles = (store: Store) => listCacheFiles(store, CACHES[0]);

/** Removes those not used since `time`, and those beyond their share of the store, save the last used. */
export function pruneCaches(store: Store, time: number, maxStoreBytes: number): void {
  for (const cache of CACHES) {
    let bytes = 0;
    for (const [rank, { path, stats }] of listCacheFiles(store, cache).entries()) {
      bytes += stats.size;
      if (stats.mtimeMs < time || (rank > 0 && bytes > maxStoreBytes * cache.shareOfLimit)) removeFile(path);
    }
  }
}

export function purgeCaches(store: Store): void {
  for (const { path } of CACHES.flatMap((cache) => listCacheFiles(store, cache))) removeFile(path);
}

/** The last used comes first. */
function listCacheFiles({ root }: Store, { folder, names }: (typeof CACHES)[number]): FileStats[] {
  const own = namesIn(join(root, folder)).filter((name) => names.test(name));
  return statFiles(own.map((name) => join(root, folder, name))).sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
}
