import { MemoryLimit } from "../../linalg/memory.ts";
import { gatherCodes } from "../../arrays/gather.ts";
import { sum, sumBy } from "../../statistics/moments.ts";
import { getRandomColumns, type MixedDesign } from "../common/design.ts";
import { type Partition, dropUnusedLevels } from "../common/grouping.ts";
import { checkGroupings, checkShape, requireFinite } from "../common/identification.ts";
import type { CellSums, CellTerm } from "../products/cell-sums.ts";
import { findCells, sumCells } from "../products/cells.ts";
import { type FixedLayout, layOutFixed } from "../products/fixed-layout.ts";
import { type RandomBasis, buildRandomBasis } from "../products/random-basis.ts";

/** The maximum number of dense matrices over the fixed columns that are allocated at once. */
const FIXED_MATRICES = 10;

export interface PreparedTerm extends CellTerm<Partition> {
  /** The design's code for each cell. */
  readonly designCodes: Int32Array;
}

/** A design reduced to sums. No later stage reads the rows. */
export interface PreparedDesign {
  readonly design: MixedDesign;
  readonly layout: FixedLayout;
  readonly bases: readonly RandomBasis[];
  /** The random terms, then any absorbed factor. */
  readonly terms: readonly PreparedTerm[];
  readonly sums: CellSums;
  /** [X y]′[X y] */
  readonly corner: Float64Array;
  readonly limit: MemoryLimit;
}

function describeSize({ response, random }: MixedDesign, fixedColumns: number): string {
  const levels = random.map(({ group, grouping }) => `${grouping.levels} of ${group}`).join(", ");
  return `${response.length} rows, ${fixedColumns} fixed columns and these levels (${levels})`;
}

export function prepareDesign(design: MixedDesign, maxBytes?: number): PreparedDesign {
  checkShape(design);
  const rows = design.response.length;
  const layout = layOutFixed(design);
  const width = layout.names.length;
  const limit = new MemoryLimit(describeSize(design, width - 1), maxBytes);
  const sizes = design.random.map((term) => getRandomColumns(term).length);
  limit.checkDoubleCount(
    FIXED_MATRICES * (width * Math.max(...sizes)) ** 2 + rows * (sum(sizes) - sizes.length),
  );

  const bases = design.random.map(buildRandomBasis);
  const slopes = bases.flatMap(({ columns }) => columns.filter((column) => column !== undefined));
  const groupings = [
    ...design.random.map(({ grouping }) => grouping),
    ...(design.absorbed ? [design.absorbed] : []),
  ];
  const cells = findCells(groupings, layout);
  const terms = groupings.map(({ codes, levels }, t): PreparedTerm => {
    const designCodes = gatherCodes(codes, cells.firstRows);
    const zs = bases.at(t)?.columns.map((column) => (column ? slopes.indexOf(column) + 1 : 0)) ?? [0];
    return { partition: dropUnusedLevels({ codes: designCodes, levels }), zs, designCodes };
  });
  checkGroupings(
    design.random,
    terms.map(({ partition }) => partition),
    rows,
  );

  // The border is held twice: as it is, and as solved.
  limit.checkDoubleCount(2 * width * sumBy(terms, ({ partition, zs }) => partition.levels * zs.length));
  const { sums, corner } = sumCells(layout, cells, slopes, limit);
  layout.names.forEach((name, j) => requireFinite(corner[j * (width + 1)], name));
  return { design, layout, bases, terms, sums, corner, limit };
}
