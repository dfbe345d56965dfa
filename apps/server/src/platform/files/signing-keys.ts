import { randomBytes, subtle, type webcrypto } from "node:crypto";
import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { createFileDurably, ignoreMissingFile, syncPath } from "./durable-files.ts";

const KEY_ID = /^[1-9]\d{0,8}$/;

/** The numbered secrets that sign JWTs. The newest signs; each verifies until it is retired. */
export class SigningKeys {
  readonly #directory: string;
  readonly #loaded = new Map<string, webcrypto.CryptoKey>();

  private constructor(directory: string) {
    this.#directory = directory;
  }

  static async open(directory: string): Promise<SigningKeys> {
    const keys = new SigningKeys(directory);
    if ((await keys.#findNewestKeyNumber()) === 0) await keys.#createKey("1");
    return keys;
  }

  /** Reads the directory each time, since another process may have rotated the key. */
  async getCurrentKey(): Promise<{ id: string; key: webcrypto.CryptoKey }> {
    const id = String(await this.#findNewestKeyNumber());
    const key = await this.findKey(id);
    if (!key) throw new Error("The store has no key to sign tokens with.");
    return { id, key };
  }

  async findKey(id: string): Promise<webcrypto.CryptoKey | null> {
    const loaded = this.#loaded.get(id);
    if (loaded) return loaded;
    const secret = KEY_ID.test(id) ? await ignoreMissingFile(readFile(join(this.#directory, id))) : null;
    if (!secret) return null;
    const key = await subtle.importKey("raw", secret, { name: "HMAC", hash: "SHA-256" }, false, [
      "sign",
      "verify",
    ]);
    this.#loaded.set(id, key);
    return key;
  }

  async rotate(): Promise<string> {
    const id = String((await this.#findNewestKeyNumber()) + 1);
    await this.#createKey(id);
    return id;
  }

  async retireBefore(id: string): Promise<void> {
    for (const older of await this.#listKeyNumbers()) {
      if (older < Number(id)) await rm(join(this.#directory, String(older)), { force: true });
    }
    this.#loaded.clear();
    await syncPath(this.#directory);
  }

  #createKey(id: string): Promise<void> {
    return createFileDurably(join(this.#directory, id), [randomBytes(32)]);
  }

  async #listKeyNumbers(): Promise<number[]> {
    const names = (await ignoreMissingFile(readdir(this.#directory))) ?? [];
    return names.filter((name) => KEY_ID.test(name)).map(Number);
  }

  async #findNewestKeyNumber(): Promise<number> {
    return Math.max(0, ...(await this.#listKeyNumbers()));
  }
}
