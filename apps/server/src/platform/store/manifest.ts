import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { ChalklineError } from "@chalkline/estimation/internal";
import { createFileDurably, ignoreMissingFile } from "../files/durable-files.ts";

const FORMAT = "chalkline-store/1";

export type DatabaseKind = "embedded" | "server";

const KIND_MISMATCH_MESSAGES: Record<DatabaseKind, string> = {
  embedded:
    "has an embedded database, but DATABASE_URL is set. Unset it, or move the store with `chalkline backup` and `restore`.",
  server: "keeps its database on a PostgreSQL server. Set DATABASE_URL.",
};

function getManifestPath(directory: string): string {
  return join(directory, "store.json");
}

/** Call only after the database has stored the fingerprint of the directory's keys. */
export function writeStoreManifest(directory: string, database: DatabaseKind): Promise<void> {
  const text = `${JSON.stringify({ format: FORMAT, database })}\n`;
  return createFileDurably(getManifestPath(directory), [Buffer.from(text)]);
}

/**
 * Whether the directory already belongs to a database. Throws if that is of the other kind,
 * since a forgotten DATABASE_URL would otherwise start a second, empty store with the same keys.
 */
export async function isEstablished(directory: string, database: DatabaseKind): Promise<boolean> {
  const text = await ignoreMissingFile(readFile(getManifestPath(directory), "utf8"));
  if (text === null) return false;
  const manifest = text.includes(`"${FORMAT}"`) && (JSON.parse(text) as { database: DatabaseKind });
  if (manifest && manifest.database === database) return true;
  const cause = manifest
    ? KIND_MISMATCH_MESSAGES[manifest.database]
    : "is not in a format that this version knows.";
  throw new ChalklineError("CONFLICT", `The store in ${directory} ${cause}`);
}
