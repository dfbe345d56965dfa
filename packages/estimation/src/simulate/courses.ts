import { SIMULATED_SUBJECTS, type SimulationSettings } from "./settings.ts";

/** A test of the highest grade only, which measures a weighted sum of achievement in `SIMULATED_SUBJECTS`. */
export interface SimulatedCourse {
  readonly subject: string;
  readonly loadings: readonly number[];
  readonly hasGrade: boolean;
}

export const SIMULATED_COURSES: readonly SimulatedCourse[] = [
  { subject: "science", loadings: [0.5, 0.5], hasGrade: true },
  { subject: "algebra", loadings: [0.85, 0.15], hasGrade: false },
];

export function listCourses({ courses }: SimulationSettings): SimulatedCourse[] {
  return SIMULATED_COURSES.slice(0, courses);
}

/** `SIMULATED_SUBJECTS`, then the courses: the order of a student-year's scores. */
export function listTestedSubjects(settings: SimulationSettings): string[] {
  return [...SIMULATED_SUBJECTS, ...listCourses(settings).map(({ subject }) => subject)];
}

export function isHighestGrade(grade: number, { firstGrade, grades }: SimulationSettings): boolean {
  return grade === firstGrade + grades - 1;
}

/** Each course's value, from `subjectValues` in the order of `SIMULATED_SUBJECTS`. */
export function computeCourseValues(
  subjectValues: readonly number[],
  settings: SimulationSettings,
): number[] {
  return listCourses(settings).map(({ loadings }) =>
    loadings.reduce((total, loading, subject) => total + loading * subjectValues[subject], 0),
  );
}
