import {
  type ComparedEstimate,
  type EstimateChange,
  GROWTH_LEVELS,
  SPANS,
} from "@chalkline/estimation/internal";
import type { PageSource } from "../../platform/graphql/connection.ts";

type Side = Pick<ComparedEstimate, "students" | "estimate" | "se" | "percentile" | "level">;

export interface Change extends Omit<EstimateChange, "before" | "after"> {
  readonly before: Side | null;
  readonly after: Side | null;
}

/** A change's values are its unit, span, year, grade and change, then those of `before` and of `after`. */
const KEY_LENGTH = 5;
const SIDE_LENGTH = 5;
const CHANGE_LENGTH = KEY_LENGTH + 2 * SIDE_LENGTH;

/** Decoded on demand: deserialising a state's changes as objects would block the event loop for a second. */
export interface PackedChanges {
  readonly unitIds: readonly string[];
  /** `CHANGE_LENGTH` for each change. Text is an index into its list, and null is NaN. */
  readonly values: Float64Array;
  readonly levelChanged: Uint8Array;
}

function writeSide(row: Side | null, values: Float64Array, offset: number): void {
  if (!row) return;
  values[offset] = row.students;
  values[offset + 1] = row.estimate ?? NaN;
  values[offset + 2] = row.se ?? NaN;
  values[offset + 3] = row.percentile ?? NaN;
  values[offset + 4] = row.level === null ? NaN : GROWTH_LEVELS.indexOf(row.level);
}

function readSide([students, estimate, se, percentile, level]: (number | null)[]): Side | null {
  if (students === null) return null;
  return { students, estimate, se, percentile, level: level === null ? null : GROWTH_LEVELS[level] };
}

export function packChanges(changes: readonly EstimateChange[]): PackedChanges {
  const unitIndexes = new Map<string, number>();
  const values = new Float64Array(CHANGE_LENGTH * changes.length).fill(NaN);
  const levelChanged = new Uint8Array(changes.length);
  changes.forEach((change, index) => {
    const offset = CHANGE_LENGTH * index;
    values[offset] = unitIndexes.getOrInsert(change.unitId, unitIndexes.size);
    values[offset + 1] = SPANS.indexOf(change.span);
    values[offset + 2] = change.year ?? NaN;
    values[offset + 3] = change.grade ?? NaN;
    values[offset + 4] = change.change ?? NaN;
    writeSide(change.before, values, offset + KEY_LENGTH);
    writeSide(change.after, values, offset + KEY_LENGTH + SIDE_LENGTH);
    levelChanged[index] = Number(change.levelChanged);
  });
  return { unitIds: [...unitIndexes.keys()], values, levelChanged };
}

function readChange({ unitIds, values, levelChanged }: PackedChanges, index: number): Change {
  const record = values.subarray(CHANGE_LENGTH * index, CHANGE_LENGTH * (index + 1));
  const [, , year, grade, change, ...sides] = Array.from(record, (value) =>
    Number.isNaN(value) ? null : value,
  );
  return {
    unitId: unitIds[record[0]],
    span: SPANS[record[1]],
    year,
    grade,
    change,
    levelChanged: levelChanged[index] === 1,
    before: readSide(sides),
    after: readSide(sides.slice(SIDE_LENGTH)),
  };
}

/** All the changes, or only those that did or did not change level. */
export function createChangeSource(
  changes: PackedChanges,
  levelChangedFilter?: boolean | null,
): PageSource<Change> {
  const { levelChanged } = changes;
  const indexes = [...levelChanged.keys()].filter(
    (index) => levelChangedFilter == null || levelChanged[index] === Number(levelChangedFilter),
  );
  return {
    countRows: () => Promise.resolve(indexes.length),
    loadRows: (skip, take) =>
      Promise.resolve(indexes.slice(skip, skip + take).map((index) => readChange(changes, index))),
  };
}
