import { randomUUID } from "node:crypto";
import pg from "pg";
import type { Transaction } from "./prisma.ts";

const IDENTIFY_STATEMENT = "-- which connection is this?";
const connectionsByToken = new Map<unknown, pg.Client>();

/** A client that intercepts `IDENTIFY_STATEMENT`, so that `getConnection` can find it. */
export class Connection extends pg.Client {
  override query(...call: unknown[]): never {
    const { text, values } = call[0] as Partial<pg.QueryConfig>;
    if (text !== IDENTIFY_STATEMENT) return Reflect.apply(super.query.bind(this), this, call) as never;
    connectionsByToken.set(values?.[0], this);
    return Promise.resolve({ rowCount: 0 }) as never;
  }
}

/** The connection under a transaction. Prisma keeps it private, but `COPY` and pg-boss need it. */
export async function getConnection(tx: Transaction): Promise<pg.Client> {
  const token = randomUUID();
  await tx.$executeRawUnsafe(IDENTIFY_STATEMENT, token);
  const connection = connectionsByToken.get(token);
  connectionsByToken.delete(token);
  if (!connection) throw new Error("The transaction does not belong to a store.");
  return connection;
}
