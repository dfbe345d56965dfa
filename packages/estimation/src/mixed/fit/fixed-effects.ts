import { ChalklineError } from "../../errors/index.ts";
import { Cholesky, computeDotProduct } from "../../linalg/cholesky.ts";
import { createNotIdentifiedError } from "../common/identification.ts";
import type { PreparedDesign } from "./prepare.ts";
import type { FixedLayout } from "../products/fixed-layout.ts";
import type { FixedEffect } from "../common/result.ts";
import { type LikelihoodPoint, appendAbsorbedScaling } from "../solver/likelihood.ts";
import type { PenalizedSystem } from "../solver/system.ts";

/** A column whose spread is under about 1e-12 of its size differs from a constant only by rounding. */
const OFFSET_SHARE = 1e-13;

/** The columns of X that earlier ones, and the absorbed factor, do not explain. */
export function selectEstimableColumns(
  { design, layout, corner }: PreparedDesign,
  system: PenalizedSystem,
): number[] {
  const { width } = system;
  const rows = design.response.length;
  let within = corner;
  if (design.absorbed) {
    const withoutRandom = system.terms
      .slice(0, -1)
      .map(({ size }) => ({ lambda: new Float64Array(size * size), prior: 1 as const }));
    const scalings = appendAbsorbedScaling(system, withoutRandom);
    system.factor(scalings);
    within = system.eliminateBorder(scalings);
  }
  const sumsOfSquares = layout.shifts.map(
    (shift, j) => corner[j * (width + 1)] + OFFSET_SHARE * rows * shift ** 2,
  );
  const { kept } = new Cholesky(within, width, sumsOfSquares);
  if (kept.at(-1) === width - 1) return layout.inputOrder.filter((column) => kept.includes(column));
  if (design.response.every((value) => value === design.response[0])) {
    throw new ChalklineError(
      "INSUFFICIENT_DATA",
      "The response has no spread: every row has the same value.",
    );
  }
  throw createNotIdentifiedError(
    "The fixed terms fit the response exactly, so no variation is left to divide.",
  );
}

/** What the shifts of the columns took from the intercept. */
export function computeInterceptShift({ shifts }: FixedLayout, { contrast }: LikelihoodPoint): number {
  return computeDotProduct(shifts, 0, contrast, 0, shifts.length);
}

/** The coefficients of the columns as they were given, before their shifts. */
export function computeFixedEffects(
  layout: FixedLayout,
  kept: readonly number[],
  point: LikelihoodPoint,
): { fixed: FixedEffect[]; fixedCovariance: Float64Array } {
  const size = kept.length;
  const isIntercept = kept.map((column) => Number(column < layout.interceptColumns));
  const shifts = Float64Array.from(kept, (column) => layout.shifts[column]);
  const shifted = point.fixedCholesky.computeInverse().map((entry) => entry * point.residualVariance);
  const withShift = shifts.map((_, i) => computeDotProduct(shifted, i * size, shifts, 0, size));
  const ofShift = computeDotProduct(withShift, 0, shifts, 0, size);
  const fixedCovariance = shifted.map((entry, at) => {
    const [i, j] = [Math.floor(at / size), at % size];
    const [one, other] = [isIntercept[i], isIntercept[j]];
    return entry - one * withShift[j] - other * withShift[i] + one * other * ofShift;
  });
  const fixed = kept.map((column, i) => ({
    term: layout.names[column],
    estimate: isIntercept[i] * computeInterceptShift(layout, point) - point.contrast[column],
    se: Math.sqrt(fixedCovariance[i * (size + 1)]),
  }));
  return { fixed, fixedCovariance };
}
