import * as z from "zod";

export const reportSettings = z.strictObject({
  levelBasis: z
    .enum(["estimate", "raw"])
    .meta({ id: "LevelBasis", description: "The value that growth levels are cut on." })
    .default("estimate")
    .describe("Cut levels on the estimate that is shown, or on the unshrunk effect where there is one."),
  levelCut: z
    .number()
    .positive()
    .default(1)
    .describe("Standard errors from average at which growth counts as above or below expected."),
  outerLevelCut: z
    .number()
    .positive()
    .default(2)
    .describe("Standard errors from average at which it counts as well above or well below."),
});

export type ReportSettings = z.output<typeof reportSettings>;
