import { toFiniteOrNull } from "../../statistics/index.ts";
import type { Rating } from "./ratings.ts";

/** The layout of a ratings file, in which a run's ratings can be audited like anyone else's. */
export const RATINGS_FILE_COLUMNS: Readonly<Record<string, (rating: Rating) => string | number | null>> = {
  unit_id: ({ unitId }) => unitId,
  subject: ({ subject }) => subject,
  year: ({ year }) => year,
  grade: ({ grade }) => grade,
  estimate: ({ value }) => value,
  se: ({ se }) => toFiniteOrNull(se),
  students: ({ students }) => students,
  percentile: ({ percentile }) => toFiniteOrNull(percentile),
  multi_year_estimate: ({ multiYear }) => toFiniteOrNull(multiYear),
  multi_year_se: ({ multiYearSe }) => toFiniteOrNull(multiYearSe),
};
