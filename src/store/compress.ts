import { existsSync } from "node:fs";
import { removeFile } from "../system/private-files";
import { hashSource } from "../text/hash";
import { artifactPath, type CatalogEntry, COMPRESSED, markPath } from "./catalog";
import { ArtifactWriter } from "./draft";
import { openFileSource } from "./file-source";
import { compressFrames } from "./frames";
import { removeIfUnchanged, type SeenFile, see } from "./holdings";

/** A file takes a whole block however small it is. */
const BLOCK_BYTES = 4096;

export function isWorthCompressing({ path, stats }: SeenFile): boolean {
  return !path.endsWith(COMPRESSED) && stats.size > BLOCK_BYTES;
}

/** Replaces a sound copy with a compressed one of the same age. A damaged one is left for `verify` to find. */
export function compress(entry: CatalogEntry, file: SeenFile): boolean {
  const { store, hash } = entry;
  const target = artifactPath(store, hash) + COMPRESSED;
  const source = openFileSource(file.path);
  let draft: ArtifactWriter | undefined;
  try {
    if (hashSource(source) !== hash) return false;
    draft = new ArtifactWriter(store);
    for (const bytes of compressFrames(source)) draft.write(bytes);
    draft.flush();
    const lastUse = Math.max(...[file, ...see([target])].map(({ stats }) => stats.mtimeMs));
    draft.moveTo(target);
    if (existsSync(markPath(store, hash, "purged"))) {
      // A purge overtook this work, which must not bring the bytes back.
      removeFile(target);
      return false;
    }
    // The copy may have replaced a newer one, so it takes the old age only if nobody stored the bytes meanwhile.
    if (!removeIfUnchanged(entry, file)) return false;
    draft.setLastUse(new Date(lastUse));
    return true;
  } finally {
    draft?.discard();
    source.close();
  }
}
