import type { MemoryLimit } from "../../linalg/memory.ts";
import { gatherCodes } from "../../arrays/gather.ts";
import { sumBy } from "../../statistics/moments.ts";
import type { Grouping } from "../common/design.ts";
import { crossGroupings, isNestedIn, type Partition, dropUnusedLevels } from "../common/grouping.ts";
import { computeBetweenCellProducts, type CellSums, type ConstantTerm } from "./cell-sums.ts";
import type { FixedLayout, IndexedTerm } from "./fixed-layout.ts";
import { sumRows } from "./row-pass.ts";

/** A fixed factor with more columns than this divides the cells, which costs less than a column for each. */
const MAX_ROW_INDICATORS = 12;

/** The coarsest division of the rows within which every grouping is constant. */
export function findCells(groupings: readonly Grouping[], { terms }: FixedLayout): Partition {
  const all = new Map(groupings.map((grouping) => [grouping.codes, grouping]));
  for (const { term } of terms) if (term.kind === "perLevel") all.set(term.grouping.codes, term.grouping);
  const [finest, ...others] = [...all.values()].sort((a, b) => b.levels - a.levels);
  for (const { term, width } of terms) {
    if (term.kind === "factor" && !term.values && width > MAX_ROW_INDICATORS)
      others.push({ codes: term.codes, levels: width });
  }
  return others.reduce(crossGroupings, dropUnusedLevels(finest));
}

/** The terms that are constant within cells. An intercept alone is cheaper as one more varying column. */
function findConstantTerms({ terms, shifts }: FixedLayout, cells: Partition): ConstantTerm[] {
  const cache = new Map<Int32Array, Int32Array>();
  const gatherByCell = (codes: Int32Array): Int32Array => {
    const gathered = cache.get(codes) ?? gatherCodes(codes, cells.firstRows);
    cache.set(codes, gathered);
    return gathered;
  };
  const constant = terms.flatMap(({ term, first }): ConstantTerm[] => {
    if (term.kind === "perLevel")
      return [{ first, codes: gatherByCell(term.grouping.codes), values: term.values, shift: shifts[first] }];
    const isConstant = term.kind === "factor" && !term.values && isNestedIn(cells, term.codes);
    return isConstant ? [{ first, codes: gatherByCell(term.codes), values: undefined, shift: 0 }] : [];
  });
  if (constant.length > 0 && terms[0].term.kind === "intercept")
    constant.push({ first: 0, codes: new Int32Array(cells.levels), values: undefined, shift: 0 });
  return constant;
}

/** The cells' sums, and [X y]′[X y]. */
export function sumCells(
  layout: FixedLayout,
  cells: Partition,
  slopes: readonly Float64Array[],
  limit: MemoryLimit,
): { sums: CellSums; corner: Float64Array } {
  const width = layout.names.length;
  const zCount = slopes.length + 1;
  const constant = findConstantTerms(layout, cells);
  const isVarying = ({ first }: IndexedTerm): boolean => constant.every((term) => term.first !== first);
  const terms = layout.terms.filter(isVarying);
  limit.checkDoubleCount(cells.levels * zCount * (zCount + sumBy(terms, (term) => term.width)));

  const { varying, products, zx, zz } = sumRows(cells, terms, layout.shifts, slopes);
  const sums = { count: cells.levels, width, zCount, zz, varying, zx, constant };
  if (constant.length === 0) return { sums, corner: products };
  const corner = computeBetweenCellProducts(sums);
  varying.forEach((row, i) =>
    varying.forEach((column, j) => (corner[row * width + column] = products[i * varying.length + j])),
  );
  return { sums, corner };
}
