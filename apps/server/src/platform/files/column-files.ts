import { createCipheriv, createDecipheriv, createHash, randomBytes, randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { open, readFile, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { ChalklineError } from "@chalkline/estimation/internal";
import { compressChunks, decompressChunks } from "./compression.ts";
import { createFileDurably, ignoreMissingFile, syncPath } from "./durable-files.ts";

const CIPHER = "aes-256-gcm";
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;
const CHUNK_BYTES = 4 * 2 ** 20;
/** Starts a file, before its nonce, ciphertext and tag. A file of version 0.1.0 has none, and is not compressed. */
const SIGNATURE = Buffer.from("chalkline-zstd 1\n");

function* splitIntoChunks(parts: readonly Uint8Array[]): Generator<Uint8Array> {
  for (const part of parts) {
    for (let start = 0; start < part.length; start += CHUNK_BYTES) {
      yield part.subarray(start, start + CHUNK_BYTES);
    }
  }
}

async function computeAddress(parts: readonly Uint8Array[]): Promise<string> {
  const hash = createHash("sha256");
  for (const chunk of splitIntoChunks(parts)) {
    hash.update(chunk);
    if (chunk.length === CHUNK_BYTES) await setImmediate();
  }
  return hash.digest("hex");
}

/** Covers `signature`, so that a file cannot be read as the other format. */
function buildAssociatedData(signature: Buffer, address: string): Buffer {
  return Buffer.concat([signature, Buffer.from(address)]);
}

function* encryptFrames(key: Buffer, address: string, frames: readonly Uint8Array[]): Generator<Uint8Array> {
  const nonce = randomBytes(NONCE_BYTES);
  const cipher = createCipheriv(CIPHER, key, nonce).setAAD(buildAssociatedData(SIGNATURE, address));
  yield Buffer.concat([SIGNATURE, nonce]);
  for (const frame of frames) yield cipher.update(frame);
  cipher.final();
  yield cipher.getAuthTag();
}

/** Returns the content, or null if the file is missing or fails authentication for `key` and `address`. */
async function decryptFile(key: Buffer, address: string, path: string): Promise<Buffer | null> {
  const size = (await ignoreMissingFile(stat(path)))?.size ?? 0;
  if (size < NONCE_BYTES + TAG_BYTES) return null;
  const file = await open(path);
  const [header, tag] = [Buffer.alloc(SIGNATURE.length + NONCE_BYTES), Buffer.alloc(TAG_BYTES)];
  try {
    await file.read(header, 0, header.length, 0);
    await file.read(tag, 0, TAG_BYTES, size - TAG_BYTES);
  } finally {
    await file.close();
  }
  const isCompressed = SIGNATURE.equals(header.subarray(0, SIGNATURE.length));
  const signature = isCompressed ? SIGNATURE : Buffer.alloc(0);
  const start = signature.length + NONCE_BYTES;
  if (size < start + TAG_BYTES) return null;
  const decipher = createDecipheriv(CIPHER, key, header.subarray(signature.length, start))
    .setAAD(buildAssociatedData(signature, address))
    .setAuthTag(tag);
  // Unpooled, and so aligned for typed-array views.
  const plaintext = Buffer.allocUnsafeSlow(size - start - TAG_BYTES);
  let filled = 0;
  for await (const chunk of createReadStream(path, { start, highWaterMark: CHUNK_BYTES })) {
    filled += decipher
      .update((chunk as Buffer).subarray(0, plaintext.length - filled))
      .copy(plaintext, filled);
  }
  try {
    decipher.final();
  } catch {
    return null;
  }
  return isCompressed ? decompressChunks(plaintext) : plaintext;
}

/**
 * Student rows at rest: files named by the SHA-256 of their content, compressed, and encrypted under their dataset's key.
 * Keys are files too, since a database keeps deleted values in its write-ahead log and its backups.
 */
export class ColumnFiles {
  readonly #directory: string;

  constructor(storeDirectory: string) {
    this.#directory = storeDirectory;
  }

  /** Idempotent: an existing key is kept, so a retried job may call this again. */
  async createKey(keyId: string = randomUUID()): Promise<string> {
    await createFileDurably(this.#getKeyPath(keyId), [randomBytes(KEY_BYTES)]);
    return keyId;
  }

  async hasKey(keyId: string): Promise<boolean> {
    return (await ignoreMissingFile(stat(this.#getKeyPath(keyId)))) !== null;
  }

  /** Permanently deletes the key, and then the files encrypted under it. */
  async destroyKey(keyId: string): Promise<void> {
    const path = this.#getKeyPath(keyId);
    await rm(path, { force: true });
    await ignoreMissingFile(syncPath(dirname(path)));
    await rm(this.#getKeyDirectory(keyId), { recursive: true, force: true });
  }

  async has(keyId: string, address: string): Promise<boolean> {
    return (await ignoreMissingFile(stat(this.#getFilePath(keyId, address)))) !== null;
  }

  /**
   * Returns the content's address after fsync, so a transaction may then reference it.
   * A hexadecimal `name` replaces that address, for derived content that no row references.
   */
  async write(keyId: string, content: Uint8Array | readonly Uint8Array[], name?: string): Promise<string> {
    const parts = content instanceof Uint8Array ? [content] : content;
    const key = await this.#readKey(keyId);
    // The thread pool compresses while this thread hashes.
    const [frames, address] = await Promise.all([
      compressChunks(splitIntoChunks(parts)),
      name ?? computeAddress(parts),
    ]);
    await createFileDurably(this.#getFilePath(keyId, address), encryptFrames(key, address, frames));
    return address;
  }

  async read(keyId: string, address: string): Promise<Buffer> {
    const plaintext = await decryptFile(
      await this.#readKey(keyId),
      address,
      this.#getFilePath(keyId, address),
    );
    if (plaintext) return plaintext;
    throw new ChalklineError("VERIFICATION_FAILED", `The column file ${address} is missing or was altered.`);
  }

  async #readKey(keyId: string): Promise<Buffer> {
    const key = await ignoreMissingFile(readFile(this.#getKeyPath(keyId)));
    if (key?.length === KEY_BYTES) return key;
    if (key) throw new ChalklineError("VERIFICATION_FAILED", `The dataset key ${keyId} was altered.`);
    throw new ChalklineError(
      "NOT_FOUND",
      "The key to this dataset's student rows was destroyed or is missing.",
    );
  }

  #getKeyPath(keyId: string): string {
    return join(this.#directory, "keys", "datasets", validateFileName(keyId));
  }

  #getKeyDirectory(keyId: string): string {
    return join(this.#directory, "columns", validateFileName(keyId));
  }

  #getFilePath(keyId: string, address: string): string {
    return join(this.#getKeyDirectory(keyId), validateFileName(address));
  }
}

/** Names come from the database, where they could have been changed to point outside the store. */
function validateFileName(name: string): string {
  if (/^[0-9a-f-]+$/.test(name)) return name;
  throw new ChalklineError("VERIFICATION_FAILED", "The name of a column file or its key was altered.");
}
