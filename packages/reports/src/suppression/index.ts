import { addComplementaryCells, type CellRelation } from "./complementary.ts";

/** The default minimum of students behind a figure that leaves the people who may see those students. */
export const MIN_GROUP_SIZE = 10;

export const TOTAL_DIMENSION = "all";
export const GRADE_DIMENSION = "grade";

/** One figure of one subject and year. A unit's groups in each dimension together make up its total. */
export interface ReportCell {
  readonly unitKind: string;
  readonly unitId: string;
  /** The `unitId` of the unit of another kind that contains this one, such as a school's district. */
  readonly parentId?: string;
  readonly dimension: string;
  readonly group: string;
  readonly students: number;
}

/**
 * Selects the cells to withhold: those under `minStudents`, and enough others that subtraction across groups,
 * grades, units and their parents, or from the known mean of 0 over all units, recovers none of them.
 *
 * @param cells Those of one subject and year.
 */
export function selectSuppressedCells<Cell extends ReportCell>(
  cells: readonly Cell[],
  minStudents = MIN_GROUP_SIZE,
): Set<Cell> {
  const students = cells.map((cell) => cell.students);
  const relations = listRelations(cells, students);
  const isHidden = students.map((count, index) => count < minStudents || index >= cells.length);
  addComplementaryCells(students, isHidden, relations, minStudents);
  return new Set(cells.filter((_, index) => isHidden[index]));
}

/** Students whom a parent counts and its children do not form an unpublished cell, which is appended to `students`. */
function listRelations(cells: readonly ReportCell[], students: number[]): CellRelation[] {
  const groupIndexes = (getKey: (cell: ReportCell) => unknown[]): Map<string, number[]> =>
    Map.groupBy(cells.keys(), (index) => JSON.stringify(getKey(cells[index])));
  const childrenByParent = groupIndexes(({ parentId, dimension, group }) => [parentId, dimension, group]);
  const childKinds = new Set(
    cells.filter(({ parentId }) => parentId !== undefined).map(({ unitKind }) => unitKind),
  );
  const remainders = new Map<number, number>();
  const acrossUnits = cells.flatMap(({ unitKind, unitId, dimension, group }, index) => {
    if (childKinds.size === 0 || childKinds.has(unitKind)) return [];
    const children = childrenByParent.get(JSON.stringify([unitId, dimension, group])) ?? [];
    const remainder = children.reduce((left, child) => left - students[child], students[index]);
    if (remainder <= 0) return [{ left: [index], right: children }];
    remainders.set(index, students.push(remainder) - 1);
    return [{ left: [index], right: [...children, students.length - 1] }];
  });

  const withinUnits = [...groupIndexes(({ unitKind, unitId }) => [unitKind, unitId]).values()].flatMap(
    (indexes) => {
      const byDimension = Map.groupBy(indexes, (index) => cells[index].dimension);
      const total = byDimension.get(TOTAL_DIMENSION);
      byDimension.delete(TOTAL_DIMENSION);
      if (!total) return [];
      return Array.from(byDimension.values(), (parts) => ({
        left: [...total, ...parts.flatMap((part) => remainders.get(part) ?? [])],
        right: parts,
      }));
    },
  );

  const overAllUnits = [
    ...groupIndexes(({ unitKind, dimension, group }) => [unitKind, dimension, group]).values(),
  ]
    .filter(([first]) => [TOTAL_DIMENSION, GRADE_DIMENSION].includes(cells[first].dimension))
    .filter((indexes) => indexes.length > 1)
    .map((indexes) => ({ left: indexes, right: [] }));
  return [...withinUnits, ...acrossUnits, ...overAllUnits];
}
