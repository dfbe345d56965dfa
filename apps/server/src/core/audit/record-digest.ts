import { digestChunks, computeJsonDigest } from "@chalkline/ledger/internal";
import type { Estimate, SchoolGrowth } from "../../platform/database/prisma.ts";

const DETAILS_BATCH_SIZE = 256;

/** The digest of a whole row that never changes. Null columns are omitted, so a table can gain one later. */
export function computeRecordDigest(row: object): string {
  return computeJsonDigest(Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)));
}

/** Digests the stored unit data that the result digest omits. `estimates` must be sorted by position. */
export function computeDetailsDigest(
  estimates: readonly Estimate[],
  growth: readonly SchoolGrowth[],
): string {
  const columns = (Object.keys(estimates.at(0) ?? {}) as (keyof Estimate)[]).sort();
  const listDetails = (row: Estimate): unknown[] =>
    row.rated
      ? [row.position, row.unitKind, row.unit, row.unitKey, row.unitName, row.schools]
      : columns.filter((column) => row[column] !== null).map((column) => [column, row[column]]);
  // The text of one JSON array, serialised in batches so that the garbage collector never promotes them.
  const batches = [];
  for (let start = 0; start < estimates.length; start += DETAILS_BATCH_SIZE)
    batches.push(
      JSON.stringify(estimates.slice(start, start + DETAILS_BATCH_SIZE).map(listDetails)).slice(1, -1),
    );
  return digestChunks([`[${batches.join()}]`, ...growth.map(computeRecordDigest).sort()]);
}
