import * as z from "zod";

export const priorScoreSettings = z.object({
  priorScores: z
    .enum(["auto", "previous-year", "all"])
    .meta({ id: "PriorScores", description: "The earlier scores from which a score is predicted." })
    .default("auto")
    .describe(
      "Predict from last year's scores or from all earlier ones. With auto, a test takes all if under half of its students have last year's score in its subject.",
    ),
});

export type PriorScoreSettings = z.output<typeof priorScoreSettings>;
