import * as z from "zod";
import {
  bounds,
  createCountField,
  labels,
  studiedSubject,
  meaning,
  missingParts,
  statistic,
  studyUnitKind,
} from "../common/fields.ts";
import { sourceSettings } from "../common/source.ts";
import { splitSettings, varianceSplit } from "../persistence/split.ts";

export const stabilitySettings = z.strictObject({
  ...sourceSettings.shape,
  windows: z
    .array(z.int().min(1).max(10))
    .min(1)
    .max(10)
    .default([1, 2, 3])
    .describe("Lengths of average, in years."),
  transitionLags: z
    .array(z.int().min(1).max(30))
    .max(10)
    .default([1, 2, 3])
    .describe("Years between the quintiles of each transition table."),
  experienceBands: z
    .array(z.int().min(0).max(60))
    .min(1)
    .max(30)
    .default([0, 2, 4, 6, 8, 11, 15, 20, 25])
    .describe("The years of experience at which each band starts."),
  ...splitSettings,
});

export type StabilitySettings = z.output<typeof stabilitySettings>;

const laterSubject = z.string().describe("The subject of the later result.");
const lag = z.int().describe("Years from the last earlier result to the later one.");

const lagCorrelation = z
  .strictObject({
    subject: laterSubject,
    window: z.int().describe("Successive years averaged into the earlier result."),
    lag,
    r: z.number().describe("Pearson's correlation."),
    ...bounds,
    pairs: createCountField("Pairs of an earlier and a later result."),
    fitted: z.number().nullable().describe("The correlation that the minimum-distance components imply."),
  })
  .meta({ id: "LagCorrelation", description: "How well earlier results agree with a later year's." });

export type LagCorrelation = z.output<typeof lagCorrelation>;

const transitionTable = z
  .strictObject({
    subject: laterSubject,
    lag,
    unchanged: statistic.describe("The share of units in the same quintile. Chance alone gives 0.2."),
    cells: z
      .array(
        z
          .strictObject({
            from: z.int().describe("The earlier quintile; 1 is the lowest."),
            to: z.int().describe("The later quintile."),
            units: createCountField("Units that made this move."),
            share: statistic.describe("Their share of the earlier quintile."),
          })
          .meta({ id: "QuintileMove", description: "One cell of a transition table." }),
      )
      .describe("By earlier, then later quintile."),
  })
  .meta({ id: "QuintileTransitions", description: "How units move between quintiles." });

export type TransitionTable = z.output<typeof transitionTable>;

const experienceBand = z
  .strictObject({
    kind: z.enum(["overall", "district", "school"]).meta({
      id: "ExperienceKind",
      description: "Years of teaching in all, in the district, or in the school.",
    }),
    from: z.int().describe("The band's fewest years."),
    to: z.int().nullable().describe("Its most; none for the last band."),
    mean: statistic.describe("The mean effect."),
    sd: statistic.describe("The standard deviation of effects, less sampling error where that is known."),
  })
  .meta({ id: "ExperienceBand", description: "Teachers' effects at one stage of their careers." });

export type ExperienceBand = z.output<typeof experienceBand>;

const schoolShares = z
  .strictObject({
    between: statistic.describe("The share that colleagues in a school and year have in common."),
    within: statistic.describe("The rest."),
  })
  .meta({
    id: "SchoolVarianceShares",
    description: "Where the variance of teachers' effects lies, less sampling error.",
  });

export type SchoolShares = z.output<typeof schoolShares>;

export const stabilityResult = z.strictObject({
  meaning,
  unitKind: studyUnitKind,
  subject: studiedSubject,
  labels,
  units: createCountField("Units with a result."),
  unitYears: createCountField("Their annual results."),
  correlations: z.array(lagCorrelation).describe("Within the subject, by window and lag."),
  betweenSubjects: z.array(lagCorrelation).describe("With each other subject, from lag 0."),
  transitions: z.array(transitionTable).describe("Across years, and across subjects in the same year."),
  experience: z
    .array(experienceBand)
    .describe("For teachers, by each kind of experience that the data holds."),
  schoolShares: schoolShares.nullable().describe("For teachers."),
  components: varianceSplit.nullable().describe("By minimum distance over all lags."),
  conservative: varianceSplit.nullable().describe("Taking the lowest correlation for the one that persists."),
  liberal: varianceSplit
    .nullable()
    .describe("Taking the first correlation that has stopped falling significantly."),
  missing: missingParts,
});

export type StabilityResult = z.output<typeof stabilityResult>;
