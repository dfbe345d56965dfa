import { MISSING } from "../../panel/column.ts";
import { type FixedTerm, INTERCEPT, type MixedDesign } from "../common/design.ts";

/** A fixed term, or the response, with its column range in [X y]. */
export interface IndexedTerm {
  readonly term: FixedTerm;
  readonly first: number;
  readonly width: number;
}

/**
 * The columns of [X y]. Where the model has an intercept in any form, numeric columns are shifted to near their
 * means. That changes only the intercept, and avoids cancellation in the cross-products.
 */
export interface FixedLayout {
  /** The response comes last. */
  readonly terms: readonly IndexedTerm[];
  readonly names: readonly string[];
  readonly shifts: Float64Array;
  /** How many of the first columns add up to a column of ones; 0 if none do, or an absorbed factor does. */
  readonly interceptColumns: number;
  /** Those columns are moved to the front. These are the columns of X in the design's own order. */
  readonly inputOrder: readonly number[];
}

const MEAN_SAMPLE_SIZE = 500;

function listTermNames(term: FixedTerm): readonly string[] {
  if (term.kind === "intercept") return [INTERCEPT];
  return term.kind === "factor" ? term.names : [term.name];
}

function isInterceptEquivalent(term: FixedTerm): boolean {
  return (
    term.kind === "intercept" || (term.kind === "factor" && !term.values && !term.codes.includes(MISSING))
  );
}

function estimateMean(term: FixedTerm, rows: number): number {
  if (term.kind !== "numeric" && term.kind !== "perLevel") return 0;
  const count = Math.min(rows, MEAN_SAMPLE_SIZE);
  let total = 0;
  for (let i = 0; i < count; i++) {
    const row = Math.floor((i * rows) / count);
    total += term.values[term.kind === "numeric" ? row : term.grouping.codes[row]];
  }
  return total / count;
}

export function layOutFixed({ fixed, response, absorbed }: MixedDesign): FixedLayout {
  const intercept = absorbed ? undefined : fixed.find(isInterceptEquivalent);
  const ordered: FixedTerm[] = [
    ...(intercept ? [intercept] : []),
    ...fixed.filter((term) => term !== intercept),
    { kind: "numeric", name: "the response", values: response },
  ];
  let width = 0;
  const terms = ordered.map((term) => {
    const indexed = { term, first: width, width: listTermNames(term).length };
    width += indexed.width;
    return indexed;
  });
  const shifts = new Float64Array(width);
  if (intercept ?? absorbed)
    for (const { term, first } of terms) shifts[first] += estimateMean(term, response.length);
  const inputOrder = fixed.flatMap((term) => {
    const { first } = terms[ordered.indexOf(term)];
    return listTermNames(term).map((_, j) => first + j);
  });
  const interceptColumns = intercept ? terms[0].width : 0;
  return { terms, names: ordered.flatMap(listTermNames), shifts, interceptColumns, inputOrder };
}
