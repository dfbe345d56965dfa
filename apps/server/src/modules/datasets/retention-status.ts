import { ChalklineError } from "@chalkline/estimation/internal";
import type { RetentionEvent, Transaction } from "../../platform/database/prisma.ts";

export interface Retention {
  readonly held: boolean;
  readonly destroyed: boolean;
  readonly history: RetentionEvent[];
}

export async function loadRetention(db: Transaction, datasetId: string): Promise<Retention> {
  const history = await db.retentionEvent.findMany({ where: { datasetId }, orderBy: { position: "asc" } });
  const last = history.at(-1)?.change;
  return { held: last === "held", destroyed: last === "destroyed", history };
}

export async function requireStudentRows(db: Transaction, datasetId: string): Promise<void> {
  if (!(await loadRetention(db, datasetId)).destroyed) return;
  throw new ChalklineError("CONFLICT", "This needs the dataset's student rows, which have been destroyed.");
}
