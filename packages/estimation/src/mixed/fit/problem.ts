import { ChalklineError } from "../../errors/index.ts";
import { selectEstimableColumns } from "./fixed-effects.ts";
import type { PreparedDesign } from "./prepare.ts";
import { mergeIdenticalLevels } from "../products/level-merging.ts";
import { orderBySize, formProducts } from "../products/products.ts";
import type { FitMethod } from "../common/result.ts";
import type { LikelihoodProblem } from "../solver/likelihood.ts";
import { PenalizedSystem } from "../solver/system.ts";

/** The system with a node for every level, which their effects need. */
export function buildUnmergedSystem({ sums, terms, corner, limit }: PreparedDesign): PenalizedSystem {
  return new PenalizedSystem(formProducts(sums, terms), corner, limit);
}

/** The smallest system with the design's likelihood, and the fixed columns that can be estimated. */
export function buildLikelihoodProblem(prepared: PreparedDesign, method: FitMethod): LikelihoodProblem {
  const { design, sums, terms, corner, limit } = prepared;
  if (design.absorbed && method === "ML")
    throw new ChalklineError("INVALID_SETTINGS", "An absorbed factor needs REML.");
  const absorbed = terms.at(design.random.length);
  const merged = terms[orderBySize(terms)[0]] === absorbed ? undefined : mergeIdenticalLevels(sums, terms);
  const system = merged ? new PenalizedSystem(merged, corner, limit) : buildUnmergedSystem(prepared);
  const kept = selectEstimableColumns(prepared, system);
  const fixedCount = kept.length + (absorbed?.partition.levels ?? 0);
  const degreesOfFreedom = design.response.length - (method === "REML" ? fixedCount : 0);
  return { system, method, kept, fixedCount, degreesOfFreedom };
}
