import { findStudy, migrateResult, modelSummary } from "@chalkline/estimation/internal";
import { createCachedLoader, createRequestLoader } from "../../core/access/context.ts";
import type { Job, Run, RunResult } from "../../platform/database/prisma.ts";
import type { Overview } from "./overview.ts";

// These follow links from something that is already in scope. An id from a request goes through `Scope`.

export const loadRun = createCachedLoader<Run>("run", async ({ store }, ids) => {
  const runs = await store.db.run.findMany({ where: { id: { in: ids } } });
  return runs.map((run) => [run.id, run]);
});

export type Outcome = Omit<RunResult, "result" | "aliases" | "overview"> & {
  readonly overview: Overview | null;
};

/** Leaves out the result itself, which for a study can be long. */
export const loadOutcome = createCachedLoader<Outcome>("outcome", async ({ store }, ids) => {
  const omit = { result: true, aliases: true } as const;
  const outcomes = await store.db.runResult.findMany({ where: { runId: { in: ids } }, omit });
  return outcomes.map((outcome) => [
    outcome.runId,
    { ...outcome, overview: JSON.parse(outcome.overview ?? "null") as Overview | null },
  ]);
});

export interface ParsedResult {
  readonly result: unknown;
  readonly aliases: unknown;
}

export const loadResult = createCachedLoader<ParsedResult>("result", async ({ store }, ids) => {
  const select = {
    runId: true,
    result: true,
    aliases: true,
    run: { select: { kind: true, name: true } },
  } as const;
  const results = await store.db.runResult.findMany({ where: { runId: { in: ids } }, select });
  return results.map(({ runId, result, aliases, run }) => {
    const schema = run.kind === "model" ? modelSummary : findStudy(run.name).result;
    return [
      runId,
      { result: migrateResult(schema, JSON.parse(result)), aliases: JSON.parse(aliases ?? "[]") as unknown },
    ];
  });
});

export const loadJob = createRequestLoader<Job>(async ({ store }, ids) => {
  const jobs = await store.db.job.findMany({ where: { id: { in: ids } } });
  return jobs.map((job) => [job.id, job]);
});
