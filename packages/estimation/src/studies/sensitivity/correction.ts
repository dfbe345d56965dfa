import type { SourceRun, StudyInput, Trace } from "../../registry/index.ts";
import { throwInsufficientData } from "../common/skipped-analyses.ts";
import { rerun } from "../common/source.ts";
import { chooseRatings, comparePair, type Ratings } from "./agreement.ts";
import type { ComparedRun, CorrectionComparison } from "./schema.ts";

/** Correlates the `ratings` of `run` with its students' prior scores and poverty. */
export type CorrelateRatings = (run: SourceRun, ratings: Ratings) => Pick<ComparedRun, "intake" | "poverty">;

/** Takes the first of `input.runs` that has `correctTestError`, and compares it with that setting on and off. */
export function compareCorrection(
  input: StudyInput,
  year: number | null,
  correlate: CorrelateRatings,
  trace: Trace,
): CorrectionComparison {
  const index = input.runs.findIndex(({ settings }) => "correctTestError" in settings);
  if (index < 0) throwInsufficientData("None of the runs has a model with the setting correctTestError.");
  // Without estimateTestError, data that states no error would give the same fit twice.
  const variants = [true, false].map((correctTestError) =>
    rerun(input, input.runs[index], { correctTestError, estimateTestError: true }, trace),
  );
  const ratings = variants.map(({ result }) => chooseRatings(result, year));
  const [corrected, uncorrected] = variants.map((run, i) => ({
    ...correlate(run, ratings[i]),
    fairness: run.result.summary.fairness,
  }));
  const { rankCorrelation, levelChanged } = comparePair(ratings, 0, 1);
  return { run: index + 1, corrected, uncorrected, rankCorrelation, levelChanged };
}
