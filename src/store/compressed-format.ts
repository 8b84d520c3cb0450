// The format of a compressed artifact, which can be read at any position: independent brotli frames, then each frame's
// length (4 bytes), then the original size (6 bytes).

import { type ByteSource, readBytes } from "../text/bytes";

const FRAME_BYTES = 256 * 1024;
const LENGTH_BYTES = 4;
const SIZE_BYTES = 6;
/** How many unpacked frames are kept. A reader walks forward and looks back at single lines, so one would not do. */
const CACHED_FRAMES = 4;

const zlib = () => require("node:zlib") as typeof import("node:zlib");

export function* compressFrames(source: ByteSource): Generator<Buffer> {
  const { brotliCompressSync, constants } = zlib();
  const params = { [constants.BROTLI_PARAM_QUALITY]: 1, [constants.BROTLI_PARAM_LGWIN]: 18 };
  const count = Math.ceil(source.size / FRAME_BYTES);
  const index = Buffer.alloc(count * LENGTH_BYTES + SIZE_BYTES);
  const buffer = Buffer.allocUnsafe(FRAME_BYTES);
  for (let frame = 0; frame < count; frame++) {
    const packed = brotliCompressSync(buffer.subarray(0, source.read(buffer, frame * FRAME_BYTES)), { params });
    index.writeUInt32BE(packed.length, frame * LENGTH_BYTES);
    yield packed;
  }
  index.writeUIntBE(source.size, count * LENGTH_BYTES, SIZE_BYTES);
  yield index;
}

/** The original bytes of a compressed file. It throws, now or on a read, if the file is damaged. */
export function framedSource(file: ByteSource): ByteSource {
  const size = readBytes(file, Math.max(0, file.size - SIZE_BYTES)).readUIntBE(0, SIZE_BYTES);
  const starts = frameStarts(file, Math.ceil(size / FRAME_BYTES));
  const cache = new Map<number, Buffer>();

  function unpacked(frame: number): Buffer {
    const bytes = cache.get(frame) ?? unpack(readBytes(file, starts[frame], starts[frame + 1]));
    if (bytes.length !== Math.min(FRAME_BYTES, size - frame * FRAME_BYTES)) throw new Error("a frame is cut short");
    cache.delete(frame);
    cache.set(frame, bytes);
    const [oldest = frame] = cache.keys();
    if (cache.size > CACHED_FRAMES) cache.delete(oldest);
    return bytes;
  }

  return {
    size,
    read(target, position) {
      let filled = 0;
      while (filled < target.length && position + filled < size) {
        const at = position + filled;
        filled += unpacked(Math.floor(at / FRAME_BYTES)).copy(target, filled, at % FRAME_BYTES);
      }
      return filled;
    },
  };
}

function unpack(packed: Buffer): Buffer {
  // With room to spare, zlib fills one buffer and has nothing to join.
  return zlib().brotliDecompressSync(packed, { chunkSize: FRAME_BYTES + 1, maxOutputLength: FRAME_BYTES });
}

function frameStarts(file: ByteSource, count: number): number[] {
  const indexStart = file.size - SIZE_BYTES - count * LENGTH_BYTES;
  if (indexStart < 0) throw new Error("the index of frames is cut short");
  const index = readBytes(file, indexStart);
  const starts = [0];
  let end = 0;
  for (let frame = 0; frame < count && end <= indexStart; frame++) {
    end += index.readUInt32BE(frame * LENGTH_BYTES);
    starts.push(end);
  }
  if (end !== indexStart) throw new Error("the index does not match the frames");
  return starts;
}
