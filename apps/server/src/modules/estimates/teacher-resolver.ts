import { Arg, Args, Ctx, FieldResolver, ID, Query, Resolver, Root } from "type-graphql";
import { type Context, createRequestLoader } from "../../core/access/context.ts";
import { findUnit, findUnits, loadSchool } from "../../core/access/directory.ts";
import { Policy } from "../../core/access/policy.ts";
import type { UnitRow } from "../../core/access/row-policy.ts";
import type { Estimate as EstimateRow } from "../../platform/database/prisma.ts";
import { createPage, type Page } from "../../platform/graphql/connection.ts";
import { QUERY_COST } from "../../platform/graphql/limits.ts";
import { loadUnitEstimates } from "./by-unit.ts";
import { Estimate } from "./estimate.ts";
import { School, Teacher, TeacherConnection, UnitEstimateArgs, UnitSearch } from "./units.ts";

const loadSchoolIds = createRequestLoader<Set<string>>(async ({ scope }, keys) => {
  const byKey = new Map(keys.map((key) => [key, new Set<string>()]));
  const estimates = (await scope.selectEstimates()).where({ unitKey: { in: keys } });
  for (const { unitKey, schoolIds } of await estimates.listUnitSchools()) {
    for (const id of schoolIds) byKey.get(unitKey)?.add(id);
  }
  return [...byKey];
});

@Resolver(() => Teacher)
export class TeacherResolver {
  @Policy("estimate:read")
  @Query(() => TeacherConnection, { description: "The teachers that you may see, by name." })
  async teachers(@Args(() => UnitSearch) args: UnitSearch, @Ctx() context: Context): Promise<Page<UnitRow>> {
    return createPage(args, await findUnits(context, "teacher", args));
  }

  @Policy("estimate:read")
  @Query(() => Teacher, { nullable: true, description: "One teacher." })
  teacher(
    @Arg("id", () => ID, { description: "The id that you see: for a researcher, the pseudonym." }) id: string,
    @Ctx() context: Context,
  ): Promise<UnitRow> {
    return findUnit(context, "teacher", id);
  }

  @FieldResolver(() => [School], {
    description: "Where the published estimates that you may see place them.",
  })
  async schools(@Root() { key }: UnitRow, @Ctx() context: Context): Promise<(UnitRow | null)[]> {
    const ids = [...((await loadSchoolIds(context, key)) ?? [])].sort();
    return Promise.all(ids.map((id) => loadSchool(context, id)));
  }

  @FieldResolver(() => [Estimate], {
    complexity: QUERY_COST,
    description: "Those of their estimates that you may see.",
  })
  estimates(
    @Root() { key }: UnitRow,
    @Args(() => UnitEstimateArgs) args: UnitEstimateArgs,
    @Ctx() context: Context,
  ): Promise<EstimateRow[]> {
    return loadUnitEstimates(context, key, args);
  }
}
