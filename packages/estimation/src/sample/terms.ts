import { ChalklineError } from "../errors/index.ts";
import { MISSING, NO_GRADE, type Column } from "../panel/index.ts";
import type { CategoryTerm, NumericTerm, Term } from "../regression/index.ts";
import { sum } from "../statistics/index.ts";
import { composeIndexes, gather, gatherCodes, type RowSelection } from "../arrays/gather.ts";
import { computeDenseCodes } from "../arrays/grouping.ts";
import type { GrowthSample } from "./growth.ts";
import { requireAttribute } from "./subject.ts";

/** More categories than this is a column of ids or free text, whose cross-products would not fit in memory. */
const MAX_CATEGORIES = 500;

const EMPTY_CATEGORY = "(empty)";

export function buildPriorTerms({ priors, scale }: GrowthSample, rows: RowSelection): NumericTerm[] {
  return priors.map((prior) => ({
    name: prior.name,
    values: gather(scale.z, composeIndexes(prior.rows, rows)),
  }));
}

/** The square and the cube of a term. */
export function buildPowerTerms({ name, values }: NumericTerm): NumericTerm[] {
  const squares = new Float64Array(values.length);
  const cubes = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) {
    squares[i] = values[i] * values[i];
    cubes[i] = squares[i] * values[i];
  }
  return [
    { name: `${name} squared`, values: squares },
    { name: `${name} cubed`, values: cubes },
  ];
}

export function buildCovariateTerms(
  { panel, covariates }: Pick<GrowthSample, "panel" | "covariates">,
  rows: RowSelection,
): Term[] {
  const columns = covariates.map((name) => requireAttribute(panel.scores, name, "score"));
  requireFewCategories(covariates, columns);
  return columns.flatMap((column, i) => buildCellTerms(covariates[i], gatherCells(column, rows)));
}

export function requireFewCategories(names: readonly string[], columns: readonly Column[]): void {
  const counts = columns.map((column) => (column.kind === "factor" ? column.labels.length : 1));
  if (sum(counts) <= MAX_CATEGORIES) return;
  const max = Math.max(...counts);
  throw new ChalklineError(
    "LIMIT_EXCEEDED",
    `The columns to control for have ${sum(counts)} categories, ${max} of them in "${names[counts.indexOf(max)]}". ` +
      `They may have ${MAX_CATEGORIES} in all.`,
  );
}

/** One category for each year and grade. */
export function buildTestTerm({ panel }: GrowthSample, rows: RowSelection): CategoryTerm {
  const years = gatherCodes(panel.scores.year, rows);
  const grades = gatherCodes(panel.scores.grade, rows);
  const { codes, first } = computeDenseCodes([years, grades]);
  return {
    name: "test",
    codes,
    levels: Array.from(first, (i) =>
      grades[i] === NO_GRADE ? `${years[i]}` : `${years[i]} grade ${grades[i]}`,
    ),
  };
}

/** A column's cells at the given rows. The row MISSING gives an empty cell. */
export function gatherColumn(column: Column, rows: Int32Array): Column {
  const cells = gatherCells(column, rows);
  const [values, empty] = cells.kind === "numeric" ? [cells.values, NaN] : [cells.codes, MISSING];
  for (let i = rows.indexOf(MISSING); i >= 0; i = rows.indexOf(MISSING, i + 1)) values[i] = empty;
  return cells;
}

function gatherCells(column: Column, rows: RowSelection): Column {
  if (column.kind === "numeric") return { kind: "numeric", values: gather(column.values, rows) };
  return { ...column, codes: gatherCodes(column.codes, rows) };
}

/** An empty cell is a category of its own. Among numbers it takes their mean, and is marked by a second term. */
export function buildAttributeTerms(name: string, column: Column, rows: Int32Array): Term[] {
  return buildCellTerms(name, gatherColumn(column, rows));
}

function buildCellTerms(name: string, cells: Column): Term[] {
  if (cells.kind === "numeric") return buildNumericTerms(name, cells.values);
  const { codes, labels } = cells;
  if (!codes.includes(MISSING)) return [{ name, codes, levels: labels }];
  for (let i = 0; i < codes.length; i++) if (codes[i] === MISSING) codes[i] = labels.length;
  return [{ name, codes, levels: [...labels, EMPTY_CATEGORY] }];
}

function buildNumericTerms(name: string, values: Float64Array): Term[] {
  let total = 0;
  let known = 0;
  for (let i = 0; i < values.length; i++) {
    if (Number.isNaN(values[i])) continue;
    total += values[i];
    known++;
  }
  const isEmpty = known < values.length ? values.map((value) => +Number.isNaN(value)) : null;
  // Centring leaves the slope as it is, and avoids cancellation in a column such as a date.
  for (let i = 0; i < values.length; i++) values[i] = Number.isNaN(values[i]) ? 0 : values[i] - total / known;
  return [{ name, values }, ...(isEmpty ? [{ name: `${name}=${EMPTY_CATEGORY}`, values: isEmpty }] : [])];
}
