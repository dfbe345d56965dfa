import { deflateRawSync } from "node:zlib";
import { unzipSync, Zip, ZipPassThrough } from "fflate";
import { toCanonicalJson, digestChunks } from "../digests/hash.ts";
import { throwVerificationError, parseEvidence } from "../failure.ts";
import { type ProvenEntries, provenEntriesSchema } from "../log/proven-entries.ts";

// A bundle is a zip file whose comment is its seal: the proven log entry that holds the digest of all before it.
const END_RECORD = Buffer.from("PK\x05\x06", "latin1");
const END_RECORD_BYTES = 22;
const COMMENT_LENGTH_BYTES = 2;
const DEFLATE = 8;

const MAX_BUNDLE_BYTES = 2 ** 31 - 1;

/** Node's zlib is three times as fast as the library's own. A file must be pushed whole. */
class DeflatedFile extends ZipPassThrough {
  override compression = DEFLATE;

  protected override process(content: Uint8Array): void {
    this.ondata(null, deflateRawSync(content, { level: 1 }), true);
  }
}

/** A zip file up to its comment, and the digest to log for it. */
export function packArchive(files: Readonly<Record<string, Uint8Array>>): {
  contents: Uint8Array;
  contentsDigest: string;
} {
  const chunks: Uint8Array[] = [];
  const zip = new Zip((error, chunk) => {
    if (error) throw error;
    chunks.push(chunk);
  });
  for (const [name, content] of Object.entries(files)) {
    const file = new DeflatedFile(name);
    zip.add(file);
    file.push(content, true);
  }
  zip.end();
  const contents = Buffer.concat(chunks).subarray(0, -COMMENT_LENGTH_BYTES);
  return { contents, contentsDigest: digestChunks([contents]) };
}

/** The bytes that follow a bundle's contents. */
export function encodeSeal(seal: ProvenEntries): Buffer {
  const comment = Buffer.from(toCanonicalJson(seal));
  const length = Buffer.alloc(COMMENT_LENGTH_BYTES);
  length.writeUInt16LE(comment.length);
  return Buffer.concat([length, comment]);
}

export function readSeal(bundle: Buffer): { seal: ProvenEntries; contentsDigest: string } {
  const endRecord = bundle.lastIndexOf(END_RECORD);
  const commentStart = endRecord + END_RECORD_BYTES;
  if (endRecord < 0 || commentStart >= bundle.length) {
    throwVerificationError("The file has no seal: it is not a bundle, or it was cut short or packed again.");
  }
  const seal = parseEvidence(provenEntriesSchema, bundle.toString("utf8", commentStart), "The bundle's seal");
  const sealStart = commentStart - COMMENT_LENGTH_BYTES;
  if (!encodeSeal(seal).equals(bundle.subarray(sealStart)))
    throwVerificationError("The bundle's seal was altered.");
  return { seal, contentsDigest: digestChunks([bundle.subarray(0, sealStart)]) };
}

/** Gives a reader of the archive's files by name. */
export function unpackArchive(bundle: Buffer): (name: string) => Buffer {
  return (name) => {
    let size = 0;
    let file: Uint8Array | undefined;
    try {
      file = unzipSync(bundle, {
        filter: (entry) => entry.name === name && (size += entry.originalSize) <= MAX_BUNDLE_BYTES,
      })[name];
    } catch {
      throwVerificationError("The bundle is not a readable zip file.");
    }
    if (size > MAX_BUNDLE_BYTES) throwVerificationError(`The bundle's ${name} unpacks to more than 2 GB.`);
    if (!file) return throwVerificationError(`The bundle has no ${name}.`);
    return Buffer.from(file.buffer, file.byteOffset, file.byteLength);
  };
}
