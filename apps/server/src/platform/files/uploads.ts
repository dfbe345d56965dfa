import { randomUUID } from "node:crypto";
import { readFile, rm, stat } from "node:fs/promises";
import { join } from "node:path";
import { ChalklineError } from "@chalkline/estimation/internal";
import * as z from "zod";
import { createFileDurably, ignoreMissingFile, listNamesOlderThan } from "./durable-files.ts";

export interface Upload {
  readonly id: string;
  readonly path: string;
  /** The user's file name. It is never part of a path. */
  readonly name: string;
  readonly bytes: number;
}

/** Temporary storage for files to import. They may hold students' names, so they are deleted afterwards. */
export class Uploads {
  readonly #directory: string;

  constructor(storeDirectory: string) {
    this.#directory = join(storeDirectory, "uploads");
  }

  async save(name: string, content: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): Promise<Upload> {
    const id = randomUUID();
    try {
      await createFileDurably(join(this.#directory, id, "content"), content);
      await createFileDurably(join(this.#directory, id, "name"), [Buffer.from(name)]);
    } catch (error) {
      await this.remove(id);
      throw error;
    }
    return this.find(id);
  }

  async find(id: string): Promise<Upload> {
    const name = isUploadId(id)
      ? await ignoreMissingFile(readFile(join(this.#directory, id, "name"), "utf8"))
      : null;
    if (name === null) {
      throw new ChalklineError("NOT_FOUND", "That upload is no longer there. Upload the file again.");
    }
    const path = join(this.#directory, id, "content");
    return { id, path, name, bytes: (await stat(path)).size };
  }

  async remove(id: string): Promise<void> {
    if (isUploadId(id)) await rm(join(this.#directory, id), { recursive: true, force: true });
  }

  listIdsOlderThan(time: Date): Promise<string[]> {
    return listNamesOlderThan(this.#directory, time);
  }
}

function isUploadId(id: string): boolean {
  return z.uuid().safeParse(id).success;
}
