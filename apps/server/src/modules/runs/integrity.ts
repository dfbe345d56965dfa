import type { ModelResult, ModelSummary, UnitKind } from "@chalkline/estimation/internal";
import {
  computeAudienceDigest,
  type AuditEvent,
  type EventOf,
  throwVerificationError,
  computeJsonDigest,
  parseEvidence,
  computeResultDigest,
} from "@chalkline/ledger/internal";
import * as z from "zod";
import { computeDetailsDigest, computeRecordDigest } from "../../core/audit/record-digest.ts";
import type { Estimate, Run, RunResult, SchoolGrowth } from "../../platform/database/prisma.ts";

export type FinishedEvent = EventOf<"run.finished"> | EventOf<"study.finished">;

export interface StoredRows {
  /** In order, each a JSON object with an array for every column. */
  readonly estimatePages: readonly string[];
  readonly growth: readonly SchoolGrowth[];
}

export interface StoredResult extends StoredRows {
  readonly run: Run;
  readonly outcome: RunResult;
}

/** A study is a run in the database, though its events have their own names. */
export function getEventRunId(event: AuditEvent): string | undefined {
  return "studyId" in event ? event.studyId : "runId" in event ? event.runId : undefined;
}

/** `events` are those of this run. */
export function checkRequest(run: Run, events: readonly AuditEvent[]): void {
  const started =
    events.find((event) => event.action === "run.started" || event.action === "study.started") ??
    throwVerificationError(`Run ${run.id} is stored, but the log has no entry for its start.`);
  const settings = parseEvidence(z.unknown(), run.settings, `The settings of run ${run.id}`);
  if (computeJsonDigest(settings) !== started.settingsDigest)
    throwVerificationError(`The settings of run ${run.id} were altered.`);
  if (computeRecordDigest(run) !== started.recordDigest)
    throwVerificationError(`The record of run ${run.id} was altered.`);
}

export function checkOutcome(outcome: RunResult, events: readonly AuditEvent[]): FinishedEvent {
  const { runId } = outcome;
  const finished =
    events.find((event) => event.action === "run.finished" || event.action === "study.finished") ??
    throwVerificationError(`Run ${runId} has a result, but the log has no entry for it.`);
  // A redaction replaces the logged digest only if it started from the logged record.
  const redaction = events.find((event) => event.action === "study.redacted");
  const logged = redaction?.previousDigest === finished.recordDigest ? redaction : finished;
  if (computeRecordDigest(outcome) !== logged.recordDigest)
    throwVerificationError(`The result or lineage of run ${runId} was altered.`);
  return finished;
}

/** A row of nulls. Its copies keep their shape, where V8 would switch a growing object to dictionary mode. */
export function createRowTemplate(columnNames: readonly string[]): object {
  return JSON.parse(`{${columnNames.map((name) => `${JSON.stringify(name)}:null`).join()}}`) as object;
}

export function parseEstimates(pages: readonly string[]): Estimate[] {
  return pages.flatMap((page) => {
    const columns = Object.entries(JSON.parse(page) as Record<string, unknown[]>);
    const rowTemplate = createRowTemplate(columns.map(([name]) => name));
    return columns[0][1].map((_, position) => {
      const row: Record<string, unknown> = { ...rowTemplate };
      for (const [name, values] of columns) row[name] = values[position];
      return row as Estimate;
    });
  });
}

export function buildModelResult(
  { run, outcome }: Pick<StoredResult, "run" | "outcome">,
  rows: readonly Estimate[],
): ModelResult {
  return {
    unitKind: outcome.unitKind as UnitKind,
    subject: run.subject ?? "",
    summary: JSON.parse(outcome.result) as ModelSummary,
    estimates: rows.filter(({ rated }) => rated) as ModelResult["estimates"],
  };
}

export interface IntegrityCheckInput extends StoredResult {
  readonly finished: EventOf<"run.finished">;
}

/** Compares a model run's stored rows with the logged digests. Returns the first mismatch, or null. */
export function findIntegrityError(
  check: IntegrityCheckInput,
  rows = parseEstimates(check.estimatePages),
): string | null {
  const { run, finished, growth } = check;
  if (computeResultDigest(buildModelResult(check, rows)) !== finished.resultDigest) {
    return `An estimate of run ${run.id} was altered, added or deleted.`;
  }
  const audience = rows.filter(({ rated }) => rated).map(({ schoolIds }) => schoolIds);
  if (computeAudienceDigest(audience) !== finished.audienceDigest) {
    return `The schools of an estimate of run ${run.id}, which decide who sees it, were altered.`;
  }
  if (computeDetailsDigest(rows, growth) !== finished.detailsDigest) {
    return `A unit's name or key, an unrated unit or a school's growth by group in run ${run.id} was altered.`;
  }
  return null;
}
