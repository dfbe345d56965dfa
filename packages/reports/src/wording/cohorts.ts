import { formatCount, formatPlural } from "../format.ts";

interface CohortsNeeded {
  /** The students in a typical cohort. */
  readonly students: number;
  /** Null if no number of cohorts reaches the target reliability. */
  readonly cohortsForG: number | null;
  readonly cohortsForPhi: number | null;
}

/** What each generalizability coefficient is the reliability of. */
export const RELIABILITY_USES = {
  g: "Comparing with other schools",
  phi: "Judging against a fixed standard",
};

/** What a decision study means for a school that has results for `cohortCount` cohorts. */
export function describeCohortReliability(
  cohortCount: number,
  { students, cohortsForG, cohortsForPhi }: CohortsNeeded,
): string[] {
  const describeUse = (use: string, needed: number | null): string => {
    if (needed === null) return `${use} is not reliable with any number of cohorts.`;
    const verdict = cohortCount >= needed ? "has enough" : `needs ${formatCount(needed - cohortCount)} more`;
    return `${use} takes ${formatPlural(needed, "cohort")} to be reliable, so this school ${verdict}.`;
  };
  return [
    `This school has results for ${formatPlural(cohortCount, "cohort")}.`,
    ...(cohortsForG === cohortsForPhi
      ? [describeUse(`${RELIABILITY_USES.g} or ${RELIABILITY_USES.phi.toLowerCase()}`, cohortsForG)]
      : [describeUse(RELIABILITY_USES.g, cohortsForG), describeUse(RELIABILITY_USES.phi, cohortsForPhi)]),
    `That is for a typical cohort of ${formatPlural(Math.round(students), "student")}. Smaller cohorts take longer.`,
  ];
}
