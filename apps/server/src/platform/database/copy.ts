import pg from "pg";
import { getConnection } from "./connection.ts";
import { type BulkRows, COPY_HEADER, COPY_TRAILER } from "./copy-format.ts";
import type { Transaction } from "./prisma.ts";

const MESSAGE_BYTES = 2 ** 20;

interface CopyingConnection extends pg.Connection {
  sendCopyFromChunk(chunk: Uint8Array): void;
  endCopyFrom(): void;
}

function formatCopyTarget(table: string, columns: readonly string[]): string {
  return `${pg.escapeIdentifier(table)} (${columns.map(pg.escapeIdentifier).join(", ")})`;
}

/** Runs a `COPY` statement. `hooks` overrides the copy-protocol methods of `pg.Query`. */
function runCopy(connection: pg.ClientBase, statement: string, hooks: object): Promise<void> {
  return new Promise((resolve, reject) => {
    connection.query(
      Object.assign(new pg.Query(statement, (error) => (error ? reject(error) : resolve())), hooks),
    );
  });
}

/** Pipelines the rows after the statement, because PGlite cannot block after `CopyInResponse`. */
export function copyIn(
  connection: pg.ClientBase,
  table: string,
  columns: readonly string[],
  rows: Uint8Array,
  format: "text" | "binary" = "text",
): Promise<void> {
  const statement = `COPY ${formatCopyTarget(table, columns)} FROM STDIN (FORMAT ${format})`;
  return runCopy(connection, statement, {
    submit(protocolConnection: CopyingConnection): void {
      protocolConnection.query(statement);
      for (let start = 0; start < rows.length; start += MESSAGE_BYTES) {
        protocolConnection.sendCopyFromChunk(rows.subarray(start, start + MESSAGE_BYTES));
      }
      protocolConnection.endCopyFrom();
    },
    handleCopyInResponse(): void {},
  });
}

/** Calls `onRow` with each row in text format. It must neither throw nor retain the buffer. */
export function copyOut(
  connection: pg.ClientBase,
  table: string,
  columns: readonly string[],
  onRow: (row: Buffer) => void,
): Promise<void> {
  return runCopyOut(connection, `COPY ${formatCopyTarget(table, columns)} TO STDOUT`, onRow);
}

/** Calls `onRow` with each row of `query` in binary format, as `encodeBulkRows` gives it. */
export async function copyQueryOut(
  tx: Transaction,
  query: string,
  onRow: (row: Buffer) => void,
): Promise<void> {
  // Each row is one message. The first also has the header, and the trailer is a message of its own.
  let headerLength = COPY_HEADER.length;
  await runCopyOut(await getConnection(tx), `COPY (${query}) TO STDOUT (FORMAT binary)`, (message) => {
    if (message.length > headerLength + COPY_TRAILER.length) onRow(message.subarray(headerLength));
    headerLength = 0;
  });
}

function runCopyOut(
  connection: pg.ClientBase,
  statement: string,
  onChunk: (chunk: Buffer) => void,
): Promise<void> {
  return runCopy(connection, statement, { handleCopyData: ({ chunk }: { chunk: Buffer }) => onChunk(chunk) });
}

/** Hundreds of times as fast as `createMany`. */
export async function copyRows(tx: Transaction, { table, columns, batches }: BulkRows): Promise<void> {
  const bytes = Buffer.concat([COPY_HEADER, ...batches, COPY_TRAILER]);
  await copyIn(await getConnection(tx), table, columns, bytes, "binary");
}
