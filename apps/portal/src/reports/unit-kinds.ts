import type { Estimate } from "./fragments.ts";

interface UnitKindView {
  /** The path under which each unit's report is served. */
  readonly route: string;
  /** Whether units of this kind belong to a school, whose pages list them and precede them in breadcrumbs. */
  readonly isWithinSchool: boolean;
  /** Whether a correction can add, remove or move a student's link to the unit. */
  readonly hasRosterLinks: boolean;
  readonly wrapsName: boolean;
}

/** How pages treat each unit kind. Its nouns are in `UNIT_NOUNS`. */
export const UNIT_KIND_VIEWS: Record<Estimate["unitKind"], UnitKindView> = {
  TEACHER: { route: "/teachers", isWithinSchool: true, hasRosterLinks: true, wrapsName: false },
  SCHOOL: { route: "/schools", isWithinSchool: false, hasRosterLinks: false, wrapsName: true },
  DISTRICT: { route: "/districts", isWithinSchool: false, hasRosterLinks: false, wrapsName: true },
};
