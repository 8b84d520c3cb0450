// Reads a file as a `ByteSource`, so that pure code can walk it in flat memory.

import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import type { ByteSource } from "../text/bytes";

export interface OpenSource extends ByteSource {
  close(): void;
}

/** Opens a file as it is now. Bytes that are appended later are not seen. */
export function openFileSource(path: string): OpenSource {
  const fd = openSync(path, "r");
  let isOpen = true;
  return {
    ...descriptorSource(fd, fstatSync(fd).size),
    close() {
      if (isOpen) closeSync(fd);
      isOpen = false;
    },
  };
}

export function descriptorSource(fd: number, size: number): ByteSource {
  return {
    size,
    read(target, position) {
      const wanted = Math.min(target.length, size - position);
      let filled = 0;
      while (filled < wanted) {
        const length = readSync(fd, target, filled, wanted - filled, position + filled);
        if (length === 0) break;
        filled += length;
      }
      return filled;
    },
  };
}
