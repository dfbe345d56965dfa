import { MIN_GROUP_SIZE } from "@chalkline/reports/suppression";
import { type ModelSummary as Summary, modelSummary, reportSettings } from "@chalkline/estimation/internal";
import { Ctx, FieldResolver, Resolver, Root } from "type-graphql";
import * as z from "zod";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import type { Run as RunRow } from "../../platform/database/prisma.ts";
import { createOutputType } from "../../platform/graphql/zod-types.ts";
import { reasonCount } from "../datasets/index.ts";
import { loadOutcome, loadResult } from "./loaders.ts";
import { distribution, type Overview, period, yearToYear } from "./overview.ts";
import { readRunSettings } from "./registry.ts";
import { Run } from "./run.ts";

const rowCounts = z
  .object({
    read: z.int().describe("Score rows of the subject."),
    used: z.int().describe("Those that the estimates rest on."),
    exclusions: z.array(reasonCount).describe("The rest, by reason."),
  })
  .meta({ id: "RowCounts", description: "What became of the rows. Used plus excluded equals read." });

const levelRule = z
  .object(reportSettings.shape)
  .meta({ id: "LevelRule", description: "The settings by which a model run cuts growth levels." });

const LevelRule = createOutputType(levelRule);
const ModelSummary = createOutputType(modelSummary);
const RowCounts = createOutputType(rowCounts);
const Period = createOutputType(period);
const Distribution = createOutputType(distribution);
const YearToYear = createOutputType(yearToYear);

/** A coefficient can be the figure of a category with a handful of students in it, and a fifth of one unit. */
function suppressSmallGroups({ diagnostics, ...summary }: Summary): Summary {
  const bins = diagnostics.residualsByPriorScore;
  const residualsByPriorScore = bins.every(({ students }) => students >= MIN_GROUP_SIZE) ? bins : [];
  return {
    ...summary,
    coefficients: [],
    fairness: null,
    diagnostics: { ...diagnostics, residualsByPriorScore },
  };
}

export async function loadSummary(
  context: Context,
  run: Pick<RunRow, "id" | "kind">,
): Promise<Summary | null> {
  const stored = run.kind === "model" ? await loadResult(context, run.id) : null;
  return stored && (stored.result as Summary);
}

async function loadOverview(context: Context, { id }: RunRow): Promise<Overview | null | undefined> {
  return (await loadOutcome(context, id))?.overview;
}

/** What a finished model found. For a study, and until then, these are null or empty. */
@Resolver(() => Run)
export class ModelRunFields {
  @FieldResolver(() => ModelSummary, {
    nullable: true,
    description:
      "What a model found, apart from each estimate. Principals and teachers get no coefficients or fairness check.",
  })
  async summary(@Root() run: RunRow, @Ctx() context: Context): Promise<Summary | null> {
    const summary = await loadSummary(context, run);
    return summary && context.scope.rowPolicy.suppressesSmallGroups ? suppressSmallGroups(summary) : summary;
  }

  @FieldResolver(() => LevelRule, { nullable: true, description: "How a model's growth levels were cut." })
  levelRule(@Root() run: RunRow): z.output<typeof levelRule> | null {
    return run.kind === "model" ? levelRule.parse(readRunSettings(run)) : null;
  }

  @FieldResolver(() => RowCounts, { nullable: true, description: "What became of a model's score rows." })
  async rows(@Root() { id }: RunRow, @Ctx() context: Context): Promise<unknown> {
    return JSON.parse((await loadOutcome(context, id))?.rows ?? "null");
  }

  @FieldResolver(() => [Period], { description: "The spans and years for which it has estimates." })
  async periods(@Root() run: RunRow, @Ctx() context: Context): Promise<Overview["periods"]> {
    return (await loadOverview(context, run))?.periods ?? [];
  }

  @Policy("school:read")
  @FieldResolver(() => [Distribution], {
    nullable: true,
    description: "Anonymous histograms of all its estimates, for each period that has at least 10.",
  })
  async distributions(@Root() run: RunRow, @Ctx() context: Context): Promise<Overview["distributions"]> {
    return (await loadOverview(context, run))?.distributions ?? [];
  }

  @FieldResolver(() => YearToYear, {
    nullable: true,
    description: "How much its annual estimates move. Null with fewer than 10 pairs, and for forecasts.",
  })
  async yearToYear(
    @Root() run: RunRow,
    @Ctx() context: Context,
  ): Promise<Overview["yearToYear"] | undefined> {
    return (await loadOverview(context, run))?.yearToYear;
  }

  @FieldResolver(() => String, {
    description: "Where to get the estimates that you may see as CSV, or a study's result as JSON.",
  })
  downloadPath(@Root() { id, kind }: RunRow): string {
    return `/downloads/runs/${id}/${kind === "model" ? "estimates.csv" : "result.json"}`;
  }
}
