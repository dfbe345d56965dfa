import {
  computeCorrelation,
  type Estimate,
  GROWTH_LEVELS,
  computeMean,
  findModel,
  type ModelRun,
  SPANS,
  computeVariance,
} from "@chalkline/estimation/internal";
import * as z from "zod";

/** With fewer units than this, a figure over them would not be anonymous. */
const MIN_UNITS = 10;
const BINS_PER_DEVIATION = 3;

const span = z.enum(SPANS).meta({ id: "Span" });
const level = z.enum(GROWTH_LEVELS).meta({ id: "GrowthLevel" });

export const period = z
  .object({
    span: span.describe("The years that the estimates cover."),
    year: z.int().nullable().describe("The year, or null for `ALL`."),
  })
  .meta({ id: "Period", description: "A span and year for which a run has estimates." });

const histogramBin = z
  .object({
    from: z.number().describe("The bin's lower edge, which belongs to it."),
    to: z.number().describe("Its upper edge."),
    count: z.int().describe("Estimates in it."),
  })
  .meta({ id: "DistributionBin", description: "One bar of a histogram." });

export const distribution = z
  .object({
    ...period.shape,
    count: z.int().describe("Estimates."),
    mean: z.number().describe("Their mean."),
    sd: z.number().describe("Their standard deviation."),
    bins: z.array(histogramBin).describe("Bins of equal width, lowest first."),
  })
  .meta({
    id: "Distribution",
    description: "All of a period's estimates, with nothing that identifies a unit.",
  });

const levelTransition = z
  .object({
    from: level.describe("The level in one year."),
    to: level.describe("The level in the next."),
    count: z.int().describe("How often that happened."),
  })
  .meta({ id: "LevelTransition", description: "One cell of the table of levels in successive years." });

export const yearToYear = z
  .object({
    pairs: z.int().describe("Pairs of one unit's estimates, in one grade, in successive years."),
    correlation: z
      .number()
      .describe("Their correlation, before shrinkage where the model has such a figure."),
    sameLevel: z.number().describe("The share of pairs that kept their growth level."),
    withinOneLevel: z.number().describe("The share that moved by at most one level."),
    transitions: z.array(levelTransition).describe("Every pair of levels."),
  })
  .meta({
    id: "YearToYear",
    description: "How much a run's annual estimates move from one year to the next.",
  });

/** Anonymous aggregates of a run, computed when it finishes and visible to everyone who can read it. */
export interface Overview {
  readonly periods: z.output<typeof period>[];
  readonly distributions: z.output<typeof distribution>[];
  readonly yearToYear: z.output<typeof yearToYear> | null;
}

export function computeOverview({ model, result: { estimates } }: ModelRun): Overview {
  const periods = new Map<string, z.output<typeof period> & { values: number[] }>();
  for (const { span, year, estimate } of estimates) {
    const key = `${span} ${year}`;
    const known = periods.get(key) ?? { span, year, values: [] };
    periods.set(key, known);
    if (estimate !== null) known.values.push(estimate);
  }
  // Forecasts of neighbouring years are made from mostly the same data, so their agreement shows nothing.
  const areForecasts = findModel(model).presentation.isForecast;
  return {
    periods: [...periods.values()].map(({ span, year }) => ({ span, year })),
    distributions: [...periods.values()]
      .filter(({ values }) => values.length >= MIN_UNITS)
      .map(({ values, ...periodKey }) => ({ ...periodKey, ...computeHistogram(values) })),
    yearToYear: areForecasts ? null : computeYearToYear(estimates),
  };
}

function computeHistogram(values: number[]): Omit<z.output<typeof distribution>, "span" | "year"> {
  const sd = Math.sqrt(computeVariance(values));
  const width = Math.max(Number((sd / BINS_PER_DEVIATION).toPrecision(1)), 0.001);
  const binIndexes = values.map((value) => Math.floor(value / width));
  const first = binIndexes.reduce((a, b) => Math.min(a, b));
  const counts = new Array<number>(binIndexes.reduce((a, b) => Math.max(a, b)) - first + 1).fill(0);
  for (const binIndex of binIndexes) counts[binIndex - first]++;
  const computeEdge = (bin: number): number => Number(((first + bin) * width).toPrecision(12));
  const bins = counts.map((count, bin) => ({ from: computeEdge(bin), to: computeEdge(bin + 1), count }));
  return { count: values.length, mean: computeMean(values), sd, bins };
}

function computeYearToYear(estimates: readonly Estimate[]): Overview["yearToYear"] {
  const latest = new Map<string, { year: number; value: number; level: number }>();
  const [before, after]: number[][] = [[], []];
  const counts = GROWTH_LEVELS.map(() => GROWTH_LEVELS.map(() => 0));
  // Estimates are in order of year, so a unit's year before is the latest seen.
  for (const { span, unit, year, grade, raw, estimate, level } of estimates) {
    if (span !== "year" || year === null || estimate === null || level === null) continue;
    const key = `${unit} ${grade}`;
    const [previous, current] = [
      latest.get(key),
      { year, value: raw ?? estimate, level: GROWTH_LEVELS.indexOf(level) },
    ];
    latest.set(key, current);
    if (previous?.year !== year - 1) continue;
    before.push(previous.value);
    after.push(current.value);
    counts[previous.level][current.level]++;
  }
  const pairs = before.length;
  const r = computeCorrelation(before, after);
  if (pairs < MIN_UNITS || !Number.isFinite(r)) return null;
  const cells = counts.flatMap((row, from) => row.map((count, to) => ({ from, to, count })));
  const computeShareWithin = (steps: number): number =>
    cells.reduce((total, { from, to, count }) => total + (Math.abs(from - to) <= steps ? count : 0), 0) /
    pairs;
  return {
    pairs,
    correlation: r,
    sameLevel: computeShareWithin(0),
    withinOneLevel: computeShareWithin(1),
    transitions: cells.map(({ from, to, count }) => ({
      from: GROWTH_LEVELS[from],
      to: GROWTH_LEVELS[to],
      count,
    })),
  };
}
