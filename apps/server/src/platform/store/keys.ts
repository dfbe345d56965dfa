import { createHmac, createPrivateKey, generateKeyPairSync, type KeyObject, randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { ChalklineError } from "@chalkline/estimation/internal";
import type pg from "pg";
import { SigningKeys } from "../files/signing-keys.ts";
import { createFileDurably, ignoreMissingFile } from "../files/durable-files.ts";

export interface StoreKeys {
  /** The Ed25519 key that signs checkpoints of the audit log. */
  readonly checkpoint: KeyObject;
  /** The secret behind pseudonyms. */
  readonly pseudonym: Buffer;
  readonly tokens: SigningKeys;
}

async function readOrCreateKey(path: string, create: (() => Buffer) | null): Promise<Buffer | null> {
  const existing = await ignoreMissingFile(readFile(path));
  if (existing || !create) return existing;
  await createFileDurably(path, [create()]);
  // Another process may have created it first.
  return readFile(path);
}

function generateCheckpointKey(): Buffer {
  return Buffer.from(generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" }));
}

export async function hasStoreIdentity(connection: pg.ClientBase): Promise<boolean> {
  const migrated = await connection.query(`SELECT 1 WHERE to_regclass('"StoreIdentity"') IS NOT NULL`);
  return migrated.rowCount === 1 && (await connection.query(`TABLE "StoreIdentity"`)).rowCount === 1;
}

/** Reads the store's keys, creating them on first start. Throws if they do not match the database's fingerprint. */
export async function openKeys(directory: string, database: pg.Pool): Promise<StoreKeys> {
  const keysDirectory = join(directory, "keys");
  const storedIdentity = await database.query<{ keyFingerprint: string }>(`SELECT * FROM "StoreIdentity"`);
  const isNew = storedIdentity.rowCount === 0;
  const checkpoint = await readOrCreateKey(
    join(keysDirectory, "checkpoint.pem"),
    isNew ? generateCheckpointKey : null,
  );
  const pseudonym = await readOrCreateKey(
    join(keysDirectory, "pseudonym.key"),
    isNew ? () => randomBytes(32) : null,
  );
  if (!checkpoint || !pseudonym) throw createKeyMismatchError(directory);

  const fingerprint = createHmac("sha256", pseudonym).update(checkpoint).digest("hex");
  const { rows } = isNew
    ? await database.query<{ keyFingerprint: string }>(
        `INSERT INTO "StoreIdentity" ("keyFingerprint") VALUES ($1) ON CONFLICT (id) DO UPDATE SET id = 1 RETURNING *`,
        [fingerprint],
      )
    : storedIdentity;
  if (rows[0].keyFingerprint !== fingerprint) throw createKeyMismatchError(directory);
  return {
    checkpoint: createPrivateKey(checkpoint),
    pseudonym,
    tokens: await SigningKeys.open(join(keysDirectory, "tokens")),
  };
}

function createKeyMismatchError(directory: string): ChalklineError {
  return new ChalklineError(
    "CONFLICT",
    `${directory} does not hold this database's keys. Every process on one database needs the same --data directory.`,
  );
}
