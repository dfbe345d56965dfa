import chiSquareCdf from "@stdlib/stats-base-dists-chisquare-cdf";
import { sumColumnsByGroup, toGroups, type CategoryTerm } from "../../regression/index.ts";
import { buildAttributeTerms, computeDenseCodes, gatherCodes } from "../../sample/index.ts";
import { sumBy } from "../../statistics/index.ts";
import { throwInsufficientData } from "../common/skipped-analyses.ts";
import { isKnown } from "../common/ratings.ts";
import { gatherStaffValues } from "../common/staff.ts";
import type { Classrooms } from "./classrooms.ts";

/** Not `iep`: schools group those students on purpose, whatever else they do. */
const ASSIGNMENT_COLUMNS = ["gender", "ethnicity", "frl", "ell", "parent_education"];

type LinkPredicate = (link: number) => boolean;

/** Schools' years whose principal is not the one of the year before. */
export function createNewPrincipalFilter(classrooms: Classrooms): LinkPredicate {
  const { codes, schools, years } = indexSchoolYears(classrooms);
  const [now, before] = [years, years.map((year) => year - 1)].map((when) =>
    gatherStaffValues(classrooms.sample.panel, "schools", "principal_id", schools, when),
  );
  return (link) =>
    isKnown(now[codes[link]] + before[codes[link]]) && now[codes[link]] !== before[codes[link]];
}

/** Schools' years in which no characteristic differs between a grade's classes by more than chance would make it. */
export function createRandomAssignmentFilter(classrooms: Classrooms, level: number): LinkPredicate {
  const { sample, rows, share, teacherYear } = classrooms;
  const { attributes, grade } = sample.panel.scores;
  const terms = [...attributes]
    .filter(([name]) => ASSIGNMENT_COLUMNS.includes(name))
    .flatMap(([name, column]) => buildAttributeTerms(name, column, rows))
    .filter((term): term is CategoryTerm => "codes" in term);
  if (terms.length === 0)
    throwInsufficientData(
      `Tests of random assignment need one of the columns ${ASSIGNMENT_COLUMNS.join(", ")}.`,
    );

  const { codes: schoolYear, schools } = indexSchoolYears(classrooms);
  const cohorts = computeDenseCodes([schoolYear, gatherCodes(grade, rows)]).codes;
  const classes = computeDenseCodes([cohorts, teacherYear, classrooms.classes]);
  const classesByCohort = [
    ...Map.groupBy(classes.first.keys(), (item) => cohorts[classes.first[item]]).values(),
  ];
  const fails = new Uint8Array(schools.length);
  for (const term of terms) {
    const counts = sumColumnsByGroup([term], share, toGroups(classes.codes));
    const width = term.levels.length;
    const totals = Array.from(schools, () => ({ chiSquare: 0, df: 0 }));
    for (const members of classesByCohort) {
      const { chiSquare, df } = computeChiSquare(
        members.map((item) => [...counts.subarray(item * width, (item + 1) * width)]),
      );
      const total = totals[schoolYear[classes.first[members[0]]]];
      total.chiSquare += chiSquare;
      total.df += df;
    }
    totals.forEach(
      ({ chiSquare, df }, i) => (fails[i] |= Number(df > 0 && 1 - chiSquareCdf(chiSquare, df) < level)),
    );
  }
  return (link) => fails[schoolYear[link]] === 0;
}

/** Pearson's statistic for a table of counts, without its empty columns. */
function computeChiSquare(table: readonly number[][]): { chiSquare: number; df: number } {
  const rowTotals = table.map((row) => sumBy(row, (count) => count));
  const columnTotals = table[0].map((_, j) => sumBy(table, (row) => row[j]));
  const total = sumBy(rowTotals, (count) => count);
  const chiSquare = sumBy(table, (row, i) =>
    sumBy(row, (count, j) => {
      const expected = (rowTotals[i] * columnTotals[j]) / total;
      return expected > 0 ? (count - expected) ** 2 / expected : 0;
    }),
  );
  return { chiSquare, df: (table.length - 1) * (columnTotals.filter((count) => count > 0).length - 1) };
}

function indexSchoolYears({ sample, rows }: Classrooms): Record<"codes" | "schools" | "years", Int32Array> {
  const [schools, years] = [
    gatherCodes(sample.panel.scores.school, rows),
    gatherCodes(sample.panel.scores.year, rows),
  ];
  const { codes, first } = computeDenseCodes([schools, years]);
  return { codes, schools: gatherCodes(schools, first), years: gatherCodes(years, first) };
}
