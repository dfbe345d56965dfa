import * as z from "zod";
import type { Trace } from "../results/trace.ts";
import { gatherCodes } from "../arrays/gather.ts";
import { requireRows, type GrowthSample } from "./growth.ts";
import { groupLinks, keepGroups, type GroupedLinks, type LinkGroups } from "./link-groups.ts";
import { gatherClassCodes, linkUnits } from "./links.ts";
import { ROW_STATUS, KEPT } from "./reasons.ts";

export interface ClassRules {
  readonly excludeSpecialEducation: boolean;
  readonly minStudents: number;
}

/** The settings for these rules, with a model's own defaults. */
export function createClassSettings(defaults: ClassRules): {
  minStudents: z.ZodDefault<z.ZodInt>;
  excludeSpecialEducation: z.ZodDefault<z.ZodBoolean>;
} {
  return {
    minStudents: z
      .int()
      .min(1)
      .default(defaults.minStudents)
      .describe("The fewest students that a teacher needs in a year."),
    excludeSpecialEducation: z
      .boolean()
      .default(defaults.excludeSpecialEducation)
      .describe("Leave out classes made up only of students with an IEP."),
  };
}

/** Students with one teacher, in classes ordered by teacher and year. */
export function linkClasses(sample: GrowthSample, rules: ClassRules, trace: Trace): GroupedLinks {
  const { panel, tracker } = sample;
  const links = linkUnits(sample, "teacher", { soleTeachers: true }, trace);
  const years = gatherCodes(panel.scores.year, links.row);
  const classes = groupLinks(links, [links.unit, years, gatherClassCodes(panel, links)]);

  const statuses = new Uint8Array(classes.sizes.length).fill(KEPT);
  if (rules.excludeSpecialEducation) markSpecialEducation(sample, classes, statuses);
  markSmallYears(classes, years, statuses, rules.minStudents);
  const kept = keepGroups(classes, statuses, tracker);
  tracker.record(trace, {
    name: "form-classes",
    description: "Formed classes, and left out those that the model's rules exclude.",
    details: { classes: kept.starts.length - 1, "fewest students in a teacher's year": rules.minStudents },
  });
  requireRows([sample]);
  return kept;
}

function markSpecialEducation(
  { panel }: GrowthSample,
  { row, codes }: LinkGroups,
  statuses: Uint8Array,
): void {
  const iep = panel.scores.attributes.get("iep");
  if (iep?.kind !== "factor" || !iep.labels.includes("yes")) return;
  const yes = iep.labels.indexOf("yes");
  statuses.fill(ROW_STATUS.specialEducation);
  for (let i = 0; i < row.length; i++)
    if (statuses[codes[i]] !== KEPT && iep.codes[row[i]] !== yes) statuses[codes[i]] = KEPT;
}

function markSmallYears(
  { unit, first, sizes }: LinkGroups,
  years: Int32Array,
  statuses: Uint8Array,
  minStudents: number,
): void {
  for (let start = 0, end = 0; start < statuses.length; start = end) {
    const teacher = unit[first[start]];
    const year = years[first[start]];
    let students = 0;
    for (; end < statuses.length && unit[first[end]] === teacher && years[first[end]] === year; end++)
      if (statuses[end] === KEPT) students += sizes[end];
    if (students >= minStudents) continue;
    for (let group = start; group < end; group++)
      if (statuses[group] === KEPT) statuses[group] = ROW_STATUS.tooSmall;
  }
}
