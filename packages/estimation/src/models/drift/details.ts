import * as z from "zod";

const autocovariance = z
  .object({
    lag: z.int().describe("Years apart."),
    covariance: z.number().describe("The covariance that forecasts use."),
    pairs: z.int().describe("Pairs of one teacher's years that lie this far apart."),
    estimated: z.boolean().describe("False where the lag borrows another lag's value."),
  })
  .meta({ id: "Autocovariance", description: "Covariance of a teacher's effects in different years." });

export const driftDetails = z.object({
  autocovariances: z.array(autocovariance).describe("For the drift model."),
});

export type DriftDetails = z.output<typeof driftDetails>;
export type Autocovariance = z.output<typeof autocovariance>;
