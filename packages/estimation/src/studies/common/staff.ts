import { MISSING, type Column, type Panel } from "../../panel/index.ts";
import { findUnitYearRows } from "../../sample/index.ts";
import { throwInsufficientData } from "./skipped-analyses.ts";
import type { Rating } from "./ratings.ts";

/** A column of the teachers or schools file, as a number or a code for each of some units' years. NaN where unknown. */
export function gatherStaffValues(
  panel: Panel,
  file: "teachers" | "schools",
  name: string,
  units: ArrayLike<number>,
  years: ArrayLike<number>,
): Float64Array {
  const table = file === "teachers" ? panel.teacherYears : panel.schoolYears;
  const column = table?.attributes.get(name);
  if (!table || !column) throwInsufficientData(`This needs a ${file} file with a column ${name}.`);
  return Float64Array.from(findUnitYearRows(table, units, years), (row) =>
    row === MISSING ? NaN : getCellValue(column, row),
  );
}

/** Matched by id, since a ratings file numbers its units apart from the teachers file. */
export function findTeacherCodes({ ids }: Panel, ratings: readonly Rating[]): number[] {
  const codes = new Map(ids.teachers.map((id, code) => [id, code]));
  return ratings.map(({ unitId }) => codes.get(unitId) ?? MISSING);
}

/** A column of the teachers file for each rating's teacher and year. */
export function gatherTeacherValues(panel: Panel, name: string, ratings: readonly Rating[]): Float64Array {
  return gatherStaffValues(
    panel,
    "teachers",
    name,
    findTeacherCodes(panel, ratings),
    ratings.map(({ year }) => year),
  );
}

function getCellValue(column: Column, row: number): number {
  if (column.kind === "numeric") return column.values[row];
  return column.codes[row] === MISSING ? NaN : column.codes[row];
}

/** The band that starts last at or before a value, or MISSING. The starts must be in order. */
export function findBand(starts: readonly number[], value: number): number {
  return starts.findLastIndex((start) => start <= value);
}

export function sortDistinct(values: readonly number[]): number[] {
  return [...new Set(values)].sort((a, b) => a - b);
}

export function getBandEnd(starts: readonly number[], band: number): number | null {
  return band + 1 < starts.length ? starts[band + 1] - 1 : null;
}

export function formatBandLabel(from: number, to: number | null): string {
  return to === null ? `${from}+` : `${from}-${to}`;
}
