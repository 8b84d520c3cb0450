// `ByteSource`: bytes that can be read at any position, whether they are in memory or in a file.

/** Bytes that can be read at any position, so that pure code handles gigabytes in flat memory. */
export interface ByteSource {
  readonly size: number;
  /** Fills `target` from `position`, and returns how many bytes there were. Only the end gives a short read. */
  read(target: Buffer, position: number): number;
}

const CHUNK_BYTES = 64 * 1024;

export function bufferSource(bytes: Buffer): ByteSource {
  return {
    size: bytes.length,
    read: (target, position) => (position < bytes.length ? bytes.copy(target, 0, position) : 0),
  };
}

export function joinSources(first: ByteSource, second: ByteSource): ByteSource {
  return {
    size: first.size + second.size,
    read(target, position) {
      const filled = position < first.size ? first.read(target, position) : 0;
      return filled + second.read(target.subarray(filled), Math.max(0, position - first.size));
    },
  };
}

export function readBytes(source: ByteSource, start = 0, end = source.size): Buffer {
  const target = Buffer.allocUnsafe(Math.max(0, Math.min(end, source.size) - start));
  return target.subarray(0, source.read(target, start));
}

/** Walks a source through one reused buffer: a chunk is valid only until the next. */
export function* chunks(source: ByteSource, start = 0): Generator<Buffer> {
  const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, source.size));
  for (let position = start; position < source.size; ) {
    const length = source.read(buffer, position);
    if (length === 0) return;
    yield buffer.subarray(0, length);
    position += length;
  }
}
