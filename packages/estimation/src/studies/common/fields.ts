import * as z from "zod";
import { UNIT_KINDS } from "../../panel/index.ts";

export const unitId = z.string().describe("The unit's id.");

export const studyUnitKind = z.enum([...UNIT_KINDS, "rated"]).meta({
  id: "StudyUnitKind",
  description: "Teachers, schools, districts, or the units of an imported ratings file.",
});

export type StudyUnitKind = z.output<typeof studyUnitKind>;

export const meaning = z.string().describe("What the result means, in one or two plain sentences.");

export const missingParts = z
  .array(
    z
      .strictObject({
        part: z.string().describe("The field of the result that is empty or incomplete."),
        reason: z.string().describe("What the data lacks."),
      })
      .meta({ id: "MissingPart", description: "A part of a study that the data cannot support." }),
  )
  .describe("The parts that could not run. All the others did.");

export type MissingPart = z.output<typeof missingParts>[number];

export const bounds = {
  lower: z.number().describe("The lower end of the 95% interval."),
  upper: z.number().describe("The upper end of the 95% interval."),
};

export const createCountField = (description: string): z.ZodInt => z.int().describe(description);

export const statistic = z
  .strictObject({
    value: z.number().describe("The estimate."),
    ...bounds,
    count: createCountField("The observations behind it."),
  })
  .meta({ id: "Statistic", description: "An estimate with its 95% interval." });

export type Statistic = z.output<typeof statistic>;

export const slope = z
  .strictObject({
    slope: z.number().describe("The regression coefficient."),
    se: z.number().describe("Its clustered standard error."),
    ...bounds,
    observations: createCountField("Observations in the regression."),
    clusters: createCountField("Clusters of observations whose errors may be correlated."),
    bins: z
      .array(
        z
          .strictObject({
            x: z.number().describe("The bin's mean of the predictor."),
            y: z.number().describe("The bin's mean of the outcome."),
            count: createCountField("Points averaged in the bin."),
          })
          .meta({ id: "ScatterBin", description: "One point of a binned scatter plot." }),
      )
      .describe("The scatter plot, in up to 20 bins of equal size. Both axes are centred on 0."),
  })
  .meta({ id: "Slope", description: "A regression slope with clustered errors, and its scatter plot." });

export type Slope = z.output<typeof slope>;

export const fTest = z
  .strictObject({
    f: z.number().describe("The F statistic."),
    numeratorDf: createCountField("Restrictions tested."),
    denominatorDf: createCountField("Degrees of freedom of the error."),
    p: z.number().describe("The chance of so large a statistic if every tested effect is 0."),
  })
  .meta({ id: "FTest", description: "A joint test that several effects are all 0." });

export type FTest = z.output<typeof fTest>;

export const plainInterval = z.strictObject(bounds).meta({ id: "Interval", description: "A 95% interval." });

export const studiedSubject = z.string().describe("The subject that was studied.");

export const labels = z
  .array(z.string())
  .describe("What must be shown with every figure from the underlying run, such as 'two-year growth'.");
