import type { Trace } from "../../results/trace.ts";
import { sumBy } from "../../statistics/index.ts";
import { computeVarianceShares } from "../common/mixed.ts";
import { createStep, createYearStep, type Derivation, type FittedEffect } from "../common/model-fit.ts";
import type { ScoreGroup } from "../common/score-block.ts";
import { computePooledWeights, buildPoolingSteps } from "../common/pooling.ts";
import type { RawEffect } from "../common/shrinkage.ts";
import type { VarianceComponent } from "../../results/summary.ts";
import type { ComparisonCell } from "./details.ts";
import {
  estimateRatingVariances,
  computeRating,
  computeYearResults,
  selectWindow,
  type RatingVariances,
  type YearResult,
} from "./multi-year.ts";

export interface ToDateFit {
  readonly effects: readonly FittedEffect[];
  readonly variances: VarianceComponent[];
  readonly notes: readonly string[];
}

/** A rating for each year in which a unit has an annual effect, from that year and the earlier ones in its window. */
export function fitToDate(
  raws: readonly RawEffect[],
  trace: Trace,
  windowYears: number | null = null,
): ToDateFit {
  const units = Array.from(Map.groupBy(raws, ({ unit }) => unit).values(), computeYearResults);
  const variances = estimateRatingVariances(units);
  if (!variances || variances.lasting <= 0) {
    const cause = variances
      ? "results in different years show nothing that lasts"
      : "no unit has results in two years";
    return { effects: [], variances: [], notes: [`There is no multi-year rating, because ${cause}.`] };
  }
  const effects: FittedEffect[] = [];
  for (const years of units)
    for (let count = 1; count <= years.length; count++)
      effects.push(new ToDateEffect(selectWindow(years.slice(0, count), windowYears), variances));
  trace.record({
    name: "multi-year",
    description: "Added a rating for each year that averages it with earlier years, weighted by precision.",
    rowsIn: raws.length,
    rowsOut: raws.length + effects.length,
    details: {
      "lasting variance": variances.lasting,
      "passing variance": variances.passing,
      ...(windowYears !== null && { "window in years": windowYears }),
    },
  });
  return { effects, variances: computeVarianceShares(new Map(Object.entries(variances))), notes: [] };
}

export function buildNoSignalNotes(cells: readonly ComparisonCell[]): string[] {
  const cellLabels = cells
    .filter(({ signal }) => signal <= 0)
    .map(({ year, grade }) => (grade === null ? `${year}` : `grade ${grade} in ${year}`));
  if (cellLabels.length === 0) return [];
  return [
    `Estimates are withheld where the data shows no differences beyond chance: ${cellLabels.join(", ")}.`,
  ];
}

/** The multi-year rating of the last of `years`, which are all that it counts. */
export class ToDateEffect implements FittedEffect {
  readonly unit: number;
  readonly span = "to-date";
  readonly year: number;
  readonly grade = null;
  readonly students: number;
  readonly raw = null;
  readonly rawSe = null;
  readonly estimate: number;
  readonly se: number;
  readonly reliability: number;
  readonly withheld = null;
  readonly connectedSet = null;
  private readonly years: readonly YearResult<RawEffect>[];
  private readonly variances: RatingVariances;

  constructor(years: readonly YearResult<RawEffect>[], variances: RatingVariances) {
    const { estimate, se, reliability } = computeRating(years, variances);
    this.unit = years[0].rows[0].unit;
    this.year = years[years.length - 1].year;
    this.students = sumBy(years, ({ students }) => students);
    this.estimate = estimate;
    this.se = se;
    this.reliability = reliability;
    this.years = years;
    this.variances = variances;
  }

  get groups(): ScoreGroup[] {
    const groups: ScoreGroup[] = [];
    for (const { rows } of this.years)
      for (const row of rows) for (const group of row.groups) groups.push(group);
    return groups;
  }

  derive(): Derivation {
    return deriveRating(this.years, this.variances);
  }
}

function deriveRating(years: readonly YearResult<RawEffect>[], variances: RatingVariances): Derivation {
  const pooled = computeRating(years, variances);
  const yearWeights = computePooledWeights(pooled);
  return {
    weights: years.flatMap(({ rows, students }, i) =>
      rows.flatMap((row) => row.mix.map((share) => (yearWeights[i] * share * row.students) / students)),
    ),
    steps: [
      createStep(
        "Variance of true effects",
        "Of the part that lasts, over all units and years.",
        variances.lasting,
      ),
      createStep("Passing variance", "Of the part that belongs to one year.", variances.passing),
      ...years.flatMap(({ year, result, variance }) => [
        createYearStep(
          "Result in",
          year,
          "The year's unshrunk effect, with grades averaged by students.",
          result,
        ),
        createYearStep(
          "Error variance in",
          year,
          "Passing variance plus sampling variance.",
          variances.passing + variance,
        ),
      ]),
      ...buildPoolingSteps(pooled, "years"),
    ],
  };
}
