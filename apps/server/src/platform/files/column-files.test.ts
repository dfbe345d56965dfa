import { createCipheriv, createHash, randomBytes } from "node:crypto";
import { copyFile, mkdtemp, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { ColumnFiles } from "./column-files.ts";

const directory = await mkdtemp(join(tmpdir(), "chalkline-test-"));
const columns = new ColumnFiles(directory);
const getPath = (keyId: string, address: string) => join(directory, "columns", keyId, address);
afterAll(() => rm(directory, { recursive: true }));

test("content comes back from its SHA-256, however it was split", async () => {
  const keyId = await columns.createKey();
  const checkRoundTrip = async (parts: Uint8Array[]) => {
    const whole = Buffer.concat(parts);
    const address = await columns.write(keyId, parts);
    expect(address).toBe(createHash("sha256").update(whole).digest("hex"));
    expect((await columns.read(keyId, address)).equals(whole)).toBe(true);
  };
  await fc.assert(fc.property(fc.array(fc.uint8Array(), { maxLength: 4 }), checkRoundTrip), {
    seed: 1,
    numRuns: 25,
  });
  await checkRoundTrip([randomBytes(8 * 2 ** 20 - 7), Buffer.alloc(5 * 2 ** 20, "612,")]);
});

test("repetitive content is stored compressed", async () => {
  const keyId = await columns.createKey();
  const address = await columns.write(keyId, Buffer.alloc(2 ** 20, "612,"));
  expect((await readFile(getPath(keyId, address))).length).toBeLessThan(2 ** 10);
});

test("an uncompressed file of version 0.1.0 is read", async () => {
  const keyId = await columns.createKey();
  // The tag then straddles two of the chunks in which a file is read.
  const content = randomBytes(8 * 2 ** 20 - 7);
  const address = await columns.write(keyId, content);
  const nonce = randomBytes(12);
  const cipher = createCipheriv(
    "aes-256-gcm",
    await readFile(join(directory, "keys/datasets", keyId)),
    nonce,
  );
  cipher.setAAD(Buffer.from(address));
  await writeFile(getPath(keyId, address), [
    nonce,
    cipher.update(content),
    cipher.final(),
    cipher.getAuthTag(),
  ]);
  expect((await columns.read(keyId, address)).equals(content)).toBe(true);
});

test("the disk never holds the plain bytes", async () => {
  const keyId = await columns.createKey();
  const address = await columns.write(keyId, Buffer.from("student 1234567 scored 612"));
  expect((await readFile(getPath(keyId, address))).includes("1234567")).toBe(false);
});

test("a modified, truncated or swapped file is rejected", async () => {
  const keyId = await columns.createKey();
  const address = await columns.write(keyId, Buffer.from("scores"));
  const other = await columns.write(keyId, Buffer.from("roster"));
  const path = getPath(keyId, address);
  const written = await readFile(path);
  const expectVerificationFailure = () =>
    expect(columns.read(keyId, address)).rejects.toMatchObject({ code: "VERIFICATION_FAILED" });
  for (let offset = 0; offset < written.length; offset++) {
    await writeFile(path, written.with(offset, written[offset] ^ 1));
    await expectVerificationFailure();
    await writeFile(path, written.subarray(0, offset));
    await expectVerificationFailure();
  }
  await copyFile(getPath(keyId, other), path);
  await expectVerificationFailure();
});

test("destroying a key affects only what was written under it", async () => {
  const [kept, destroyed] = [await columns.createKey(), await columns.createKey()];
  const address = await columns.write(kept, Buffer.from("scores"));
  await columns.write(destroyed, Buffer.from("scores"));
  await columns.destroyKey(destroyed);
  await columns.createKey(kept);

  await expect(columns.read(destroyed, address)).rejects.toMatchObject({ code: "NOT_FOUND" });
  expect(await columns.hasKey(destroyed)).toBe(false);
  expect(await readdir(join(directory, "columns"))).not.toContain(destroyed);
  expect(String(await columns.read(kept, address))).toBe("scores");
});

test("a key id with path traversal is rejected", async () => {
  await expect(columns.destroyKey("../..")).rejects.toMatchObject({ code: "VERIFICATION_FAILED" });
});
