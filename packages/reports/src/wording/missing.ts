import { formatSchoolYear } from "../format.ts";
import type { UnitKind } from "../types.ts";
import { UNIT_NOUNS } from "./names.ts";

export interface MissingReason {
  readonly title: string;
  readonly text: string;
}

/**
 * Why a school has none of `results`, such as "results by cohort".
 * `isPublishedElsewhere` is whether a published run gives such results, but has no row for this school.
 */
export function describeMissingResults(
  results: string,
  isPublishedElsewhere: boolean,
  requirement: string,
): MissingReason {
  return isPublishedElsewhere
    ? {
        title: `This school has no ${results}`,
        text: `They are published for other schools, but cover none of this school's students. ${requirement}`,
      }
    : {
        title: `No ${results} are published`,
        text: `${requirement} An administrator can run and publish them.`,
      };
}

/** For a unit that has no row in `year`, not even an unrated one. A forecast's year needs no scores. */
export function describeMissingYear(year: number, unitKind: UnitKind, isForecast: boolean): string {
  const missing = `No result is shown for ${formatSchoolYear(year)}, the latest year published.`;
  const noun = UNIT_NOUNS[unitKind].singular.toLowerCase();
  return isForecast
    ? missing
    : `${missing} The data that you can see has no scores for this ${noun} on that year's tests.`;
}
