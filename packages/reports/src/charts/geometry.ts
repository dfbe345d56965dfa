export interface Interval {
  readonly value: number;
  readonly lower: number | null;
  readonly upper: number | null;
}

export const EXPECTED_GROWTH = { value: 0, label: "Expected" };

/** Half the width of the narrowest axis that is centred on `reference` and holds every interval. */
export function computeHalfRange(intervals: readonly Interval[], reference: number): number {
  const ends = intervals.flatMap(({ value, lower, upper }) => [lower ?? value, upper ?? value]);
  return Math.max(0, ...ends.map((end) => Math.abs(end - reference))) || 1;
}
