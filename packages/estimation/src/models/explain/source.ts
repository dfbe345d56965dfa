// The parts of a fit that an explanation reads. A `FittedRun` has them, and a `RunSnapshot` restores them.
import type { Panel, UnitKind } from "../../panel/index.ts";
import type { ExclusionTracker, ExpectedScores, GrowthSample, PriorScore } from "../../sample/index.ts";
import type { Coverage, Derivation } from "../common/model-fit.ts";
import type { ScoreBlock, ScoreGroup, ScoreRange } from "../common/score-block.ts";

export interface ExplainedSample extends Pick<
  GrowthSample,
  "panel" | "scale" | "subject" | "subjectCode" | "covariates"
> {
  readonly tracker: Pick<ExclusionTracker, "rowStatuses" | "linkStatuses">;
  readonly priors: readonly Pick<PriorScore, "rows">[];
  readonly expected?: Pick<ExpectedScores, "predictorsByTest">;
}

export interface ExplainedGroup extends Pick<ScoreGroup, "start" | "end" | "year" | "grade" | "students"> {
  readonly block: ScoreRange["block"] &
    Pick<ScoreBlock, "row" | "link" | "percentiles"> & { readonly sample: ExplainedSample };
}

export interface ExplainedEffect {
  readonly groups: readonly ExplainedGroup[];
  derive(): Derivation;
}

export interface ExplainedRun {
  readonly panel: Panel;
  readonly unitKind: UnitKind;
  readonly windowYears: number | null;
  readonly samples: readonly ExplainedSample[];
  readonly coverage: Pick<Coverage, "byGrade" | "getYear">;
}
