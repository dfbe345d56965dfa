/** Where most of a test's scores lie. Unlike the mean and standard deviation, stray scores do not move it. */
export interface RobustScale {
  readonly median: number;
  /** Estimates the standard deviation of normal scores. */
  readonly spread: number;
  readonly sampleSize: number;
}

const MAD_TO_SD = 1.4826;
const MIN_SAMPLE_SIZE = 8;
/** A test is split in two by a gap of this many spreads of the wider part, if each part has enough distinct scores. */
const MIN_SPLIT = { spreads: 4, distinctScores: 8 };

function measureScale(sorted: Float64Array): RobustScale {
  const median = sorted[sorted.length >> 1];
  // Ties at the median are left out, or a coarse scale would have no spread.
  const deviations = sorted
    .map((score) => Math.abs(score - median))
    .filter((deviation) => deviation > 0)
    .sort();
  return { median, spread: MAD_TO_SD * deviations[deviations.length >> 1], sampleSize: sorted.length };
}

/**
 * The median and scaled median absolute deviation of `sample`. These break down as strays near half of it, so a
 * sample that is split in two gives the scale of its larger part. Undefined for too few or constant scores.
 */
export function computeRobustScale(sample: readonly number[]): RobustScale | undefined {
  if (sample.length < MIN_SAMPLE_SIZE) return undefined;
  const sorted = Float64Array.from(sample).sort();
  const getGap = (index: number): number => sorted[index] - sorted[index - 1];
  let split = sorted.length >> 1;
  for (let index = sorted.length >> 2; index < 0.75 * sorted.length; index++)
    if (getGap(index) > getGap(split)) split = index;
  const parts = [sorted.subarray(0, split), sorted.subarray(split)];
  const [lower, upper] = parts.map(measureScale);
  const isSplit =
    getGap(split) > MIN_SPLIT.spreads * Math.max(lower.spread, upper.spread) &&
    parts.every((part) => new Set(part).size >= MIN_SPLIT.distinctScores);
  const scale = !isSplit ? measureScale(sorted) : lower.sampleSize > upper.sampleSize ? lower : upper;
  return scale.spread > 0 ? scale : undefined;
}
