import { sum, USABLE } from "@chalkline/estimation/internal";
import { isText, getNumberAt, type RecordBatch } from "../assemble/record-batch.ts";
import { getReasonCode } from "../assemble/reasons.ts";
import { getColumn, forEachDuplicateKeyRange, type Table } from "../assemble/table.ts";
import { type DuplicateKeyRange, listUsableRows } from "./repeats.ts";

/** Decimal shares such as 0.1 and 0.9 need not add up to exactly 1 in binary. */
export const ROUNDING_TOLERANCE = 1e-9;
/** A smaller share over 1 is a fraction that needs scaling, unless it stands among percentages. */
const MIN_PERCENTAGE = 10;

/** Where most of a file's shares are surely percentages, all are. Returns how many were divided by 100. */
export function convertPercentagesToShares(batches: readonly RecordBatch[]): {
  batches: RecordBatch[];
  divided: number;
} {
  const countShares = (test: (share: number) => boolean): number => {
    let rows = 0;
    for (const { columns, line } of batches) {
      const shares = columns.get("share");
      if (shares !== undefined)
        for (let row = 0; row < line.length; row++) if (test(getNumberAt(shares, row))) rows++;
    }
    return rows;
  };
  const large = countShares((share) => share >= MIN_PERCENTAGE);
  if (large === 0) return { batches: [...batches], divided: 0 };
  const allArePercentages = 2 * large > countShares((share) => share > 0);
  const isPercentage = (share: number): boolean => (allArePercentages ? share > 0 : share >= MIN_PERCENTAGE);
  const convert = (batch: RecordBatch): RecordBatch => {
    const shares = batch.columns.get("share");
    if (shares === undefined || isText(shares)) return batch;
    const values = Array.from(shares.values, (share) => (isPercentage(share) ? share / 100 : share));
    return { ...batch, columns: new Map(batch.columns).set("share", { ...shares, values }) };
  };
  return { batches: batches.map(convert), divided: countShares(isPercentage) };
}

/** A link with no share is a whole one, and a link with a share of zero is none. */
export function fillShares(roster: Table): void {
  if (!roster.columns.has("share")) roster.columns.set("share", new Float64Array(roster.length).fill(1));
  const share = getColumn<Float64Array>(roster, "share");
  for (let row = 0; row < roster.length; row++) {
    if (Number.isNaN(share[row])) share[row] = 1;
    else if (share[row] === 0 && roster.setAside[row] === USABLE)
      roster.setAside[row] = getReasonCode("zero share");
  }
}

/** A student in two classes of one teacher has one link: the larger, with the shares of both. */
export function joinRepeatedLinks(roster: Table, duplicateRanges: readonly DuplicateKeyRange[]): void {
  const share = getColumn<Float64Array>(roster, "share");
  for (const range of duplicateRanges) {
    const rows = listUsableRows(roster, range).sort((a, b) => share[b] - share[a]);
    if (rows.length < 2) continue;
    share[rows[0]] = Math.min(sum(rows.map((row) => share[row])), Math.max(1, share[rows[0]]));
    for (const row of rows.slice(1)) roster.setAside[row] = getReasonCode("repeated link");
  }
}

/** Scales down each student's shares in a year and subject where they add up to more than 1. Returns how often. */
export function scaleShares(roster: Table): number {
  const { setAside } = roster;
  const share = getColumn<Float64Array>(roster, "share");
  let scaled = 0;
  forEachDuplicateKeyRange(roster, ["student_id", "year", "subject"], (start, end) => {
    let total = 0;
    for (let row = start; row < end; row++) if (setAside[row] === USABLE) total += share[row];
    if (total <= 1 + ROUNDING_TOLERANCE) return;
    for (let row = start; row < end; row++) if (setAside[row] === USABLE) share[row] /= total;
    scaled++;
  });
  for (let row = 0; row < roster.length; row++) {
    if (share[row] <= 1 || setAside[row] !== USABLE) continue;
    share[row] = 1;
    scaled++;
  }
  return scaled;
}
