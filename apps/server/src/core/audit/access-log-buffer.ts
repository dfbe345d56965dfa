import { parseUnitKind, type UnitKind } from "@chalkline/estimation/internal";
import type { StudentGroup } from "@chalkline/ledger/internal";
import type { Store } from "../../platform/store/store.ts";
import type { Actor } from "./actor.ts";
import { getAuditLog } from "./log.ts";

type SubjectKind = `${UnitKind}s` | "runs" | "datasets" | "wholeRuns" | "wholeDatasets" | "corrections";

/** Buffers one request's reads and denials, which `commit` logs before the response is sent. */
export class AccessLogBuffer {
  private readonly fields = new Set<string>();
  private readonly deniedActions = new Set<string>();
  private readonly subjects = new Map<SubjectKind, Set<string>>();
  private readonly studentGroups: StudentGroup[] = [];

  /** `name` is the requested root field or download. */
  recordField(name: string): void {
    this.fields.add(name);
  }

  recordDenial(action: string): void {
    this.deniedActions.add(action);
  }

  recordEstimates(rows: Iterable<{ runId: string; unitKind: string; unitId: string }>): void {
    for (const { runId, unitKind, unitId } of rows) {
      this.recordRun(runId);
      this.recordUnit(unitKind, unitId);
    }
  }

  /** `unitId` is the id of the input files, never a pseudonym. */
  recordUnit(unitKind: string, unitId: string): void {
    this.addSubject(`${parseUnitKind(unitKind)}s`, unitId);
  }

  recordRun(id: string): void {
    this.addSubject("runs", id);
  }

  /** Every estimate of the run, as in an export. */
  recordWholeRun(id: string): void {
    this.recordRun(id);
    this.addSubject("wholeRuns", id);
  }

  recordDataset(id: string): void {
    this.addSubject("datasets", id);
  }

  /** Rows of any of its students, as in a list of the rows that were set aside. */
  recordWholeDataset(id: string): void {
    this.recordDataset(id);
    this.addSubject("wholeDatasets", id);
  }

  recordCorrection(id: string): void {
    this.addSubject("corrections", id);
  }

  recordStudents(group: StudentGroup): void {
    this.studentGroups.push(group);
  }

  /** Rejects if the log cannot be written, and the caller must then discard the response. */
  async commit(store: Store, actor: Actor): Promise<void> {
    const log = getAuditLog(store);
    const hasRead = this.fields.size + this.subjects.size + this.studentGroups.length > 0;
    await Promise.all([
      this.deniedActions.size > 0 &&
        log.record(actor, { action: "access.denied", attempted: [...this.deniedActions] }),
      hasRead &&
        log.record(actor, {
          action: "data.read",
          fields: [...this.fields],
          ...Object.fromEntries([...this.subjects].map(([kind, ids]) => [kind, [...ids].sort()])),
          ...(this.studentGroups.length > 0 && { students: this.studentGroups }),
        }),
    ]);
  }

  private addSubject(kind: SubjectKind, id: string): void {
    this.subjects.set(kind, (this.subjects.get(kind) ?? new Set<string>()).add(id));
  }
}
