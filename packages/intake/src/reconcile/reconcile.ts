import type { BatchesByRole } from "../assemble/merge.ts";
import { isText, type RecordBatch } from "../assemble/record-batch.ts";
import { isStoredBatch, type ReconcileContext } from "./context.ts";
import { resolveRatedUnits, splitTeacherLists, normaliseLeadingZeros } from "./ids.ts";
import { selectTests } from "./select-tests.ts";
import { resolveSubjects } from "./subjects.ts";

/** Decides which test each record belongs to. Call it before links are derived from the scores or from OneRoster. */
export function resolveTests(batches: BatchesByRole, context: ReconcileContext): void {
  const offset = context.options.rosterYearOffset;
  const roster = batches.get("roster");
  if (offset && roster !== undefined) {
    batches.set(
      "roster",
      roster.map((batch) => (isStoredBatch(batch, context) ? batch : shiftYears(batch, offset))),
    );
    context.log.warn(
      `The roster's years were read as one year ${offset > 0 ? "later" : "earlier"} than written.`,
    );
  }
  resolveSubjects(batches, context);
  selectTests(batches, context);
}

/** Makes each id cell stand for one unit, in one spelling. */
export function resolveIdCells(batches: BatchesByRole, context: ReconcileContext): void {
  splitTeacherLists(batches, context);
  normaliseLeadingZeros(batches, context);
  resolveRatedUnits(batches, context);
}

function shiftYears(batch: RecordBatch, offset: number): RecordBatch {
  const years = batch.columns.get("year");
  if (years === undefined || isText(years)) return batch;
  const values = Array.from(years.values, (year) => year + offset);
  return { ...batch, columns: new Map(batch.columns).set("year", { ...years, values }) };
}
