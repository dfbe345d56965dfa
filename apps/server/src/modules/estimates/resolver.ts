import { Arg, Args, Ctx, FieldResolver, ID, Query, Resolver, Root } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { loadSchool } from "../../core/access/directory.ts";
import { formatEstimateId } from "../../core/access/estimate-id.ts";
import { Policy } from "../../core/access/policy.ts";
import type { UnitRow } from "../../core/access/row-policy.ts";
import type { Estimate as EstimateRow, Run as RunRow } from "../../platform/database/prisma.ts";
import { QUERY_COST } from "../../platform/graphql/limits.ts";
import { Lineage, loadLineage, loadRun, loadSummary, Run } from "../runs/index.ts";
import { Estimate } from "./estimate.ts";
import { EstimateConnection, type EstimatePage, loadRunEstimatePage } from "./page.ts";
import { loadRatingHistory, RatingYear } from "./rating-history.ts";
import { EstimateSelection } from "./selection.ts";
import { School, Teacher } from "./units.ts";

@Resolver(() => Estimate)
export class EstimateResolver {
  @Policy("estimate:read")
  @Query(() => EstimateConnection, { description: "Those of a run's estimates that you may see." })
  async estimates(
    @Arg("runId", () => ID, { description: "The run." }) runId: string,
    @Arg("schoolId", () => ID, { nullable: true, description: "Only this school and its teachers." })
    schoolId: string | null,
    @Args(() => EstimateSelection) selection: EstimateSelection,
    @Ctx() context: Context,
  ): Promise<EstimatePage> {
    return loadRunEstimatePage(context, await context.scope.getRun(runId), selection, schoolId);
  }

  @Policy("estimate:read")
  @Query(() => Estimate, { nullable: true, description: "One estimate." })
  estimate(
    @Arg("id", () => ID, { description: "The estimate's id." }) id: string,
    @Ctx() { scope }: Context,
  ): Promise<EstimateRow> {
    return scope.getEstimate(id);
  }

  @FieldResolver(() => ID, { description: "The estimate's id, which is the same for every user." })
  id(@Root() estimate: EstimateRow): string {
    return formatEstimateId(estimate);
  }

  @FieldResolver(() => Run, { description: "The run that made it." })
  run(@Root() { runId }: EstimateRow, @Ctx() context: Context): Promise<RunRow | null> {
    return loadRun(context, runId);
  }

  @FieldResolver(() => [String], {
    description: "What must be said wherever it is shown, such as that it measures two years of growth.",
  })
  async labels(@Root() { runId }: EstimateRow, @Ctx() context: Context): Promise<readonly string[]> {
    return (await loadSummary(context, { id: runId, kind: "model" }))?.labels ?? [];
  }

  @FieldResolver(() => Teacher, { nullable: true, description: "The unit, if it is a teacher." })
  teacher(@Root() { unitKind, unitKey, unitId, unitName }: EstimateRow): UnitRow | null {
    return unitKind === "teacher" ? { kind: unitKind, key: unitKey, unitId, name: unitName } : null;
  }

  @FieldResolver(() => [School], { description: "The schools of `schoolIds`." })
  schools(@Root() { schoolIds }: EstimateRow, @Ctx() context: Context): Promise<(UnitRow | null)[]> {
    return Promise.all(schoolIds.map((id) => loadSchool(context, id)));
  }

  @FieldResolver(() => [RatingYear], {
    complexity: QUERY_COST,
    description: "The unit's multi-year ratings in this run, year by year. Empty if the run has none.",
  })
  ratingHistory(@Root() estimate: EstimateRow, @Ctx() context: Context): Promise<RatingYear[]> {
    return loadRatingHistory(context, estimate);
  }

  @FieldResolver(() => Lineage, { description: "How it was produced, back to the source files." })
  async lineage(@Root() { runId }: EstimateRow, @Ctx() context: Context): Promise<Lineage> {
    return loadLineage(context, await context.scope.getRun(runId));
  }
}
