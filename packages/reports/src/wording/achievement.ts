import { computeNormalCdf } from "@chalkline/estimation/internal";
import { formatOrdinal } from "../format.ts";

export const ACHIEVEMENT_AXIS = "Achievement: average score (standard deviations)";

/** The percentile of a mean standardised score among students, if scores are normal. It is between 1st and 99th. */
export function formatAchievement(achievement: number): string {
  const percentile = Math.min(99, Math.max(1, 100 * computeNormalCdf(achievement)));
  return `${formatOrdinal(percentile)} percentile`;
}

export function describeAchievement(achievement: number): string {
  return `These students' average score was at about the ${formatAchievement(achievement)} of all who took the same tests. That is how high they scored, not how much they grew.`;
}

export const PERCENTILE_MEANING =
  "A student at the 60th growth percentile scored higher than 60% of students with the same earlier scores. Typical growth is 50. It does not allow for students' background or for test error.";
