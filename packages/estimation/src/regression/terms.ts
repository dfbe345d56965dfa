export interface NumericTerm {
  readonly name: string;
  readonly values: Float64Array;
  /** The variance of each value's measurement error, for a slope that is to be corrected for it. */
  readonly errorVariances?: Float64Array;
}

/** One indicator column for each level. The columns are never built: sums go straight to the level's slot. */
export interface CategoryTerm {
  readonly name: string;
  readonly codes: Int32Array;
  readonly levels: readonly string[];
}

export type Term = NumericTerm | CategoryTerm;

export function listTermColumns(term: Term): string[] {
  return "codes" in term ? term.levels.map((level) => `${term.name}=${level}`) : [term.name];
}

/** Where each term's columns start, and last, how many columns there are. */
export function computeColumnOffsets(terms: readonly Term[]): number[] {
  const offsets = [0];
  terms.forEach((term, i) => offsets.push(offsets[i] + ("codes" in term ? term.levels.length : 1)));
  return offsets;
}

/** The columns that get a coefficient: every number, and every level that occurs but a category's first. */
export function findFreeColumns(
  terms: readonly Term[],
  isPresent: (column: number) => boolean,
): { columns: number[]; constantTerms: string[] } {
  const offsets = computeColumnOffsets(terms);
  const constantTerms: string[] = [];
  const columns = terms.flatMap((term, i) => {
    if (!("codes" in term)) return [offsets[i]];
    const present = term.levels.map((_, level) => offsets[i] + level).filter(isPresent);
    if (present.length < 2) constantTerms.push(term.name);
    return present.slice(1);
  });
  return { columns, constantTerms };
}

export function sliceTerm(term: Term, start: number, end: number): Term {
  if ("codes" in term) return { ...term, codes: term.codes.subarray(start, end) };
  const { name, values, errorVariances } = term;
  return { name, values: values.subarray(start, end), errorVariances: errorVariances?.subarray(start, end) };
}

/** Adds each row's x′β to `fitted`, given a coefficient for every column. */
export function addFitted(terms: readonly Term[], coefficients: Float64Array, fitted: Float64Array): void {
  const offsets = computeColumnOffsets(terms);
  terms.forEach((term, i) => {
    if ("codes" in term) addByCode(coefficients.subarray(offsets[i]), term.codes, fitted);
    else addMultiple(coefficients[offsets[i]], term.values, fitted);
  });
}

export function addByCode(values: Float64Array, codes: Int32Array, totals: Float64Array): void {
  for (let row = 0; row < totals.length; row++) totals[row] += values[codes[row]];
}

export function addMultiple(factor: number, values: Float64Array, totals: Float64Array): void {
  for (let row = 0; row < totals.length; row++) totals[row] += factor * values[row];
}
