import type { HashedEstimate, HashedResult } from "../digests/result-digest.ts";

/** The largest difference that counts as rounding error. It is relative for numbers above 1 in magnitude. */
export const TOLERANCE = 1e-9;

/** How far a recomputed result is from a stored one. */
export interface Difference {
  /** The largest absolute difference between two numbers, and where it is; null if no numbers differ. */
  largest: { path: string; stored: number; recomputed: number; size: number } | null;
  /** The count of numbers that differ by more than `TOLERANCE`. */
  beyondTolerance: number;
  /** Values that differ otherwise: texts, and whatever only one side has. */
  otherChanges: number;
}

export const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null;

/** Compares two JSON values, path by path. */
export function computeDifference(storedValue: unknown, recomputedValue: unknown): Difference {
  const difference: Difference = { largest: null, beyondTolerance: 0, otherChanges: 0 };
  const compareValues = (stored: unknown, recomputed: unknown, path: string): void => {
    if (Object.is(stored, recomputed)) return;
    if (typeof stored === "number" && typeof recomputed === "number") {
      const size = Math.abs(recomputed - stored);
      if (!(size / Math.max(1, Math.abs(stored)) <= TOLERANCE)) difference.beyondTolerance++;
      if (size > (difference.largest?.size ?? 0)) difference.largest = { path, stored, recomputed, size };
    } else if (isObject(stored) && isObject(recomputed)) {
      for (const key of new Set([...Object.keys(stored), ...Object.keys(recomputed)])) {
        compareValues(stored[key], recomputed[key], path === "" ? key : `${path}.${key}`);
      }
    } else {
      difference.otherChanges++;
    }
  };
  compareValues(storedValue, recomputedValue, "");
  return difference;
}

const getEstimateKey = ({ unitId, span, year, grade }: HashedEstimate): string =>
  `${span} ${year} ${grade} ${unitId}`;

/** Selects the columns in standard deviations, since a percentile would dominate the largest difference. */
const selectEffectColumns = ({ raw, rawSe, estimate, se, level }: HashedEstimate): object => ({
  raw,
  rawSe,
  estimate,
  se,
  level,
});

/** Estimates are paired by unit, span, year and grade. A path names the stored one by its position. */
export function computeEstimateDifference(stored: HashedResult, recomputed: HashedResult): Difference {
  const unpaired = new Map(
    recomputed.estimates.map((estimate) => [getEstimateKey(estimate), selectEffectColumns(estimate)]),
  );
  const paired = stored.estimates.map((estimate) => {
    const counterpart = unpaired.get(getEstimateKey(estimate));
    unpaired.delete(getEstimateKey(estimate));
    return counterpart;
  });
  return computeDifference(
    { estimates: stored.estimates.map(selectEffectColumns) },
    { estimates: [...paired, ...unpaired.values()] },
  );
}

export function describeDifference({ largest, otherChanges }: Difference): string {
  const numbers = largest
    ? `The largest difference is ${largest.size.toPrecision(3)}, at ${largest.path} (${largest.stored} stored, ${largest.recomputed} recomputed).`
    : "No compared figure differs.";
  return otherChanges > 0
    ? `${numbers} Values that were added, lost or changed in kind: ${otherChanges}.`
    : numbers;
}
