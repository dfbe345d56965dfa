import type { Generalizability } from "./details.ts";
import type { CohortSettings } from "./settings.ts";

/** Upper bound of the search for `cohortsForG` and `cohortsForPhi`, which are null beyond it. */
const MAX_COHORTS = 1000;

/** G and Φ with the data's own numbers of cohorts and students, and with others. */
export function computeGeneralizability(
  variances: ReadonlyMap<string, number>,
  observed: { readonly cohorts: number; readonly students: number },
  { targetReliability: target, projectedCohorts, projectedStudents }: CohortSettings,
): Generalizability {
  const [school, cohortSchool, residual, student, cohort] = [
    "school",
    "cohortSchool",
    "residual",
    "student",
    "cohort",
  ].map((name) => variances.get(name) ?? 0);
  const computeReliability = (cohorts: number, students: number): { g: number; phi: number } => {
    const relativeError = cohortSchool / cohorts + residual / (students * cohorts);
    const absoluteError = relativeError + student / students + cohort / cohorts;
    return { g: school / (school + relativeError), phi: school / (school + absoluteError) };
  };
  const listCounts = (max: number): number[] => Array.from({ length: max }, (_, i) => i + 1);
  const findMinCohorts = (kind: "g" | "phi"): number | null =>
    listCounts(MAX_COHORTS).find(
      (cohorts) => computeReliability(cohorts, observed.students)[kind] >= target,
    ) ?? null;

  const sizes = [...new Set([observed.students, ...projectedStudents])].sort((a, b) => a - b);
  return {
    ...computeReliability(observed.cohorts, observed.students),
    ...observed,
    target,
    cohortsForG: findMinCohorts("g"),
    cohortsForPhi: findMinCohorts("phi"),
    decisionStudy: sizes.flatMap((students) =>
      listCounts(projectedCohorts).map((cohorts) => ({
        cohorts,
        students,
        observedSize: students === observed.students,
        ...computeReliability(cohorts, students),
      })),
    ),
  };
}
