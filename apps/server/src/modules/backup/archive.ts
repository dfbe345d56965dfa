import { createReadStream } from "node:fs";
import { type FileHandle, open } from "node:fs/promises";
import { join } from "node:path";
import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { constants, createGunzip, createGzip } from "node:zlib";
import { ChalklineError } from "@chalkline/estimation/internal";
import tar from "tar-stream";
import * as z from "zod";
import { createFileDurably, ignoreMissingFile, OWNER_ONLY_FILE } from "../../platform/files/durable-files.ts";
import { toPublicError } from "../../platform/runtime/errors.ts";

export const MANIFEST_NAME = "manifest.json";

/** The subdirectories of a store that a backup copies unchanged. */
export const STORE_DIRECTORIES = ["keys", "columns"];

/** No part of a name may start with a dot, so none can lead outside the store. */
const ENTRY_NAME = /^(manifest\.json|(tables|keys|columns)(\/\w[\w.-]*)+)$/;

export const manifestSchema = z.object({
  format: z.literal("chalkline-backup/1"),
  createdAt: z.iso.datetime(),
  migrations: z.array(z.object({ name: z.string(), checksum: z.string() })),
  tables: z.array(z.object({ name: z.string().regex(/^\w+$/), columns: z.array(z.string()) })),
});

export type Manifest = z.output<typeof manifestSchema>;

export interface ArchiveEntry {
  readonly name: string;
  readonly path: string;
}

async function addFile(archive: tar.Pack, name: string, file: FileHandle): Promise<void> {
  const { size } = await file.stat();
  await pipeline(file.createReadStream(), archive.entry({ name, size, mode: OWNER_ONLY_FILE }));
}

/** Writes a gzipped tar file. A file that has gone since it was listed, as a destroyed key has, is left out. */
export async function packArchive(entries: readonly ArchiveEntry[], destination: Writable): Promise<void> {
  const archive = tar.pack();
  const addEntries = async (): Promise<void> => {
    for (const { name, path } of entries) {
      const file = await ignoreMissingFile(open(path));
      if (file) await addFile(archive, name, file).finally(() => file.close());
    }
    archive.finalize();
  };
  await Promise.all([
    pipeline(archive, createGzip({ level: constants.Z_BEST_SPEED }), destination),
    addEntries().catch((error: Error) => archive.destroy(error)),
  ]);
}

export function createInvalidBackupError(file: string, cause?: unknown): ChalklineError {
  return new ChalklineError("INVALID_INPUT", `${file} is not a Chalkline backup, or is damaged or cut off.`, {
    cause,
  });
}

/** gzip's own checksum and length show whether the archive is whole. */
export async function unpackArchive(file: string, directory: string): Promise<void> {
  const archive = tar.extract();
  const extractEntries = async (): Promise<void> => {
    for await (const entry of archive) {
      const { name, type } = entry.header;
      if (type !== "file" || !ENTRY_NAME.test(name)) throw createInvalidBackupError(file);
      await createFileDurably(join(directory, name), entry as AsyncIterable<Uint8Array>);
    }
  };
  const outcomes = await Promise.allSettled([
    extractEntries(),
    pipeline(createReadStream(file), createGunzip(), archive),
  ]);
  const failure = outcomes.find((outcome) => outcome.status === "rejected");
  if (failure) throw toPublicError(failure.reason) ?? createInvalidBackupError(file, failure.reason);
}
