import type { Estimate, ModelResult } from "../../results/result.ts";
import { MISSING, toNullableGrade, USABLE, type Panel } from "../../panel/index.ts";
import { sum } from "../../statistics/index.ts";
import { throwInsufficientData } from "./skipped-analyses.ts";

/** One annual result, from a run or from a ratings file. An unknown value is NaN. */
export interface Rating {
  readonly unit: number;
  readonly unitId: string;
  readonly subject: string;
  readonly year: number;
  readonly grade: number | null;
  /** From one of our runs, this is the unshrunk effect. */
  readonly value: number;
  readonly se: number;
  readonly students: number;
  readonly percentile: number;
  readonly multiYear: number;
  readonly multiYearSe: number;
  /** MISSING unless the unit had students in exactly one school. */
  readonly school: number;
}

/** One unit's results in one subject, a year at a time and in order. */
export type History = readonly Rating[];

export function getFileRatings({ ratings, ids }: Panel): Rating[] {
  if (!ratings) throwInsufficientData("The data has no ratings file.");
  const rows: Rating[] = [];
  for (let row = 0; row < ratings.length; row++) {
    if (ratings.setAside[row] !== USABLE) continue;
    const grade = ratings.grade?.[row] ?? MISSING;
    rows.push({
      unit: ratings.unit[row],
      unitId: ids.ratedUnits[ratings.unit[row]],
      subject: ids.subjects[ratings.subject[row]],
      year: ratings.year[row],
      grade: grade === MISSING ? null : toNullableGrade(grade),
      value: ratings.estimate[row],
      se: ratings.se?.[row] ?? NaN,
      students: ratings.students?.[row] ?? NaN,
      percentile: ratings.percentile?.[row] ?? NaN,
      multiYear: ratings.multiYearEstimate?.[row] ?? NaN,
      multiYearSe: ratings.multiYearSe?.[row] ?? NaN,
      school: MISSING,
    });
  }
  return rows;
}

export function getRunRatings(
  { estimates, subject }: ModelResult,
  field: "raw" | "estimate" = "raw",
): Rating[] {
  const toDate = new Map<number, Estimate>();
  for (const row of estimates)
    if (row.span === "to-date") toDate.set(packUnitYear(row.unit, row.lastYear), row);
  return estimates.flatMap((row) => {
    const { unit, unitId, span, year, grade, rawSe, students, percentile, schools } = row;
    const value = row[field];
    if (span !== "year" || year === null || value === null) return [];
    const multiYear = toDate.get(packUnitYear(unit, year));
    return {
      unit,
      unitId,
      subject,
      year,
      grade,
      value,
      se: rawSe ?? NaN,
      students,
      percentile: percentile ?? NaN,
      multiYear: multiYear?.estimate ?? NaN,
      multiYearSe: multiYear?.se ?? NaN,
      school: schools.length === 1 ? schools[0] : MISSING,
    };
  });
}

/** One number for a pair, since years fit in 16 bits. */
export function packUnitYear(unit: number, year: number): number {
  return unit * 2 ** 16 + year;
}

/** Each unit's ratings of one subject, with the grades of a year averaged. */
export function groupIntoHistories(ratings: readonly Rating[]): History[] {
  const ordered = ratings.toSorted((a, b) => a.unit - b.unit || a.year - b.year);
  return Array.from(Map.groupBy(ordered, ({ unit }) => unit).values(), (rows) =>
    Array.from(Map.groupBy(rows, ({ year }) => year).values(), averageGrades),
  );
}

export function isKnown(value: number): boolean {
  return !Number.isNaN(value);
}

/** By students, or equally where the counts are not given. */
function averageGrades(grades: readonly Rating[]): Rating {
  if (grades.length === 1) return grades[0];
  const rated = grades.filter(({ value }) => isKnown(value));
  const weights = rated.every(({ students }) => students > 0)
    ? rated.map(({ students }) => students)
    : rated.map(() => 1);
  const total = sum(weights);
  return {
    ...(grades.find(({ multiYear }) => isKnown(multiYear)) ?? grades[0]),
    grade: null,
    value: sum(rated.map(({ value }, i) => weights[i] * value)) / total,
    se: Math.sqrt(sum(rated.map(({ se }, i) => (weights[i] * se) ** 2))) / total,
    students: sum(rated.map(({ students }) => students)),
    percentile: NaN,
    school: grades.every(({ school }) => school === grades[0].school) ? grades[0].school : MISSING,
  };
}

/** Histories without the years that have no annual result. */
export function buildAnnualHistories(ratings: readonly Rating[], subject: string): History[] {
  const rated = ratings.filter(({ value }) => isKnown(value));
  if (rated.length === 0) throwInsufficientData(`There are no annual ${subject} results.`);
  return groupIntoHistories(rated);
}
