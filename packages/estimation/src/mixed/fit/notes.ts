import type { RandomEffect } from "../common/result.ts";

function buildBoundaryNote({ group, columns, covariance }: RandomEffect): string {
  if (columns.length > 1 && covariance.some((row) => row.some((entry) => entry !== 0))) {
    return (
      `The effects of ${group} (${columns.join(", ")}) are perfectly correlated, or one has no variance. ` +
      "The data supports fewer random effects than the model has."
    );
  }
  return `The variance of ${group} (${columns.join(", ")}) is estimated at zero: its levels differ no more than chance explains.`;
}

export function buildFitNotes(
  random: readonly RandomEffect[],
  converged: boolean,
  isFlat: boolean,
): string[] {
  if (!converged)
    return ["The search for the variances did not converge, so these figures must not be used."];
  const notes = random.filter(({ singular }) => singular).map(buildBoundaryNote);
  if (notes.length > 0 || !isFlat) return notes;
  return [
    "The data cannot tell some of the variances and covariances apart, so other values of them fit just as well. " +
      "The likelihood and the fixed effects are not affected.",
  ];
}
