import {
  ESTIMATE_COLUMNS,
  type EstimateColumnName,
  type EstimateColumnType,
  type FittedRun,
  type GroupGrowth,
  computeGrowthByGroup,
  listUnratedUnits,
  UNIT_KIND_DEFINITIONS,
} from "@chalkline/estimation/internal";
import { computePseudonym } from "../../core/access/pseudonyms.ts";
import type { ColumnType } from "../../platform/database/copy-format.ts";
import type { Estimate, SchoolGrowth } from "../../platform/database/prisma.ts";
import { packGroups } from "./growth-record.ts";
import { createRowTemplate } from "./integrity.ts";

const STORED_TYPES: Record<EstimateColumnType, ColumnType> = {
  id: "text",
  text: "text",
  span: "text",
  level: "text",
  int: "int",
  float: "float",
};

/** `Pick` fails to compile if the Prisma model lacks one of the estimate columns. */
type StoredValues = Pick<Estimate, EstimateColumnName>;

export const ESTIMATE_TYPES: Record<keyof Estimate, ColumnType> = {
  runId: "uuid",
  position: "int",
  rated: "bool",
  unitKind: "text",
  unit: "int",
  unitKey: "text",
  unitName: "text",
  schools: "int[]",
  schoolIds: "text[]",
  ...(Object.fromEntries(ESTIMATE_COLUMNS.map(({ name, type }) => [name, STORED_TYPES[type]])) as Record<
    EstimateColumnName,
    ColumnType
  >),
  percentile: "real",
  percentileLower: "real",
  percentileUpper: "real",
};

/** A model leaves out the added columns that it does not compute. */
const NULL_ROW = createRowTemplate(Object.keys(ESTIMATE_TYPES)) as StoredValues;

export const SCHOOL_GROWTH_TYPES: Record<keyof SchoolGrowth, ColumnType> = {
  runId: "text",
  schoolId: "text",
  groups: "text",
};

export function buildEstimateRows(runId: string, fitted: FittedRun, pseudonymKey: Uint8Array): Estimate[] {
  const { panel } = fitted;
  const { unitKind, estimates } = fitted.run.result;
  const names = UNIT_KIND_DEFINITIONS[unitKind].getNames(panel);
  const ids = UNIT_KIND_DEFINITIONS[unitKind].getIds(panel);
  const keys = ids.map((id) => computePseudonym(pseudonymKey, unitKind, id));
  return [...estimates, ...listUnratedUnits(fitted)].map((estimate, position) => {
    const row = Object.assign({ ...NULL_ROW }, estimate) as Estimate;
    row.runId = runId;
    row.position = position;
    row.rated = position < estimates.length;
    row.unitKind = unitKind;
    row.unitKey = keys[estimate.unit];
    row.unitName = names[estimate.unit];
    row.schoolIds = estimate.schools.map((school) => panel.ids.schools[school]);
    return row;
  });
}

/** The rows are in the byte order of `schoolId`. */
export function buildSchoolGrowthRows(runId: string, fitted: FittedRun): SchoolGrowth[] {
  const { subjects, schools } = fitted.panel.ids;
  // A composite's groups, less those of one subject, would give away the other subject's suppressed ones.
  if (!subjects.includes(fitted.run.result.subject)) return [];
  const bySchool = schools.map((schoolId) => ({ schoolId, groups: new Array<GroupGrowth>() }));
  for (const group of computeGrowthByGroup(fitted)) bySchool[group.school].groups.push(group);
  return bySchool
    .filter(({ groups }) => groups.length > 0)
    .sort((a, b) => Buffer.from(a.schoolId).compare(Buffer.from(b.schoolId)))
    .map(({ schoolId, groups }): SchoolGrowth => ({ runId, schoolId, groups: packGroups(groups) }));
}
