import { computeDotProduct } from "../../linalg/index.ts";
import type { MultivariateParameters } from "./design.ts";
import { multiplyByTranspose, type MultivariateEquations } from "./equations.ts";

// Parameters are ordered: the terms' variances, the free loadings, then the residual covariance's lower triangle.

/** One addend of a parameter's working variate V̇·P·y: `coefficient` times an entry of a record's state, at `outcome`. */
interface VariateEntry {
  readonly parameter: number;
  readonly outcome: number;
  readonly stateIndex: number;
  readonly coefficient: number;
}

export function listCovariancePairs(outcomeCount: number): [number, number][] {
  return [...Array(outcomeCount).keys()].flatMap((a) =>
    Array.from({ length: a + 1 }, (_, b): [number, number] => [a, b]),
  );
}

/** For each free loading, the cells of L that it fills. */
function listLoadingCells({ design }: MultivariateEquations): { term: number; outcome: number }[][] {
  return design.freeLoadings.map((index) =>
    design.terms.flatMap((entries, term) =>
      entries.filter(({ loading }) => loading === index).map(({ outcome }) => ({ term, outcome })),
    ),
  );
}

/** The gradient of −2 restricted log likelihood. The equations must be solved, and their factor inverted. */
export function computeGradient(
  equations: MultivariateEquations,
  { variances }: MultivariateParameters,
): number[] {
  const { design, patterns, termCount, factor, structure, solution, loadingMatrix } = equations;
  const { outcomeCount } = design;
  const varianceGradient = variances.map(() => 0);
  equations.levelColumns.forEach((column, level) => {
    const variance = variances[design.levelTerms[level]];
    const squares = factor.entries[structure.getEntryIndex(column, column)] + solution[column] ** 2;
    varianceGradient[design.levelTerms[level]] += (1 - squares / variance) / variance;
  });

  // With S a pattern's sum of C⁻¹ by pair of terms: Σ n·P − P·L·S·L′·P − Σ r·r′, and Σ P·L·S − Σ r·b′.
  const stateSize = outcomeCount + termCount;
  const stateProducts = new Float64Array(outcomeCount * stateSize);
  const state = new Float64Array(stateSize);
  for (let record = 0; record < equations.recordCount; record++) {
    equations.computeRecordState(record, state);
    for (let a = 0; a < outcomeCount; a++)
      for (let b = 0; b < stateSize; b++) stateProducts[a * stateSize + b] -= state[a] * state[b];
  }
  sumInverseByTerms(equations).forEach((sums, index) => {
    const { precision, recordCount } = patterns[index];
    const weighted = multiplyByTranspose(precision, loadingMatrix, outcomeCount);
    const timesSums = multiplyByTranspose(weighted, sums, termCount);
    const explained = multiplyByTranspose(timesSums, weighted, termCount);
    for (let a = 0; a < outcomeCount; a++) {
      for (let b = 0; b < outcomeCount; b++)
        stateProducts[a * stateSize + b] +=
          recordCount * precision[a * outcomeCount + b] - explained[a * outcomeCount + b];
      for (let term = 0; term < termCount; term++)
        stateProducts[a * stateSize + outcomeCount + term] += timesSums[a * termCount + term];
    }
  });
  return [
    ...varianceGradient,
    ...listLoadingCells(equations).map((cells) =>
      cells.reduce(
        (total, { term, outcome }) => total + 2 * stateProducts[outcome * stateSize + outcomeCount + term],
        0,
      ),
    ),
    ...listCovariancePairs(outcomeCount).map(
      ([a, b]) => (a === b ? 1 : 2) * stateProducts[a * stateSize + b],
    ),
  ];
}

/** By pattern, terms × terms: the sum over its records' pairs of cells of both weights times their entry of C⁻¹. */
function sumInverseByTerms(equations: MultivariateEquations): Float64Array[] {
  const { termCount, cellStarts, cellTerms, cellWeights, pairEntries, recordPatterns } = equations;
  const { entries } = equations.factor;
  const halves = equations.patterns.map(() => new Float64Array(termCount ** 2));
  for (let record = 0, pair = 0; record < equations.recordCount; record++) {
    const half = halves[recordPatterns[record]];
    for (let a = cellStarts[record]; a < cellStarts[record + 1]; a++)
      for (let b = cellStarts[record]; b <= a; b++)
        half[cellTerms[a] * termCount + cellTerms[b]] +=
          (a === b ? 0.5 : 1) * cellWeights[a] * cellWeights[b] * entries[pairEntries[pair++]];
  }
  return halves.map((half) =>
    half.map((value, i) => value + half[(i % termCount) * termCount + Math.floor(i / termCount)]),
  );
}

/**
 * The average information, v′·P·v over the working variates, as a row-major matrix. Every variate is linear in a
 * record's state, so v′R⁻¹v needs only each pattern's cross-products of states. The equations must be solved.
 */
export function computeInformation(
  equations: MultivariateEquations,
  parameters: MultivariateParameters,
): Float64Array {
  const { design, patterns, termCount, factor, cellStarts, cellTerms, cellWeights, cellColumns } = equations;
  const { outcomeCount, terms, freeLoadings } = design;
  const variate = listVariateEntries(equations, parameters);
  const parameterCount = variate[variate.length - 1].parameter + 1;
  const loadingEffects = computeLoadingEffects(equations, parameters);
  const baseSize = outcomeCount + termCount;
  const stateSize = baseSize + freeLoadings.length * terms.length;
  const state = new Float64Array(stateSize);
  const stateProducts = patterns.map(() => new Float64Array(stateSize ** 2));
  const rightSides = factor.getRightSides(parameterCount).fill(0);
  const [entryParameters, entryOutcomes, entryIndexes] = (
    ["parameter", "outcome", "stateIndex"] as const
  ).map((name) => Int32Array.from(variate, (entry) => entry[name]));
  const coefficients = Float64Array.from(variate, ({ coefficient }) => coefficient);
  const values = new Float64Array(variate.length);

  for (let record = 0; record < equations.recordCount; record++) {
    equations.computeRecordState(record, state.fill(0, baseSize));
    for (let i = 0; i < loadingEffects.length; i++)
      for (let cell = cellStarts[record]; cellTerms[cell] < terms.length; cell++)
        state[baseSize + i * terms.length + cellTerms[cell]] +=
          cellWeights[cell] * loadingEffects[i][cellColumns[cell]];
    const products = stateProducts[equations.recordPatterns[record]];
    for (let a = 0; a < stateSize; a++)
      for (let b = 0; b <= a; b++) products[a * stateSize + b] += state[a] * state[b];
    for (let i = 0; i < values.length; i++) values[i] = coefficients[i] * state[entryIndexes[i]];
    const { weightedLoadings } = patterns[equations.recordPatterns[record]];
    for (let cell = cellStarts[record]; cell < cellStarts[record + 1]; cell++) {
      const weight = cellWeights[cell];
      const row = cellColumns[cell] * parameterCount;
      const offset = cellTerms[cell] * outcomeCount;
      for (let i = 0; i < values.length; i++)
        rightSides[row + entryParameters[i]] +=
          weight * weightedLoadings[offset + entryOutcomes[i]] * values[i];
    }
  }

  const information = factor.solveForward(parameterCount).map((value) => -value);
  patterns.forEach(({ precision }, index) => {
    const products = stateProducts[index];
    for (let i = 0; i < values.length; i++)
      for (let j = 0; j < values.length; j++)
        information[entryParameters[i] * parameterCount + entryParameters[j]] +=
          coefficients[i] *
          coefficients[j] *
          precision[entryOutcomes[i] * outcomeCount + entryOutcomes[j]] *
          products[
            Math.max(entryIndexes[i], entryIndexes[j]) * stateSize +
              Math.min(entryIndexes[i], entryIndexes[j])
          ];
  });
  return information;
}

/** A record's state is r = P·e, its total effect b in each term, then its totals of each of `computeLoadingEffects`. */
function listVariateEntries(
  equations: MultivariateEquations,
  { variances, loadings }: MultivariateParameters,
): VariateEntry[] {
  const { outcomeCount, terms } = equations.design;
  type Entry = Omit<VariateEntry, "parameter">;
  const listTermEntries = (term: number, stateIndex: number, scale: number): Entry[] =>
    terms[term].map(({ outcome, loading }) => ({
      outcome,
      stateIndex,
      coefficient: scale * loadings[loading],
    }));
  const byParameter: Entry[][] = [
    ...variances.map((variance, term) => listTermEntries(term, outcomeCount + term, 1 / variance)),
    ...listLoadingCells(equations).map((cells, i) => [
      ...cells.map(({ term, outcome }) => ({ outcome, stateIndex: outcomeCount + term, coefficient: 1 })),
      ...terms.flatMap((_, term) =>
        listTermEntries(term, outcomeCount + equations.termCount + i * terms.length + term, 1),
      ),
    ]),
    ...listCovariancePairs(outcomeCount).map(([a, b]) => [
      { outcome: a, stateIndex: b, coefficient: 1 },
      ...(a === b ? [] : [{ outcome: b, stateIndex: a, coefficient: 1 }]),
    ]),
  ];
  return byParameter.flatMap((entries, parameter) => entries.map((entry) => ({ parameter, ...entry })));
}

/** For each free loading, G·Ż′·r by column. */
function computeLoadingEffects(
  equations: MultivariateEquations,
  { variances }: MultivariateParameters,
): Float64Array[] {
  const { design, termCount, cellStarts, cellTerms, cellWeights, cellColumns, solution } = equations;
  const { outcomeCount } = design;
  const state = new Float64Array(outcomeCount + termCount);
  return listLoadingCells(equations).map((cells) => {
    const derivative = new Float64Array(termCount * outcomeCount);
    for (const { term, outcome } of cells) derivative[term * outcomeCount + outcome] = variances[term];
    const effects = new Float64Array(solution.length);
    for (let record = 0; record < equations.recordCount; record++) {
      equations.computeRecordState(record, state);
      for (let cell = cellStarts[record]; cell < cellStarts[record + 1]; cell++)
        effects[cellColumns[cell]] +=
          cellWeights[cell] *
          computeDotProduct(derivative, cellTerms[cell] * outcomeCount, state, 0, outcomeCount);
    }
    return effects;
  });
}
