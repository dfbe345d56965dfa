import { createReadStream, readSync } from "node:fs";
import { open } from "node:fs/promises";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { createFileError } from "../diagnostics/file-error.ts";
import { checkSize, checkUnpackedSize, LIMITS } from "../diagnostics/limits.ts";
import type { FileOnDisk } from "./table-file.ts";

export const READ_BYTES = 2 ** 20;
/** A gzip file does not state its unpacked size, so it is extrapolated to reject an oversized file early. */
const SIZE_EXTRAPOLATION = { afterBytes: 2 ** 26, margin: 1.25 };

export interface TextFile extends FileOnDisk {
  readonly gzipped: boolean;
  /** Of a file with no byte-order mark. UTF-8 by default. */
  readonly encoding?: string | null;
}

/** From `start` up to, but without, `end`. */
export interface ByteRange {
  readonly start: number;
  readonly end: number;
}

/** Bytes that are invalid in the encoding become U+FFFD, which the cell parser rejects in kept columns. */
export function createTextDecoder(firstBytes: Uint8Array, { encoding }: TextFile): Decoder {
  return new TextDecoder(getBOMEncoding(firstBytes) ?? encoding ?? "utf-8");
}

export type Decoder = InstanceType<typeof TextDecoder>;

type ByteChunks = AsyncGenerator<[bytes: Buffer, fractionRead: number]>;

/** A chunk is valid only until the next is requested. A gzip file is read whole, ignoring `range`. */
export function readBytes(file: TextFile, range: ByteRange): ByteChunks {
  return file.gzipped ? readGzip(file) : readRange(file, range);
}

/** Reuses one buffer, since a stream would allocate the size of the whole file. */
export async function* readRange({ path, name, content }: FileOnDisk, { start, end }: ByteRange): ByteChunks {
  if (content !== undefined) {
    for (let offset = start; offset < end; offset += READ_BYTES) {
      const length = Math.min(READ_BYTES, end - offset);
      yield [
        Buffer.from(content.buffer, content.byteOffset + offset, length),
        (offset + length - start) / (end - start),
      ];
    }
    return;
  }
  const buffer = Buffer.alloc(Math.min(READ_BYTES, end - start));
  const handle = await open(path);
  try {
    for (let offset = start; offset < end;) {
      // The thread pool would have to wait for a core, since every one is scanning.
      const bytesRead = readSync(handle.fd, buffer, 0, Math.min(buffer.length, end - offset), offset);
      if (bytesRead === 0) throw createFileError({ file: name }, "the file changed while it was read.");
      offset += bytesRead;
      yield [buffer.subarray(0, bytesRead), (offset - start) / (end - start)];
    }
  } finally {
    await handle.close();
  }
}

async function* readGzip({ path, name, bytes: packedBytes }: TextFile): ByteChunks {
  const packed = createReadStream(path, { highWaterMark: READ_BYTES });
  const gunzip = pipeline(packed, createGunzip({ chunkSize: READ_BYTES }), () => {});
  let unpacked = 0;
  try {
    for await (const bytes of gunzip as AsyncIterable<Buffer>) {
      unpacked += bytes.length;
      const fraction = gunzip.bytesWritten / packedBytes;
      checkUnpackedSize(name, gunzip.bytesWritten, unpacked, LIMITS.unpackedBytes);
      if (unpacked > SIZE_EXTRAPOLATION.afterBytes) {
        checkSize(
          name,
          "the unpacked size",
          unpacked / fraction / SIZE_EXTRAPOLATION.margin,
          LIMITS.unpackedBytes,
        );
      }
      // A stream may hand over several of its chunks as one.
      for (let offset = 0; offset < bytes.length; offset += READ_BYTES)
        yield [bytes.subarray(offset, offset + READ_BYTES), fraction];
    }
  } catch (error) {
    if (!(error as NodeJS.ErrnoException).code?.startsWith("Z_")) throw error;
    throw createFileError(
      { file: name },
      "the gzip data is cut off or damaged. Copy or export the file again.",
    );
  }
}
