import { MIN_GROUP_SIZE } from "@chalkline/reports/suppression";
import { buildRatingHistory, type Span } from "@chalkline/estimation/internal";
import * as z from "zod";
import type { Context } from "../../core/access/context.ts";
import type { Estimate } from "../../platform/database/prisma.ts";
import { createOutputType } from "../../platform/graphql/zod-types.ts";
import { loadSummary } from "../runs/index.ts";
import { loadOutOfScopeEstimates, loadUnitEstimates } from "./by-unit.ts";

const yearWeight = z
  .object({
    year: z.int().describe("The year."),
    weight: z.number().describe("Its weight. What the weights leave of 1 goes to the average, which is 0."),
  })
  .meta({ id: "RatingWeight", description: "How much one year counts in a multi-year rating." });

const ratingYear = z
  .object({
    year: z.int().describe("The rating's last year."),
    estimate: z.number().describe("The rating."),
    se: z.number().describe("Its standard error."),
    weight: z.number().describe("This year's weight in it."),
    weights: z.array(yearWeight).readonly().describe("Every year's weight in it."),
    students: z.int().nullable().describe("This year's students."),
    result: z.number().nullable().describe("This year's own result, before shrinkage."),
    resultSe: z.number().nullable().describe("The standard error of `result`."),
    previous: z.number().nullable().describe("The rating before this year."),
    change: z
      .number()
      .nullable()
      .describe(
        "The rating less `previous`. With no expired year, `weight` times the gap between `result` and `previous`.",
      ),
    expiredYears: z.array(z.int()).readonly().describe("The years that left the rating's window."),
    expiryChange: z.number().nullable().describe("The part of `change` that comes from removing them."),
    surprise: z.number().nullable().describe("That gap over what chance produces. Beyond ±2 is unusual."),
    reason: z.string().describe("Why the rating changed, in plain words."),
  })
  .meta({
    id: "RatingYear",
    description: "A multi-year rating and what one more year did to it.",
  });

export const RatingYear = createOutputType(ratingYear);
export type RatingYear = z.output<typeof ratingYear>;

const WITHOUT_CHANGE = {
  previous: null,
  change: null,
  expiryChange: null,
  surprise: null,
  reason: `The rating also rests on a year with fewer than ${MIN_GROUP_SIZE} students at another school, so this change is not broken down.`,
};
const WITHOUT_RESULT = { ...WITHOUT_CHANGE, students: null, result: null, resultSe: null };

/** Computed from all of the unit's years, since a subset would give wrong weights, then redacted to the scope. */
export async function loadRatingHistory(context: Context, estimate: Estimate): Promise<RatingYear[]> {
  const [summary, visible, hidden] = await Promise.all([
    loadSummary(context, { id: estimate.runId, kind: "model" }),
    loadUnitEstimates(context, estimate.unitKey, { runId: estimate.runId, asComputed: true }),
    loadOutOfScopeEstimates(context, estimate),
  ]);
  const rows = [...visible, ...hidden].sort((a, b) => a.position - b.position);
  const history = buildRatingHistory(
    rows as (Estimate & { span: Span })[],
    summary?.variances ?? [],
    summary?.windowYears,
  );
  const isShown = (year: number): boolean =>
    visible.some((row) => row.span === "to-date" && row.year === year);
  const hiddenYears = Map.groupBy(
    hidden.filter(({ span }) => span === "year"),
    ({ year }) => year,
  );
  const hasSmallGroup = hiddenYears
    .values()
    .some((parts) => parts.reduce((total, { students }) => total + students, 0) < MIN_GROUP_SIZE);
  // A teacher's results follow them, as far as the last rating in scope. Those of a few students do not.
  if (!hasSmallGroup) return history.slice(0, history.findLastIndex(({ year }) => isShown(year)) + 1);
  return history.flatMap((rating, i) => {
    if (!isShown(rating.year)) return [];
    if (hidden.some(({ year }) => year === rating.year)) return { ...rating, ...WITHOUT_RESULT };
    return i === 0 || isShown(history[i - 1].year) ? rating : { ...rating, ...WITHOUT_CHANGE };
  });
}
