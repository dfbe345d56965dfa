import * as z from "zod";
import {
  createCountField,
  labels,
  meaning,
  missingParts,
  statistic,
  studyUnitKind,
  unitId,
} from "../common/fields.ts";
import { sourceSettings } from "../common/source.ts";

export const coherenceSettings = z.strictObject({
  ...sourceSettings.shape,
  subject: sourceSettings.shape.subject.describe(
    "The subject to check. If none: every subject of a ratings file, or the given run's, or math.",
  ),
  falseAlarmRate: z
    .number()
    .gt(0)
    .max(0.5)
    .default(0.01)
    .describe("The most that a statistical check may risk of any finding on sound ratings."),
  leverageTolerance: z
    .number()
    .min(1)
    .max(100)
    .default(1.5)
    .describe("How many times more, or less, than its sample size warrants a year may count."),
  windowYears: z
    .int()
    .min(1)
    .max(100)
    .nullable()
    .default(null)
    .describe(
      "The school years that a ratings file's multi-year ratings cover; null for all. A run has its own.",
    ),
  listedUnits: z.int().min(0).max(1_000_000).default(1000).describe("The most units that one check lists."),
});

export type CoherenceSettings = z.output<typeof coherenceSettings>;

const subject = z.string().describe("The subject.");
const grade = z.int().nullable().describe("The grade, where the ratings are by grade.");

const offendingUnit = z
  .strictObject({
    unitId,
    subject,
    year: z.int().nullable().describe("The year of the rating."),
    grade,
    annual: z.number().nullable().describe("That year's own result."),
    before: z.number().nullable().describe("The previous multi-year rating, or its standard error."),
    after: z.number().nullable().describe("The new multi-year rating, or its standard error."),
    percentile: z.number().nullable().describe("The percentile, in the checks of percentiles."),
  })
  .meta({ id: "CoherenceUnit", description: "A rating that a finding concerns." });

export type OffendingUnit = z.output<typeof offendingUnit>;

const percentileGroup = z
  .strictObject({
    subject,
    year: z.int().nullable().describe("The year, unless the ratings span all years."),
    grade,
    multiYear: z.boolean().describe("Whether these are percentiles of multi-year ratings."),
    units: createCountField("Units with a percentile."),
    histogram: z.array(z.int()).describe("Units in each of 20 equal bins from 0 to 100."),
    distance: z.number().describe("The largest excess of units in any range, as a share, beyond rounding."),
    p: z.number().describe("The chance of so large a distance among uniform percentiles (Kuiper's test)."),
    uniform: z.boolean().describe("Whether rounding and chance explain the distance."),
    usesBothEnds: z.boolean().describe("Whether both 0 and 100 appear."),
  })
  .meta({ id: "PercentileGroup", description: "The percentiles of one subject, grade and year." });

export type PercentileGroup = z.output<typeof percentileGroup>;

const yearWeight = z
  .strictObject({
    subject,
    year: z.int().describe("The year whose result is weighed."),
    ratingYear: z.int().describe("The year of the multi-year rating."),
    years: z.array(z.int()).describe("The years in which these units have results."),
    weight: statistic.describe("The year's share of the multi-year rating, by regression."),
    expectedLeast: z.number().describe("The smallest share that its sample size could warrant."),
    expectedMost: z.number().describe("The largest."),
    outOfLine: z.boolean().describe("Whether this is the year that a finding names."),
  })
  .meta({ id: "YearWeight", description: "One year's weight, among units with results in the same years." });

export type YearWeight = z.output<typeof yearWeight>;

const check = z
  .strictObject({
    check: z
      .enum([
        "percentile-uniformity",
        "percentile-endpoints",
        "update-direction",
        "interval-narrowing",
        "year-leverage",
      ])
      .meta({ id: "CoherenceCheckName", description: "One of the five checks." }),
    ran: z.boolean().describe("False where the ratings lack what the check needs. That is not a pass."),
    findings: createCountField("Groups, updates or years that fail."),
    examined: createCountField("Groups, updates or years that were checked."),
    meaning,
    units: z.array(offendingUnit).describe("The ratings concerned, up to the setting listedUnits."),
  })
  .meta({ id: "CoherenceCheck", description: "The outcome of one check." });

export type CoherenceCheck = z.output<typeof check>;

/** A check's result without its name and description. */
export type Findings = Pick<CoherenceCheck, "findings" | "examined" | "units">;

const update = z
  .strictObject({
    pull: z.number().describe("The new year's result less the previous multi-year rating."),
    change: z.number().describe("The change in the multi-year rating."),
    seBefore: z.number().nullable().describe("The previous multi-year standard error."),
    seAfter: z.number().nullable().describe("The new one."),
  })
  .meta({ id: "RatingUpdate", description: "How one multi-year rating took in a new year." });

export const coherenceResult = z.strictObject({
  meaning,
  unitKind: studyUnitKind,
  subjects: z.array(z.string()).describe("The subjects that were checked."),
  labels,
  checks: z.array(check).describe("All five checks, whether or not they could run."),
  percentileGroups: z.array(percentileGroup).describe("Every group's percentiles."),
  updates: z.array(update).describe("Up to 1,000 evenly chosen updates, for scatter plots."),
  yearWeights: z
    .array(yearWeight)
    .describe("Each year's weight, in every set of years that enough units share."),
  missing: missingParts,
});

export type CoherenceResult = z.output<typeof coherenceResult>;
