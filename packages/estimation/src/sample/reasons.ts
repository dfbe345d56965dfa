import { SET_ASIDE_REASONS } from "../panel/index.ts";

/** Why a model leaves a score out, in the order of the steps that do so, and what that means for a unit. */
const EXCLUSIONS = {
  noScore: ["no score", "The students have no score."],
  noSpread: ["test has no spread", "Everyone who took the test has the same score."],
  notEnrolled: ["not enrolled", "The students are not marked as enrolled."],
  skippedYear: ["no testing the year before", "There was no testing the year before."],
  noPrior: ["no prior score", "The students have no score from the year before to measure growth from."],
  irregularGrade: ["irregular grade progression", "The students repeated or skipped a grade."],
  noOtherPrior: [
    "no prior score in the other subject",
    "The students have no score from the year before in the other subject.",
  ],
  noSecondPrior: ["no score two years earlier", "The students have no scores from two years earlier."],
  outsideCohort: ["not an outcome grade", "The students are not in the grades that the model follows."],
  incompleteCohort: [
    "not tested in all three grades",
    "The students were not tested in three successive grades and years.",
  ],
  changedSchool: ["changed school", "The students changed school between the last two grades."],
  noTeacher: ["no teacher", "The students are linked to no teacher."],
  severalTeachers: ["several teachers", "The students had several teachers, and this model needs one."],
  specialEducation: ["special-education class", "Classes made up only of students with an IEP are left out."],
  tooSmall: ["group too small", "Too few students could be counted for a sound estimate."],
  tooLarge: ["group too large", "More students were counted than the settings allow."],
  noComparison: ["no comparison group", "Too few others could be compared in the same grade and year."],
  notIdentified: ["slopes not identified", "The grade's scores do not determine how prior scores matter."],
  noDistrict: ["no district", "The students' scores name no district."],
  smallCohort: [
    "too few students with the same tests",
    "Too few students took the same sequence of tests for a sound comparison.",
  ],
  tooFewPredictors: [
    "too few earlier scores",
    "The students have too few earlier scores to measure growth from.",
  ],
  noPredictors: [
    "no common earlier test",
    "No earlier test was taken by half of the students who took this one.",
  ],
} as const;

export type Exclusion = keyof typeof EXCLUSIONS;

/** Row status: `KEPT`, `UNREAD` or an index into `REASONS`. */
export const UNREAD = 254;
export const KEPT = 255;

/** Starts with intake's reasons, so that a `setAside` value is also a row status. */
export const REASONS: readonly string[] = [
  ...SET_ASIDE_REASONS,
  ...Object.values(EXCLUSIONS).map(([reason]) => reason),
];

export const ROW_STATUS = Object.fromEntries(
  Object.keys(EXCLUSIONS).map((name, i) => [name, SET_ASIDE_REASONS.length + i]),
) as Readonly<Record<Exclusion, number>>;

const DESCRIPTIONS = Object.values(EXCLUSIONS).map(([, description]) => description);

export function describeRowStatus(status: number): string {
  if (status < SET_ASIDE_REASONS.length) return `The students' rows were set aside: ${REASONS[status]}.`;
  return DESCRIPTIONS[status - SET_ASIDE_REASONS.length];
}
