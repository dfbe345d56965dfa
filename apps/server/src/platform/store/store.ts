import type { Logger } from "pino";
import type { JobQueue } from "../jobs/queue.ts";
import type { ColumnFiles } from "../files/column-files.ts";
import type { StoreKeys } from "./keys.ts";
import type { PrismaClient, Transaction } from "../database/prisma.ts";
import type { Uploads } from "../files/uploads.ts";

/** A database, paired with a directory of keys and column files. */
export interface Store {
  readonly directory: string;
  readonly embedded: boolean;
  readonly db: PrismaClient;
  readonly columns: ColumnFiles;
  readonly keys: StoreKeys;
  readonly uploads: Uploads;
  readonly jobs: JobQueue;
  /** For operators. Nothing personal goes here. */
  readonly log: Logger;
  /** The embedded database has one connection: `work` must use only `tx`, and nothing slow belongs in it. */
  transaction<Result>(work: (tx: Transaction) => Promise<Result>): Promise<Result>;
  close(): Promise<void>;
}
