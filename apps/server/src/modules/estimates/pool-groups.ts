import { sumBy, Z_95 } from "@chalkline/estimation/internal";
import type { SchoolGroup } from "../runs/worker-api.ts";

/** The statistics of the union of disjoint groups, recovered from each one's count, mean and standard error. */
function combineGroups(parts: readonly SchoolGroup[]): SchoolGroup {
  const students = sumBy(parts, (part) => part.students);
  const computeMean = (getValue: (part: SchoolGroup) => number): number =>
    sumBy(parts, (part) => part.students * getValue(part)) / students;
  const growth = computeMean((part) => part.growth);
  const sumOfSquares = sumBy(
    parts,
    (part) => part.students * ((part.students - 1) * (part.se ?? 0) ** 2 + (part.growth - growth) ** 2),
  );
  const se = students > 1 ? Math.sqrt(sumOfSquares / (students - 1) / students) : null;
  const achievement = computeMean((part) => part.achievement ?? NaN);
  return {
    ...parts[0],
    students,
    growth,
    se,
    lower: se === null ? null : growth - Z_95 * se,
    upper: se === null ? null : growth + Z_95 * se,
    achievement: Number.isNaN(achievement) ? null : achievement,
    // A median cannot be recovered from the parts' medians.
    medianSgp: null,
  };
}

/** Pools several schools' groups. The result is ordered by year, and keeps each dimension's groups together. */
export function poolGroups(groups: readonly SchoolGroup[]): SchoolGroup[] {
  const partitions = Map.groupBy(groups, ({ year, dimension }) => `${year} ${dimension}`);
  return [...partitions.values()]
    .flatMap((partition) => Array.from(Map.groupBy(partition, ({ group }) => group).values(), combineGroups))
    .sort((a, b) => a.year - b.year);
}
