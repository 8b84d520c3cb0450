// A project's index in the store: a base, and a small layer of recent changes that spares an edit from rewriting it.
// Each is replaced whole, and no entry counts until its stamp matches, so any base goes with any recent layer.

import { createHash } from "node:crypto";
import { indexFiles, indexPath, pruneCaches } from "../../store/caches";
import { noteUse } from "../../store/catalog";
import { readableStores, replaceFile, writableStore } from "../../store/location";
import type { Env } from "../../system/env";
import { removeFile } from "../../system/private-files";
import { loadStoreLimits } from "../../system/settings";
import { attempt } from "../../text/errors";
import { PARSER_VERSION } from "../parse/languages";
import { type IndexLayer, packLayer, readLayer } from "./layer";
import type { FileRecord } from "./record";

export interface IndexSnapshot extends IndexLayer {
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

/** It covers the parser's version, so nothing that another version made can pass for current. */
export function hashOf(...parts: readonly (string | Buffer)[]): string {
  return parts.reduce((hash, part) => hash.update(part), createHash("sha1").update(VERSION)).digest("hex");
}

const namesOf = (root: string) => [hashOf(root), hashOf("recent\0", root)] as const;
const emptyLayer = (): IndexLayer => ({ files: new Map(), records: new Map() });

/** One that is missing or damaged is empty. */
export function loadSnapshot(env: Env, root: string, isLazy: boolean): IndexSnapshot {
  const stored = storedIndexes(env);
  const [basePath = "", recentPath = ""] = namesOf(root).map((name) => stored.find((path) => path.endsWith(name)));
  const base = readLayer(basePath, isLazy);
  if (!base) return emptyLayer();
  [recentPath, basePath].forEach(noteUse);
  const recent = readLayer(recentPath, false) ?? emptyLayer();
  for (const [key, record] of recent.records) base.records.set(key, record);
  for (const [file, entry] of recent.files) {
    // It may rest on a record that only an earlier base had.
    if (entry[0].length < HASH_LENGTH || base.records.has(entry[0])) base.files.set(file, entry);
  }
  return { ...base, recent };
}

/** The wanted records that other projects have, such as another worktree of this one. */
export function borrowRecords(env: Env, root: string, wanted: ReadonlySet<string>): Map<string, FileRecord> {
  const found = new Map<string, FileRecord>();
  for (const path of storedIndexes(env).slice(0, MAX_OTHERS)) {
    if (found.size === wanted.size || path.endsWith(hashOf(root))) continue;
    for (const [key, record] of readLayer(path, true)?.records ?? []) {
      if (wanted.has(key) && !attempt(() => found.set(key, { names: record.names, bytes: record.bytes }))) break;
    }
  }
  return found;
}

/** Without a store, or room in it, the next call only has to parse again. */
export function saveSnapshot(env: Env, root: string, { files, records, recent }: IndexSnapshot): void {
  const store = writableStore(env);
  if (!store) return;
  const [basePath = "", recentPath = ""] = namesOf(root).map((name) => indexPath(store, name));
  const isSmall = recent && Math.max(recent.files.size, recent.records.size) <= MAX_RECENT;
  const bytes = packLayer(isSmall ? recent : { files, records: withFewSpares({ files, records }) });
  attempt(() => {
    replaceFile(store, isSmall ? recentPath : basePath, bytes);
    // The index that was used last is never pruned, and that must be the base.
    if (isSmall) return noteUse(basePath);
    removeFile(recentPath);
    pruneCaches(store, 0, loadStoreLimits(env).limits.maxStoreBytes);
  });
}

/** Those in use go to the end, so the longest unused are at the start. */
function withFewSpares({ files, records }: IndexLayer): IndexLayer["records"] {
  const used = new Set(Array.from(files.values(), ([key]) => key));
  const spare = [...records].filter(([key]) => !used.has(key)).slice(-Math.max(MIN_SPARE_RECORDS, files.size >> 2));
  return new Map([...spare, ...[...records].filter(([key]) => used.has(key))]);
}

function storedIndexes(env: Env): string[] {
  const files = attempt(() => readableStores(env).flatMap(indexFiles)) ?? [];
  return files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs).map(({ path }) => path);
}
