/** An eliminated coefficient below this is rounding error. The coefficients start as ±1. */
const EPSILON = 1e-9;

/** The cells of `left` and of `right` hold the same students. An empty side stands for a known total. */
export interface CellRelation {
  readonly left: readonly number[];
  readonly right: readonly number[];
}

/** A linear combination of relations, reduced to its hidden cells. */
interface Combination {
  readonly coefficients: Map<number, number>;
  readonly relations: Set<number>;
}

/**
 * Hides further cells, smallest first, until the hidden cells of each relation hold at least `minStudents`,
 * and no linear combination of relations determines one hidden cell.
 *
 * @param students By cell.
 * @param isHidden By cell. It is updated in place.
 */
export function addComplementaryCells(
  students: readonly number[],
  isHidden: boolean[],
  relations: readonly CellRelation[],
  minStudents: number,
): void {
  const members = relations.map(({ left, right }) => [...left, ...right]);
  const hideSmallest = (cells: readonly number[]): boolean => {
    const visible = cells.filter((cell) => !isHidden[cell]);
    if (visible.length === 0) return false;
    isHidden[visible.reduce((best, cell) => (students[cell] < students[best] ? cell : best))] = true;
    return true;
  };
  const isExposed = (cells: readonly number[]): boolean => {
    const hidden = cells.filter((cell) => isHidden[cell]);
    const total = hidden.reduce((sum, cell) => sum + students[cell], 0);
    return hidden.length > 0 && total < minStudents;
  };
  for (let hasChanged = true; hasChanged;) {
    hasChanged = false;
    for (const cells of members) while (isExposed(cells) && hideSmallest(cells)) hasChanged = true;
    if (hasChanged) continue;
    // Combinations that share a relation are often all repaired by one cell, so the rest wait for the next pass.
    const repaired = new Set<number>();
    for (const { relations: used } of findDeterminedCells(relations, isHidden)) {
      if (!used.isDisjointFrom(repaired) || !hideSmallest([...used].flatMap((index) => members[index])))
        continue;
      for (const index of used) repaired.add(index);
      hasChanged = true;
    }
  }
}

/** Gauss-Jordan elimination over the hidden cells. A row that is left with one cell determines it. */
function findDeterminedCells(
  relations: readonly CellRelation[],
  isHidden: readonly boolean[],
): Combination[] {
  const rowByPivot = new Map<number, Combination>();
  const rowsByCell = new Map<number, Set<Combination>>();
  const getRows = (cell: number): Set<Combination> => rowsByCell.getOrInsertComputed(cell, () => new Set());
  const eliminate = (target: Combination, source: Combination, pivot: number): void => {
    const factor = (target.coefficients.get(pivot) ?? 0) / (source.coefficients.get(pivot) ?? 1);
    for (const [cell, coefficient] of source.coefficients) {
      const value = (target.coefficients.get(cell) ?? 0) - factor * coefficient;
      if (Math.abs(value) < EPSILON) {
        target.coefficients.delete(cell);
        getRows(cell).delete(target);
      } else {
        target.coefficients.set(cell, value);
        getRows(cell).add(target);
      }
    }
    for (const index of source.relations) target.relations.add(index);
  };
  relations.forEach(({ left, right }, index) => {
    const terms = [...left.map((cell) => [cell, 1] as const), ...right.map((cell) => [cell, -1] as const)];
    const row = {
      coefficients: new Map<number, number>(terms.filter(([cell]) => isHidden[cell])),
      relations: new Set([index]),
    };
    for (const cell of row.coefficients.keys()) getRows(cell).add(row);
    for (const cell of [...row.coefficients.keys()]) {
      const earlier = rowByPivot.get(cell);
      if (earlier) eliminate(row, earlier, cell);
    }
    if (row.coefficients.size === 0) return;
    // The cell in the fewest rows causes the least fill.
    const pivot = row.coefficients
      .keys()
      .reduce((best, cell) => (getRows(cell).size < getRows(best).size ? cell : best));
    for (const other of [...getRows(pivot)]) if (other !== row) eliminate(other, row, pivot);
    rowByPivot.set(pivot, row);
  });
  return [...rowByPivot.values()].filter(({ coefficients }) => coefficients.size === 1);
}
