import { formatIdentifier } from "../format.ts";
import type { Estimate } from "../types.ts";
import { LEVELS } from "./levels.ts";

interface Group {
  readonly dimension: string;
  readonly group: string;
}

const DIMENSIONS = new Map([
  ["prior achievement", "Earlier score"],
  ["frl", "Free or reduced-price lunch"],
  ["ell", "English learner"],
  ["iep", "Special education"],
]);

function formatDimensionName({ dimension }: Group): string {
  return DIMENSIONS.get(dimension) ?? formatIdentifier(dimension);
}

export function formatGroupName(row: Group): string {
  if (row.dimension === "all") return "All students";
  return `${formatDimensionName(row)}: ${row.group || "not recorded"}`;
}

/** Groups have no five levels: a group is called apart from expected only when its whole range is. */
export function classifyGroup({ lower, upper }: Pick<Estimate, "lower" | "upper">): {
  label: string;
  colour: string;
  meaning: string;
} {
  if (lower !== null && lower > 0) return { ...LEVELS.WELL_ABOVE, label: "Clearly above" };
  if (upper !== null && upper < 0) return { ...LEVELS.WELL_BELOW, label: "Clearly below" };
  return { ...LEVELS.EXPECTED, label: "Too close to tell" };
}
