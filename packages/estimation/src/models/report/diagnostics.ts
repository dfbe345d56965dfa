import { computeCorrelation, toFiniteOrNull, computeMean, sum, sumBy } from "../../statistics/index.ts";
import type { ModelFit } from "../common/model-fit.ts";
import type { ScoreBlock } from "../common/score-block.ts";
import type { ModelDiagnostics } from "../../results/summary.ts";

/** Bands of half a standard deviation, with everything beyond ±2.5 in the outer two. */
const BANDS = 12;
const BANDS_PER_SD = 2;

export function computeDiagnostics({ effects, blocks, samples }: ModelFit): ModelDiagnostics {
  const rated = effects.filter(({ estimate }) => estimate !== null);
  const firstSpanEffects = rated.filter(({ span }) => span === rated[0].span);
  const meanPriorScores = firstSpanEffects.map(
    ({ groups }) =>
      sumBy(groups, ({ students, prior }) => students * prior) / sumBy(groups, (g) => g.students),
  );
  const totals = new ResidualTotals();
  for (const block of blocks) totals.add(block);
  return {
    scores: sumBy(samples, ({ tracker }) => tracker.kept),
    units: new Set(rated.map(({ unit }) => unit)).size,
    explainedShare: toFiniteOrNull(totals.computeExplainedShare()),
    meanReliability: toFiniteOrNull(computeMean(rated.map(({ reliability }) => reliability ?? 0))),
    intakeCorrelation: toFiniteOrNull(
      computeCorrelation(
        firstSpanEffects.map(({ estimate }) => estimate ?? 0),
        meanPriorScores,
      ),
    ),
    residualsByPriorScore: totals.listBands(),
  };
}

/** Sums over scores, in which a shared student counts by their shares. */
class ResidualTotals {
  private readonly weights = new Float64Array(BANDS);
  private readonly priors = new Float64Array(BANDS);
  private readonly growth = new Float64Array(BANDS);
  private readonly outcomes = new Float64Array(BANDS);
  private readonly outcomeSquares = new Float64Array(BANDS);
  private readonly growthSquares = new Float64Array(BANDS);

  add({ share, outcome, prior, predicted }: ScoreBlock): void {
    const { weights, priors, growth, outcomes, outcomeSquares, growthSquares } = this;
    for (let i = 0; i < outcome.length; i++) {
      const residual = outcome[i] - predicted[i];
      if (Number.isNaN(residual)) continue;
      const band = Math.max(0, Math.min(BANDS - 1, Math.floor(prior[i] * BANDS_PER_SD) + BANDS / 2));
      weights[band] += share[i];
      priors[band] += share[i] * prior[i];
      growth[band] += share[i] * residual;
      outcomes[band] += share[i] * outcome[i];
      outcomeSquares[band] += share[i] * outcome[i] * outcome[i];
      growthSquares[band] += share[i] * residual * residual;
    }
  }

  computeExplainedShare(): number {
    const spread = sum(this.outcomeSquares) - sum(this.outcomes) ** 2 / sum(this.weights);
    return 1 - sum(this.growthSquares) / spread;
  }

  listBands(): ModelDiagnostics["residualsByPriorScore"] {
    return Array.from(this.weights, (weight, band) => ({
      priorScore: this.priors[band] / weight,
      students: Math.round(weight),
      growth: this.growth[band] / weight,
    })).filter(({ students }) => students > 0);
  }
}
