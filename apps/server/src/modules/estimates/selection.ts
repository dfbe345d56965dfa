import type { UnitKind } from "@chalkline/estimation/internal";
import { ArgsType, Field, Float, ID, InputType, Int } from "type-graphql";
import { buildContainsFilter } from "../../core/access/directory.ts";
import type { EstimateOrder } from "../../core/access/sorted-positions.ts";
import type { RowPolicy } from "../../core/access/row-policy.ts";
import { GrowthLevel, Span } from "../../core/api/enums.ts";
import type { Prisma } from "../../platform/database/prisma.ts";
import { PageArgs } from "../../platform/graphql/connection.ts";
import { registerEnum } from "../../platform/graphql/enums.ts";

const SORT_FIELDS = [
  "unitId",
  "unitName",
  "year",
  "grade",
  "students",
  "estimate",
  "se",
  "reliability",
  "percentile",
] as const;

const SortField = registerEnum("EstimateSortField", SORT_FIELDS, "What estimates can be sorted by.");
const SortDirection = registerEnum(
  "SortDirection",
  ["asc", "desc"],
  "Ascending or descending. Nulls come last.",
);

@InputType("EstimateFilter", { description: "An estimate must meet every condition that is given." })
class EstimateFilter {
  @Field(() => Span, { nullable: true, description: "Of this span." })
  span?: string | null;

  @Field(() => Int, { nullable: true, description: "Of this year." })
  year?: number | null;

  @Field(() => Int, { nullable: true, description: "Whose unit last had students in this year." })
  lastYear?: number | null;

  @Field(() => Int, { nullable: true, description: "Of this grade." })
  grade?: number | null;

  @Field(() => ID, { nullable: true, description: "Of this teacher or school, by the id that you see." })
  unitId?: string | null;

  @Field(() => String, { nullable: true, description: "Whose id or name, as you see it, holds this text." })
  search?: string | null;

  @Field(() => [GrowthLevel], { nullable: true, description: "At one of these levels." })
  levels?: string[] | null;

  @Field(() => Int, { nullable: true, description: "With at least this many students." })
  minStudents?: number | null;

  @Field(() => Float, { nullable: true, description: "With at least this `estimate`." })
  minEstimate?: number | null;

  @Field(() => Float, { nullable: true, description: "With at most this `estimate`." })
  maxEstimate?: number | null;

  @Field(() => Boolean, { nullable: true, description: "Also list units with no estimate, which say why." })
  includeUnrated?: boolean | null;
}

@InputType("EstimateSort", { description: "One key of a sort order." })
class EstimateSort {
  @Field(() => SortField, { description: "What to sort by." })
  field!: (typeof SORT_FIELDS)[number];

  @Field(() => SortDirection, { nullable: true, description: "Ascending unless given." })
  direction?: Prisma.SortOrder | null;
}

@ArgsType()
export class EstimateSelection extends PageArgs {
  @Field(() => EstimateFilter, { nullable: true, description: "Which estimates to list." })
  filter?: EstimateFilter | null;

  @Field(() => [EstimateSort], {
    nullable: true,
    description: "The order: by span, year, grade unless given.",
  })
  orderBy?: EstimateSort[] | null;
}

/** The filter without its conditions on `level` and `estimate`, or null if it has none. */
export function omitValueConditions({
  levels,
  minEstimate,
  maxEstimate,
  ...others
}: EstimateFilter): EstimateFilter | null {
  return (levels ?? minEstimate ?? maxEstimate) == null ? null : others;
}

export function buildEstimateFilter(
  filter: EstimateFilter,
  rowPolicy: RowPolicy,
  unitKind: UnitKind,
): Prisma.EstimateWhereInput {
  const { span, year, lastYear, grade, unitId, search, levels, minStudents, minEstimate, maxEstimate } =
    filter;
  const isPseudonymised = rowPolicy.isPseudonymised(unitKind);
  const conditions: (Prisma.EstimateWhereInput | false)[] = [
    !filter.includeUnrated && { rated: true },
    span != null && { span },
    year != null && { year },
    lastYear != null && { lastYear },
    grade != null && { grade },
    unitId != null && { unitKey: rowPolicy.getUnitKey(unitKind, unitId) },
    search != null &&
      (isPseudonymised
        ? { unitKey: buildContainsFilter(search) }
        : { OR: [{ unitId: buildContainsFilter(search) }, { unitName: buildContainsFilter(search) }] }),
    levels != null && { level: { in: levels } },
    minStudents != null && { students: { gte: minStudents } },
    minEstimate != null && { estimate: { gte: minEstimate } },
    maxEstimate != null && { estimate: { lte: maxEstimate } },
  ];
  return { AND: conditions.filter((condition) => condition !== false) };
}

export function buildEstimateOrder(
  sorts: readonly EstimateSort[],
  rowPolicy: RowPolicy,
  unitKind: UnitKind,
): EstimateOrder {
  const uniqueSorts = sorts.filter((sort) => sort === sorts.find(({ field }) => field === sort.field));
  return uniqueSorts.map(({ field, direction }) => {
    const sort = direction ?? "asc";
    if ((field === "unitId" || field === "unitName") && rowPolicy.isPseudonymised(unitKind))
      return { unitKey: sort };
    return { [field]: field === "unitId" || field === "students" ? sort : { sort, nulls: "last" } };
  });
}
