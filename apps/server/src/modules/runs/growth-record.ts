import { deflateRawSync, inflateRawSync } from "node:zlib";
import { type GroupGrowth, Z_95 } from "@chalkline/estimation/internal";

export type SchoolGroup = Omit<GroupGrowth, "school" | "achievement"> & {
  /** Null in a run that version 0.1.0 stored. */
  readonly achievement: number | null;
};

/** A group as version 0.1.0 stored it, in a JSON array. */
type LegacyGroup = [number, string, string, number, number, number | null, number | null, number | null];

/** An array for each property. `growth`, `se` and `achievement` are integers, in units of 1 / `SCALE`. */
type GroupColumns = {
  readonly [Name in Exclude<keyof SchoolGroup, "lower" | "upper">]: GroupGrowth[Name][];
};

/** Six decimals: far below any group's standard error, and a third of the length of a full double. */
const SCALE = 1e6;

/** Serialises groups as deflated JSON columns in base64, since a state has 140,000 in each run. */
export function packGroups(groups: readonly GroupGrowth[]): string {
  const columns: GroupColumns = {
    year: groups.map(({ year }) => year),
    dimension: groups.map(({ dimension }) => dimension),
    group: groups.map(({ group }) => group),
    students: groups.map(({ students }) => students),
    growth: groups.map(({ growth }) => Math.round(growth * SCALE)),
    se: groups.map(({ se }) => se && Math.round(se * SCALE)),
    achievement: groups.map(({ achievement }) => Math.round(achievement * SCALE)),
    medianSgp: groups.map(({ medianSgp }) => medianSgp),
  };
  return deflateRawSync(JSON.stringify(columns), { level: 2 }).toString("base64");
}

export function unpackGroups(packed: string): SchoolGroup[] {
  if (packed.startsWith("[")) return (JSON.parse(packed) as LegacyGroup[]).map(unpackLegacyGroup);
  const columns = JSON.parse(inflateRawSync(Buffer.from(packed, "base64")).toString()) as GroupColumns;
  return columns.year.map((year, index) => {
    const growth = columns.growth[index];
    const se = columns.se[index];
    const computeBound = (z: number): number | null =>
      se === null ? null : Math.round(growth + z * se) / SCALE;
    return {
      year,
      dimension: columns.dimension[index],
      group: columns.group[index],
      students: columns.students[index],
      growth: growth / SCALE,
      se: se && se / SCALE,
      lower: computeBound(-Z_95),
      upper: computeBound(Z_95),
      achievement: columns.achievement[index] / SCALE,
      medianSgp: columns.medianSgp[index],
    };
  });
}

function unpackLegacyGroup([
  year,
  dimension,
  group,
  students,
  growth,
  se,
  lower,
  upper,
]: LegacyGroup): SchoolGroup {
  return { year, dimension, group, students, growth, se, lower, upper, achievement: null, medianSgp: null };
}
