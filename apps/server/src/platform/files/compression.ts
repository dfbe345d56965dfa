import { promisify } from "node:util";
import { constants, zstdCompress, zstdDecompress } from "node:zlib";
import pLimit from "p-limit";

// Each frame is its compressed length and its original length as 32-bit integers, then a Zstandard frame.
const HEADER_BYTES = 8;
/** The size of Node's thread pool. */
const MAX_CONCURRENT_FRAMES = 4;
const PARAMETERS = { [constants.ZSTD_c_compressionLevel]: 1 };

/** With an output buffer that holds the whole frame, it takes one call on the thread pool. */
const getChunkSize = (byteCount: number): number => byteCount + 1024;

/** Compresses each of `chunks` as a frame of its own, in parallel. */
export function compressChunks(chunks: Iterable<Uint8Array>): Promise<Uint8Array[]> {
  return pLimit(MAX_CONCURRENT_FRAMES).map(chunks, async (chunk) => {
    const options = { params: PARAMETERS, chunkSize: getChunkSize(chunk.length) };
    const frame = await promisify(zstdCompress)(chunk, options);
    const header = Buffer.alloc(HEADER_BYTES);
    header.writeUInt32LE(frame.length, 0);
    header.writeUInt32LE(chunk.length, 4);
    return Buffer.concat([header, frame]);
  });
}

/** Returns the chunks end to end. `compressed` must be authentic output of `compressChunks`. */
export async function decompressChunks(compressed: Buffer): Promise<Buffer> {
  const frames = [];
  let totalBytes = 0;
  for (let start = 0; start < compressed.length;) {
    const end = start + HEADER_BYTES + compressed.readUInt32LE(start);
    const byteCount = compressed.readUInt32LE(start + 4);
    frames.push({ frame: compressed.subarray(start + HEADER_BYTES, end), offset: totalBytes, byteCount });
    totalBytes += byteCount;
    start = end;
  }
  // Unpooled, and so aligned for typed-array views.
  const content = Buffer.allocUnsafeSlow(totalBytes);
  await pLimit(MAX_CONCURRENT_FRAMES).map(frames, async ({ frame, offset, byteCount }) =>
    content.set(await promisify(zstdDecompress)(frame, { chunkSize: getChunkSize(byteCount) }), offset),
  );
  return content;
}
