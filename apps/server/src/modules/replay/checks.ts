import { checkMultiYearRatings, type ModelResult } from "@chalkline/estimation/internal";

export interface ResultCheck {
  readonly name: string;
  readonly passed: boolean;
  readonly detail: string;
}

/** The publication checks that depend only on the model's result. */
export function checkModelResult(result: ModelResult): ResultCheck[] {
  const { converged } = result.summary;
  const ratingChecks = checkMultiYearRatings(result).filter(({ ran }) => ran);
  return [
    {
      name: "convergence",
      passed: converged,
      detail: `The fit ${converged ? "converged" : "did not converge"}.`,
    },
    ...ratingChecks.map(({ check, findings }) => ({
      name: check,
      passed: findings === 0,
      detail: `${findings || "No"} multi-year ratings fail the ${check} check.`,
    })),
  ];
}
