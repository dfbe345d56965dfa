import { GROWTH_LEVELS, SPANS, UNIT_KINDS } from "@chalkline/estimation/internal";
import { registerEnum } from "../../platform/graphql/enums.ts";

export const UnitKind = registerEnum("UnitKind", UNIT_KINDS, "Whose effect is estimated.");
export const Span = registerEnum("Span", SPANS, "One year, that year with all earlier ones, or all years.");
export const GrowthLevel = registerEnum(
  "GrowthLevel",
  GROWTH_LEVELS,
  "How far growth is from the average, cut at 1 and 2 standard errors on either side.",
);
