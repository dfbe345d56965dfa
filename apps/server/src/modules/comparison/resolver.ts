import { ChalklineError } from "@chalkline/estimation/internal";
import { Arg, Ctx, FieldResolver, ID, Query, Resolver, Root } from "type-graphql";
import { readEstimatePages } from "../../core/access/estimate-pages.ts";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import { createResultCache } from "../../platform/cache/result-cache.ts";
import type { Estimate as EstimateRow, Run } from "../../platform/database/prisma.ts";
import { QUERY_COST } from "../../platform/graphql/limits.ts";
import { HEAVY_COST, runInSubprocessIfLarge } from "../../platform/subprocess/concurrency-limit.ts";
import { Estimate } from "../estimates/index.ts";
import { loadOutcome, loadSummary } from "../runs/index.ts";
import { COMPARED_COLUMNS, compareStored, type KeyedComparison, type StoredRun } from "./compare.ts";
import type { Differences } from "./differences.ts";
import { findInputDifferences } from "./inputs.ts";
import { findRevision } from "./revision.ts";
import { Revision, RunComparison } from "./types.ts";

const getCachedComparison = createResultCache<KeyedComparison>(4);

async function loadStoredRun(context: Context, run: Run): Promise<StoredRun> {
  const { variances = [], windowYears = null } = (await loadSummary(context, run)) ?? {};
  return {
    variances,
    windowYears,
    estimatePages: await readEstimatePages(context.store, run.id, COMPARED_COLUMNS),
  };
}

async function computeDifferences(context: Context, before: Run, after: Run): Promise<Differences> {
  const compared = await getCachedComparison(context.store, `${before.id} ${after.id}`, async () => {
    const runs = await Promise.all([loadStoredRun(context, before), loadStoredRun(context, after)]);
    const pages = runs.flatMap(({ estimatePages }) => estimatePages);
    return runInSubprocessIfLarge(
      pages,
      new URL("./compare.worker.js", import.meta.url),
      compareStored,
      runs,
    );
  });
  return { ...compared, beforeRunId: before.id, afterRunId: after.id };
}

async function loadUnitKind(context: Context, { id }: Run): Promise<string> {
  const unitKind = (await loadOutcome(context, id))?.unitKind;
  if (unitKind) return unitKind;
  throw new ChalklineError("INVALID_INPUT", `Run ${id} is not a finished model run.`);
}

@Resolver(() => Estimate)
export class ComparisonResolver {
  @Policy("run:inspect")
  @Query(() => RunComparison, {
    complexity: HEAVY_COST,
    description: "Compares two finished model runs, of any models, datasets and subjects.",
  })
  async compareRuns(
    @Ctx() context: Context,
    @Arg("beforeId", () => ID, { description: "The earlier run." }) beforeId: string,
    @Arg("afterId", () => ID, { description: "The later run." }) afterId: string,
  ): Promise<RunComparison> {
    const [before, after] = [await context.scope.getRun(beforeId), await context.scope.getRun(afterId)];
    if ((await loadUnitKind(context, before)) !== (await loadUnitKind(context, after))) {
      throw new ChalklineError(
        "INVALID_INPUT",
        "One run rates teachers and the other schools, so they share no estimate.",
      );
    }
    const inputs = await findInputDifferences(context, before, after);
    return { before, after, inputs, differences: await computeDifferences(context, before, after) };
  }

  @FieldResolver(() => Revision, {
    nullable: true,
    complexity: 4 * QUERY_COST,
    description: "How it differs from the estimate that it replaced, if there is one that you may see.",
  })
  revision(@Root() estimate: EstimateRow, @Ctx() context: Context): Promise<Revision | null> {
    return findRevision(context, estimate);
  }
}
