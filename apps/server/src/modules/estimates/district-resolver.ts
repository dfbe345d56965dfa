import { Arg, Args, Ctx, FieldResolver, Float, ID, Int, Query, Resolver, Root } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { findUnit, findUnits, loadDistrictSchoolIds } from "../../core/access/directory.ts";
import { Policy } from "../../core/access/policy.ts";
import type { UnitRow } from "../../core/access/row-policy.ts";
import type { Estimate as EstimateRow, Prisma, Run as RunRow } from "../../platform/database/prisma.ts";
import { createPage, type Page } from "../../platform/graphql/connection.ts";
import { QUERY_COST, WORK_COST } from "../../platform/graphql/limits.ts";
import { loadRun, Run } from "../runs/index.ts";
import { loadUnitEstimates } from "./by-unit.ts";
import { Estimate } from "./estimate.ts";
import { buildEstimatePage, EstimateConnection, type EstimatePage } from "./page.ts";
import { EstimateSelection } from "./selection.ts";
import { loadStudentGroups, StudentGroupGrowth } from "./student-groups.ts";
import { District, DistrictConnection, UnitEstimateArgs, UnitSearch } from "./units.ts";

async function listSchoolIds(context: Context, districtId: string): Promise<string[]> {
  return (await loadDistrictSchoolIds(context, districtId)) ?? [];
}

async function buildOwnSchoolFilter(
  context: Context,
  districtId: string,
): Promise<Prisma.EstimateWhereInput> {
  return { unitKind: "school", schoolIds: { hasSome: await listSchoolIds(context, districtId) } };
}

@Resolver(() => District)
export class DistrictResolver {
  @Policy("district:read")
  @Query(() => DistrictConnection, { description: "The districts that you may see, by name." })
  async districts(@Args(() => UnitSearch) args: UnitSearch, @Ctx() context: Context): Promise<Page<UnitRow>> {
    return createPage(args, await findUnits(context, "district", args));
  }

  @Policy("district:read")
  @Query(() => District, { nullable: true, description: "One district." })
  district(
    @Arg("id", () => ID, { description: "The id in the input files." }) id: string,
    @Ctx() context: Context,
  ): Promise<UnitRow> {
    return findUnit(context, "district", id);
  }

  @Policy("district:read")
  @Query(() => EstimateConnection, {
    description: "The results of record of the districts that you may see.",
  })
  async districtEstimates(
    @Arg("runId", () => ID, {
      nullable: true,
      description: "One run, in place of all that are now published.",
    })
    runId: string | null,
    @Args(() => EstimateSelection) selection: EstimateSelection,
    @Ctx() { scope }: Context,
  ): Promise<EstimatePage> {
    const visible = (await scope.selectEstimates(runId)).where({ unitKind: "district" });
    return buildEstimatePage(visible, selection, scope.rowPolicy, "district");
  }

  @Policy("run:inspect")
  @Query(() => [StudentGroupGrowth], {
    name: "studentGroups",
    complexity: WORK_COST,
    description: "Growth by prior achievement and student group over all schools, in a run of one subject.",
  })
  async allStudentGroups(
    @Arg("runId", () => ID, { description: "The run whose predictions growth is measured from." })
    runId: string,
    @Ctx() context: Context,
  ): Promise<StudentGroupGrowth[]> {
    await context.scope.getRun(runId);
    const schools = await context.store.db.schoolGrowth.findMany({
      where: { runId },
      select: { schoolId: true },
      orderBy: { schoolId: "asc" },
    });
    const schoolIds = schools.map(({ schoolId }) => schoolId);
    return loadStudentGroups(context, schoolIds, runId);
  }

  @FieldResolver(() => [ID], { description: "The schools whose scores all name this district." })
  schoolIds(@Root() { unitId }: UnitRow, @Ctx() context: Context): Promise<string[]> {
    return listSchoolIds(context, unitId);
  }

  @FieldResolver(() => [Run], {
    complexity: QUERY_COST,
    description: "The published runs that rate the district or any of its schools.",
  })
  async runs(@Root() { key, unitId }: UnitRow, @Ctx() context: Context): Promise<RunRow[]> {
    const filter = { OR: [{ unitKey: key }, await buildOwnSchoolFilter(context, unitId)] };
    const ids = await (await context.scope.selectEstimates()).where(filter).listDistinct("runId");
    return (await Promise.all(ids.map((id) => loadRun(context, id)))).filter((run) => run !== null);
  }

  @FieldResolver(() => [Estimate], { complexity: QUERY_COST, description: "The district's own estimates." })
  estimates(
    @Root() { key }: UnitRow,
    @Args(() => UnitEstimateArgs) args: UnitEstimateArgs,
    @Ctx() context: Context,
  ): Promise<EstimateRow[]> {
    return loadUnitEstimates(context, key, args);
  }

  @FieldResolver(() => EstimateConnection, { description: "The estimates of its schools." })
  async schoolEstimates(
    @Root() { unitId }: UnitRow,
    @Arg("runId", () => ID, {
      nullable: true,
      description: "One run, in place of all that are now published.",
    })
    runId: string | null,
    @Args(() => EstimateSelection) selection: EstimateSelection,
    @Ctx() context: Context,
  ): Promise<EstimatePage> {
    const { scope } = context;
    const visible = (await scope.selectEstimates(runId)).where(await buildOwnSchoolFilter(context, unitId));
    return buildEstimatePage(visible, selection, scope.rowPolicy, "school");
  }

  @FieldResolver(() => [StudentGroupGrowth], {
    nullable: true,
    complexity: QUERY_COST,
    description: "Growth by prior achievement and student group over `schoolIds`, in a run of one subject.",
  })
  async studentGroups(
    @Root() { unitId }: UnitRow,
    @Arg("runId", () => ID, { description: "The run whose predictions growth is measured from." })
    runId: string,
    @Arg("year", () => Int, { nullable: true, description: "Only this year." }) year: number | null,
    @Ctx() context: Context,
  ): Promise<StudentGroupGrowth[]> {
    const groups = await loadStudentGroups(context, await listSchoolIds(context, unitId), runId);
    return groups.filter((group) => year == null || group.year === year);
  }
}

@Resolver(() => Estimate)
export class AchievementResolver {
  @FieldResolver(() => Float, {
    nullable: true,
    description:
      "A school's or district's mean score in `lastYear`, in standard deviations. Null for a teacher, one grade or a composite.",
  })
  async achievement(@Root() estimate: EstimateRow, @Ctx() context: Context): Promise<number | null> {
    const { unitKind, unitId, grade, lastYear } = estimate;
    if (unitKind === "teacher" || grade !== null) return null;
    const published = (await context.scope.listPublishedRuns()).find((run) => run.runId === estimate.runId);
    const runId = published?.amendsRunId ?? estimate.runId;
    const groups = await context.memoize(`student groups ${runId} ${unitId}`, async () =>
      loadStudentGroups(
        context,
        unitKind === "school" ? unitId : await listSchoolIds(context, unitId),
        runId,
      ),
    );
    return (
      groups.find(({ year, dimension }) => year === lastYear && dimension === "all")?.achievement ?? null
    );
  }
}
