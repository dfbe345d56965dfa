import { findModel, GROWTH_LEVELS, type UnitKind } from "@chalkline/estimation/internal";
import { Field, ObjectType } from "type-graphql";
import * as z from "zod";
import type { Context } from "../../core/access/context.ts";
import type { EstimateSet } from "../../core/access/estimate-set.ts";
import type { RowPolicy } from "../../core/access/row-policy.ts";
import type { Estimate as EstimateRow, Run } from "../../platform/database/prisma.ts";
import { createConnectionType, createPage, type Page } from "../../platform/graphql/connection.ts";
import { createOutputType } from "../../platform/graphql/zod-types.ts";
import { Estimate } from "./estimate.ts";
import {
  buildEstimateFilter,
  buildEstimateOrder,
  type EstimateSelection,
  omitValueConditions,
} from "./selection.ts";

const estimateTotals = z
  .object({
    count: z.int().describe("Estimates."),
    students: z.int().describe("The sum of their student counts."),
    meanEstimate: z.number().nullable().describe("The unweighted mean."),
    minEstimate: z.number().nullable().describe("The lowest."),
    maxEstimate: z.number().nullable().describe("The highest."),
    meanSe: z.number().nullable().describe("The mean standard error."),
    meanReliability: z.number().nullable().describe("The mean reliability."),
  })
  .meta({ id: "EstimateTotals", description: "Totals over the estimates of all pages." });

const levelCount = z
  .object({
    level: z.enum(GROWTH_LEVELS).meta({ id: "GrowthLevel" }).describe("The growth level."),
    count: z.int().describe("Estimates at that level."),
  })
  .meta({ id: "LevelCount", description: "How many estimates are at one growth level." });

const EstimateTotals = createOutputType(estimateTotals);
const LevelCount = createOutputType(levelCount);

@ObjectType("EstimateConnection", { simpleResolvers: true, description: "One page of estimates." })
export class EstimateConnection extends createConnectionType(Estimate, "EstimatePage") {
  @Field(() => EstimateTotals, { description: "Totals over all pages." })
  totals!: z.output<typeof estimateTotals>;

  @Field(() => [LevelCount], { description: "Counts by growth level over all pages, lowest level first." })
  levels!: z.output<typeof levelCount>[];
}

export interface EstimatePage extends Page<EstimateRow> {
  totals(): Promise<z.output<typeof estimateTotals>>;
  levels(): Promise<z.output<typeof levelCount>[]>;
}

export async function loadRunEstimatePage(
  { scope }: Context,
  { id, kind, name }: Run,
  selection: EstimateSelection,
  schoolId?: string | null,
): Promise<EstimatePage> {
  const visible = await (schoolId == null
    ? scope.selectListedEstimates(id)
    : scope.selectSchoolEstimates(schoolId, id));
  return buildEstimatePage(
    visible,
    selection,
    scope.rowPolicy,
    kind === "model" ? findModel(name).unitKind : "teacher",
  );
}

export async function buildEstimatePage(
  visible: EstimateSet,
  selection: EstimateSelection,
  rowPolicy: RowPolicy,
  unitKind: UnitKind,
): Promise<EstimatePage> {
  const filter = selection.filter ?? {};
  const estimates = visible.where(buildEstimateFilter(filter, rowPolicy, unitKind));
  // Even an empty result discloses whether a unit's estimate passes a threshold, so it is logged.
  const baseFilter = omitValueConditions(filter);
  if (baseFilter)
    await visible.where(buildEstimateFilter(baseFilter, rowPolicy, unitKind)).auditSmallAggregate();
  const order = buildEstimateOrder(selection.orderBy ?? [], rowPolicy, unitKind);
  return {
    ...createPage(selection, {
      countRows: () => estimates.count(),
      loadRows: (skip, take) => estimates.listRows(order, skip, take),
    }),
    totals: () => estimates.computeTotals(),
    levels: async () => {
      const counts = await estimates.countByLevel();
      return GROWTH_LEVELS.map((level) => ({ level, count: counts.get(level) ?? 0 }));
    },
  };
}
