import type { Panel } from "../panel/index.ts";
import { annualDetails } from "./annual/details.ts";
import { cohortDetails } from "./cohort/details.ts";
import { describeGradeBand, listFirstGrades } from "./cohort/grade-bands.ts";
import type { ModelDefinition } from "./common/model-fit.ts";

/** A setting whose values give runs of one model that are published side by side. */
interface Variants {
  readonly setting: string;
  /** The values that `panel` supports in `subject`. */
  list(panel: Panel, subject: string): number[];
  describe(value: number): string;
}

const GRADE_BANDS: Variants = { setting: "firstGrade", list: listFirstGrades, describe: describeGradeBand };

/** A release's default plan has the annual, composite and cohort models of every unit kind. */
export function isInDefaultPlan({ details }: ModelDefinition): boolean {
  return details === annualDetails || details === cohortDetails;
}

export function getVariants({ details }: ModelDefinition): Variants | null {
  return details === cohortDetails ? GRADE_BANDS : null;
}
