import type { RowAccounting } from "../results/result.ts";
import type { Panel } from "../panel/index.ts";
import type { ReasonCount, Trace } from "../results/trace.ts";
import { KEPT, REASONS, UNREAD } from "./reasons.ts";

type Step = Pick<Parameters<Trace["record"]>[0], "name" | "description" | "details">;

/** Tracks the status of each score row of one subject. Every step that excludes rows calls `set`. */
export class ExclusionTracker {
  /** By score row. */
  readonly rowStatuses: Uint8Array;
  /** By roster row: why a link was dropped, which it can be while its score counts for another teacher. */
  readonly linkStatuses: Uint8Array;
  private readonly counts = new Int32Array(KEPT + 1);
  private countsAtLastStep: Int32Array;

  constructor({ scores, roster }: Panel, subject: number) {
    this.rowStatuses = new Uint8Array(scores.length);
    this.linkStatuses = new Uint8Array(roster?.length ?? 0).fill(KEPT);
    this.counts[KEPT] = keepSubject(scores.subject, subject, this.rowStatuses);
    this.counts[UNREAD] = scores.length - this.kept;
    this.countsAtLastStep = this.counts.slice();
  }

  get kept(): number {
    return this.counts[KEPT];
  }

  get exclusions(): ReasonCount[] {
    return listReasonCounts((status) => this.counts[status]);
  }

  set(row: number, status: number): void {
    this.counts[this.rowStatuses[row]]--;
    this.counts[status]++;
    this.rowStatuses[row] = status;
  }

  listKeptRows(): Int32Array {
    const { rowStatuses: statuses } = this;
    const rows = new Int32Array(this.kept);
    for (let row = 0, next = 0; row < statuses.length; row++) if (statuses[row] === KEPT) rows[next++] = row;
    return rows;
  }

  /** Records a step of lineage, with the rows that were dropped since the last one. */
  record(trace: Trace, step: Step): void {
    const before = this.countsAtLastStep;
    const excluded = listReasonCounts((status) => this.counts[status] - before[status]);
    trace.record({ ...step, rowsIn: before[KEPT], rowsOut: this.kept, excluded });
    this.countsAtLastStep = this.counts.slice();
  }

  /** Merges `trackers`, one for each subject of a run. */
  static buildAccounting(trackers: readonly ExclusionTracker[]): RowAccounting {
    const sumCounts = (status: number): number =>
      trackers.reduce((rows, { counts }) => rows + counts[status], 0);
    const exclusions = listReasonCounts(sumCounts);
    const indexByStatus = REASONS.map((name) => exclusions.findIndex(({ reason }) => reason === name));
    const excluded = exclusions.reduce((sum, { rows }) => sum + rows, 0);
    const excludedRows = new Int32Array(excluded);
    const excludedReasons = new Uint8Array(excluded);
    const statuses = trackers
      .map((tracker) => tracker.rowStatuses)
      .reduce((a, b) => a.map((status, row) => Math.min(status, b[row])));
    for (let row = 0, next = 0; next < excluded; row++) {
      if (statuses[row] >= UNREAD) continue;
      excludedRows[next] = row;
      excludedReasons[next++] = indexByStatus[statuses[row]];
    }
    return {
      read: sumCounts(KEPT) + excluded,
      used: sumCounts(KEPT),
      exclusions,
      excludedRows,
      excludedReasons,
    };
  }
}

function keepSubject(subjects: Uint8Array, subject: number, statuses: Uint8Array): number {
  let kept = 0;
  for (let row = 0; row < subjects.length; row++) {
    statuses[row] = subjects[row] === subject ? KEPT : UNREAD;
    if (subjects[row] === subject) kept++;
  }
  return kept;
}

function listReasonCounts(countRows: (status: number) => number): ReasonCount[] {
  return REASONS.map((reason, status) => ({ reason, rows: countRows(status) })).filter(
    ({ rows }) => rows > 0,
  );
}
