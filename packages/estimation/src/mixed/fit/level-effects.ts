import { computeDotProduct } from "../../linalg/cholesky.ts";
import { toRowMajor, toSquareMatrix } from "../../linalg/small-matrix.ts";
import { gatherCodes } from "../../arrays/gather.ts";
import { computeInterceptShift } from "./fixed-effects.ts";
import type { PreparedDesign, PreparedTerm } from "./prepare.ts";
import type { LevelEffects } from "../common/result.ts";
import { type LikelihoodPoint, appendAbsorbedScaling } from "../solver/likelihood.ts";
import type { PenalizedSystem } from "../solver/system.ts";

/** Entries of Λ below this are treated as 0. */
const ZERO_THRESHOLD = 1e-14;

export interface ConditionalEffects {
  /** By random term; undefined for one that was not requested. */
  readonly random: readonly (LevelEffects | undefined)[];
  readonly absorbedEffects?: Float64Array;
}

/** The design's code for each level that has rows. */
function getDesignLevels({ designCodes, partition }: PreparedTerm): Int32Array {
  return gatherCodes(designCodes, partition.firstRows);
}

function computeLevelEffects(
  prepared: PreparedDesign,
  system: PenalizedSystem,
  point: LikelihoodPoint,
  spherical: Float64Array,
  t: number,
): LevelEffects {
  const { size, columns } = system.terms[t];
  const designLevels = getDesignLevels(prepared.terms[t]);
  const lambda = toSquareMatrix(
    point.factors[t].lambda.map((entry) => (Math.abs(entry) < ZERO_THRESHOLD ? 0 : entry)),
  );
  const scale = toRowMajor(prepared.bases[t].toOriginal.mmul(lambda));
  const modes = new Float64Array(prepared.design.random[t].grouping.levels * size);
  const sds = new Float64Array(modes.length);
  for (let a = 0; a < size; a++) {
    // A level with no rows keeps its prior.
    const priorSd = Math.sqrt(
      point.residualVariance * computeDotProduct(scale, a * size, scale, a * size, size),
    );
    for (let at = a; at < sds.length; at += size) sds[at] = priorSd;
    for (let level = 0; level < columns.length; level++) {
      const first = columns[level];
      let variance = 0;
      for (let b = 0; b < size; b++) {
        for (let c = 0; c < size; c++)
          variance +=
            scale[a * size + b] * scale[a * size + c] * system.getInverseEntry(first + b, first + c);
      }
      modes[designLevels[level] * size + a] = computeDotProduct(scale, a * size, spherical, first, size);
      sds[designLevels[level] * size + a] = Math.sqrt(point.residualVariance * variance);
    }
  }
  return { modes, sds };
}

/** The levels of the `requested` terms must not be merged in `system`. */
export function computeConditionalEffects(
  prepared: PreparedDesign,
  system: PenalizedSystem,
  point: LikelihoodPoint,
  requested: readonly boolean[],
): ConditionalEffects {
  const { design, layout, terms } = prepared;
  if (!design.absorbed && !requested.includes(true)) return { random: [] };
  const scalings = appendAbsorbedScaling(system, point.factors);
  system.factor(scalings);
  const modes = system.solveContrast(scalings, point.contrast);

  // Standard deviations are conditional on every fixed effect, so the absorbed ones leave the matrix.
  if (design.absorbed)
    system.factor(appendAbsorbedScaling(system, point.factors, { lambda: Float64Array.of(0), prior: 1 }));
  system.invert();
  const random = requested.map((isRequested, t) =>
    isRequested ? computeLevelEffects(prepared, system, point, modes, t) : undefined,
  );
  if (!design.absorbed) return { random };

  const absorbedEffects = new Float64Array(design.absorbed.levels);
  const { columns } = system.terms[requested.length];
  const shift = computeInterceptShift(layout, point);
  getDesignLevels(terms[requested.length]).forEach(
    (code, level) => (absorbedEffects[code] = modes[columns[level]] + shift),
  );
  return { random, absorbedEffects };
}
