import { readTextRows, type TextRow } from "@chalkline/intake/internal";
import { splitIntoChunks } from "./chunks.ts";

const MAX_ROWS = 200_000;
const REQUIRED = ["email", "role"] as const;
const OPTIONAL = ["name", "district_id", "school_id", "teacher_id"] as const;

export type AccountRow = TextRow<(typeof REQUIRED)[number] | (typeof OPTIONAL)[number]>;

export interface AccountFile {
  readonly path: string;
  readonly name: string;
  /** The number of addresses in a chunk. */
  readonly chunkSize: number;
}

/** The rows of each address, in the order of their first lines. A row with no address is a group of its own. */
export function groupByAddress(rows: readonly AccountRow[]): AccountRow[][] {
  return [...Map.groupBy(rows, (row) => row.cells.email.toLowerCase() || row).values()];
}

/** Returns each chunk's rows as JSON, since receiving all rows as objects would block the server's event loop. */
export async function readAccountChunks({ path, name, chunkSize }: AccountFile): Promise<string[]> {
  const rows = await readTextRows({ path, name, required: REQUIRED, optional: OPTIONAL, maxRows: MAX_ROWS });
  return splitIntoChunks(groupByAddress(rows), chunkSize).map((addresses) =>
    JSON.stringify(addresses.flat()),
  );
}
