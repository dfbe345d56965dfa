import type { Panel } from "../../panel/index.ts";
import { computeMean } from "../../statistics/index.ts";
import type { History } from "../common/ratings.ts";
import { gatherStaffValues, gatherTeacherValues } from "../common/staff.ts";
import type { TenureSettings } from "./schema.ts";

/** A teacher's mean effect over their first years in the classroom. */
export interface EarlyRecord {
  readonly unit: number;
  readonly value: number;
  readonly lastYear: number;
}

/** Some districts count a novice's experience as 0, and others as 1. */
export function detectExperienceOrigin({ teacherYears }: Panel): number {
  const experience = teacherYears?.attributes.get("experience");
  return experience?.kind === "numeric" && !experience.values.some((years) => years < 1) ? 1 : 0;
}

/** For the teachers who have a result in each of their first `window` years. */
export function buildEarlyRecords(
  panel: Panel,
  histories: readonly History[],
  window: number,
): EarlyRecord[] {
  const experience = gatherTeacherValues(panel, "experience", histories.flat());
  const end = detectExperienceOrigin(panel) + window;
  let next = 0;
  return histories.flatMap((history) => {
    const early = history.filter(() => experience[next++] < end).slice(0, window);
    if (early.length < window) return [];
    return {
      unit: early[0].unit,
      value: computeMean(early.map(({ value }) => value)),
      lastYear: early[window - 1].year,
    };
  });
}

/** By the teachers file's own flag where it has one, and otherwise by years of service. */
export function areTenured(
  panel: Panel,
  teachers: ArrayLike<number>,
  years: ArrayLike<number>,
  { yearsToTenure }: TenureSettings,
): boolean[] {
  const columns = panel.teacherYears?.attributes;
  const flag = columns?.get("tenured");
  const gatherColumn = (name: string): number[] => [
    ...gatherStaffValues(panel, "teachers", name, teachers, years),
  ];
  if (flag?.kind === "factor") return gatherColumn("tenured").map((code) => flag.labels[code] === "yes");
  const service = columns?.has("district_experience") ? "district_experience" : "experience";
  return gatherColumn(service).map((served) => served >= detectExperienceOrigin(panel) + yearsToTenure);
}
