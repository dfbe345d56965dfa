import { Cholesky } from "../../linalg/index.ts";
import { buildControlTerms } from "../../models/drift/fit.ts";
import type { DriftSettings } from "../../models/drift/settings.ts";
import type { Panel } from "../../panel/index.ts";
import { Trace } from "../../registry/index.ts";
import {
  listTermColumns,
  sumColumnsByGroup,
  computeWithinProducts,
  divideRows,
  toGroups,
  type Term,
} from "../../regression/index.ts";
import { requireAttribute, buildCovariateTerms, type GrowthSample } from "../../sample/index.ts";
import { sumBy } from "../../statistics/index.ts";
import type { Slope } from "../common/fields.ts";
import { throwInsufficientData } from "../common/skipped-analyses.ts";
import { tabulate } from "../common/indexes.ts";
import { Forecasts } from "./forecasts.ts";
import type { Balance } from "./schema.ts";

/** Fixed before the year begins, and untouched by any test's noise. */
const PREDETERMINED = ["ethnicity", "frl", "parent_education"];

export function chooseLeftOut({ scores }: Panel, requested: readonly string[] | null): string[] {
  for (const name of requested ?? []) requireAttribute(scores, name, "score");
  return [...new Set(requested ?? PREDETERMINED)].filter((name) => scores.attributes.has(name));
}

/** Refits the model without some covariates, and regresses the scores that they predict on its forecasts. */
export function testBalance(sample: GrowthSample, settings: DriftSettings, leftOut: string[]): Balance {
  if (leftOut.length === 0)
    throwInsufficientData(
      `This needs a column of the score file to leave out, such as ${PREDETERMINED.join(", ")}.`,
    );
  const reduced = { ...sample, covariates: sample.covariates.filter((name) => !leftOut.includes(name)) };
  const forecasts = new Forecasts(reduced, settings, new Trace());
  const { drift } = forecasts;
  const [{ unit, outcome, scatterIndex }] = drift.blocks;
  const controls = buildControlTerms(reduced, scatterIndex, drift.testErrors);
  const omittedTerms = buildCovariateTerms({ ...sample, covariates: leftOut }, scatterIndex);
  const terms = [...controls, ...omittedTerms, { name: "score", values: outcome }];
  const names = terms.flatMap(listTermColumns);
  const [firstOmitted, score] = [controls.flatMap(listTermColumns).length, names.length - 1];

  const ones = new Float64Array(unit.length).fill(1);
  const fitOnFirst = createWithinGroupSolver(terms, unit);
  const students = Float64Array.from(drift.teacherYears.students);
  const means = divideRows(sumColumnsByGroup(terms, ones, toGroups(drift.teacherYearByRow)), students);
  const regressOnForecast = (getWeight: (column: number) => number): Slope => {
    const weights = names.map((_, column) => getWeight(column));
    const combined = tabulate(students.length, (i) =>
      sumBy(weights, (weight, column) => weight * means[i * names.length + column]),
    );
    return forecasts.regressMeans(combined, students);
  };

  const onControls = fitOnFirst(firstOmitted);
  const [short, long] = [onControls(score), fitOnFirst(score)(score)];
  const hasVariation = (column: number): boolean =>
    students.some((_, i) => means[i * names.length + column] !== means[column]);
  const columns = [...names.keys()].slice(firstOmitted, score).filter(hasVariation);
  if (columns.length === 0)
    throwInsufficientData(`The columns ${leftOut.join(", ")} do not differ between teachers' students.`);
  return {
    leftOut,
    predictedScore: regressOnForecast((column) => (long[column] ?? 0) - (short[column] ?? 0)),
    covariates: columns.map((omittedColumn) => {
      const explained = onControls(omittedColumn);
      return {
        term: names[omittedColumn],
        balance: regressOnForecast((column) => Number(column === omittedColumn) - (explained[column] ?? 0)),
      };
    }),
  };
}

/** From one pass over the students, the within-group regression of any column on the first `size` columns. */
function createWithinGroupSolver(
  terms: readonly Term[],
  codes: Int32Array,
): (size: number) => (column: number) => Float64Array {
  const { products, width, sumsOfSquares } = computeWithinProducts(terms, codes);
  return (size) => {
    const block = tabulate(
      size * size,
      (index) => products[Math.floor(index / size) * width + (index % size)],
    );
    const factor = new Cholesky(block, size, sumsOfSquares);
    return (column) => factor.solve(products.subarray(column * width));
  };
}
