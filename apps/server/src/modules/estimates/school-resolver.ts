import { Arg, Args, Ctx, FieldResolver, ID, Int, Query, Resolver, Root } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { findUnit, findUnits } from "../../core/access/directory.ts";
import { Policy } from "../../core/access/policy.ts";
import type { UnitRow } from "../../core/access/row-policy.ts";
import type { Estimate as EstimateRow, Run as RunRow } from "../../platform/database/prisma.ts";
import { createPage, type Page } from "../../platform/graphql/connection.ts";
import { QUERY_COST } from "../../platform/graphql/limits.ts";
import { loadRun, Run } from "../runs/index.ts";
import { loadUnitEstimates } from "./by-unit.ts";
import { Estimate } from "./estimate.ts";
import { buildEstimatePage, EstimateConnection, type EstimatePage } from "./page.ts";
import { EstimateSelection } from "./selection.ts";
import { loadStudentGroups, StudentGroupGrowth } from "./student-groups.ts";
import { School, SchoolConnection, TeacherConnection, UnitEstimateArgs, UnitSearch } from "./units.ts";

@Resolver(() => School)
export class SchoolResolver {
  @Policy("school:read")
  @Query(() => SchoolConnection, { description: "The schools that you may see, by name." })
  async schools(@Args(() => UnitSearch) args: UnitSearch, @Ctx() context: Context): Promise<Page<UnitRow>> {
    return createPage(args, await findUnits(context, "school", args));
  }

  @Policy("school:read")
  @Query(() => School, { nullable: true, description: "One school." })
  school(
    @Arg("id", () => ID, { description: "The id in the input files." }) id: string,
    @Ctx() context: Context,
  ): Promise<UnitRow> {
    return findUnit(context, "school", id);
  }

  @FieldResolver(() => [Run], {
    complexity: QUERY_COST,
    description: "The published runs with an estimate here that you may see, by model and subject.",
  })
  async runs(@Root() { unitId }: UnitRow, @Ctx() context: Context): Promise<RunRow[]> {
    const ids = await (await context.scope.selectSchoolEstimates(unitId)).listDistinct("runId");
    const runs = (await Promise.all(ids.map((id) => loadRun(context, id)))).filter((run) => run !== null);
    return runs.sort((a, b) => `${a.name} ${a.subject}`.localeCompare(`${b.name} ${b.subject}`, "en"));
  }

  @FieldResolver(() => [String], {
    description: "The names of the models that have a published run, whether or not it covers this school.",
  })
  publishedModels(@Ctx() context: Context): Promise<string[]> {
    return context.memoize("published models", async () => {
      const runs = await context.store.db.run.findMany({
        where: { id: { in: await context.scope.listCurrentRunIds() } },
        select: { name: true },
      });
      return [...new Set(runs.map(({ name }) => name))].sort();
    });
  }

  @FieldResolver(() => [Estimate], { complexity: QUERY_COST, description: "The school's own estimates." })
  estimates(
    @Root() { key }: UnitRow,
    @Args(() => UnitEstimateArgs) args: UnitEstimateArgs,
    @Ctx() context: Context,
  ): Promise<EstimateRow[]> {
    return loadUnitEstimates(context, key, args);
  }

  @FieldResolver(() => EstimateConnection, { description: "The estimates of its teachers." })
  async teacherEstimates(
    @Root() { unitId }: UnitRow,
    @Arg("runId", () => ID, {
      nullable: true,
      description: "One run, in place of all that are now published.",
    })
    runId: string | null,
    @Args(() => EstimateSelection) selection: EstimateSelection,
    @Ctx() { scope }: Context,
  ): Promise<EstimatePage> {
    const visible = (await scope.selectSchoolEstimates(unitId, runId)).where({ unitKind: "teacher" });
    return buildEstimatePage(visible, selection, scope.rowPolicy, "teacher");
  }

  @FieldResolver(() => TeacherConnection, {
    description: "Its teachers in published runs, rated or not, by name.",
  })
  async teachers(
    @Root() { unitId }: UnitRow,
    @Args(() => UnitSearch) args: UnitSearch,
    @Ctx() context: Context,
  ): Promise<Page<UnitRow>> {
    return createPage(args, await findUnits(context, "teacher", { search: args.search, schoolId: unitId }));
  }

  @Policy("school:read")
  @FieldResolver(() => [StudentGroupGrowth], {
    nullable: true,
    complexity: QUERY_COST,
    description: "Growth by prior achievement and student group, in a run of one subject.",
  })
  async studentGroups(
    @Root() { unitId }: UnitRow,
    @Arg("runId", () => ID, { description: "The run whose predictions growth is measured from." })
    runId: string,
    @Arg("year", () => Int, { nullable: true, description: "Only this year." }) year: number | null,
    @Ctx() context: Context,
  ): Promise<StudentGroupGrowth[]> {
    const groups = await loadStudentGroups(context, unitId, runId);
    return groups.filter((group) => year == null || group.year === year);
  }
}
