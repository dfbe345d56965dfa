import {
  type Column,
  type ModelResult,
  type Panel,
  UNIT_KIND_DEFINITIONS,
  type UnitYearTable,
} from "@chalkline/estimation/internal";

export type Pseudonym = (kind: "student" | "teacher" | "class" | "principal", id: string) => string;

function pseudonymisePrincipals(table: UnitYearTable, pseudonym: Pseudonym): UnitYearTable {
  const attributes = new Map<string, Column>(table.attributes);
  const principals = attributes.get("principal_id");
  if (principals?.kind === "factor") {
    const labels = principals.labels.map((id) => pseudonym("principal", id));
    attributes.set("principal_id", { ...principals, labels });
  }
  return { ...table, attributes };
}

/** The same rows in the same order, with no person's id or name. Ratings are left out: no model reads them. */
export function pseudonymisePanel(panel: Panel, pseudonym: Pseudonym): Panel {
  return {
    ...panel,
    ids: {
      ...panel.ids,
      students: panel.ids.students.map((id) => pseudonym("student", id)),
      teachers: panel.ids.teachers.map((id) => pseudonym("teacher", id)),
      classes: panel.ids.classes.map((id) => pseudonym("class", id)),
      ratedUnits: [],
    },
    teacherNames: panel.teacherNames.map(() => null),
    schoolYears: panel.schoolYears && pseudonymisePrincipals(panel.schoolYears, pseudonym),
    ratings: undefined,
  };
}

/** The result as it would come from `pseudonymisedPanel`. */
export function pseudonymiseResult(result: ModelResult, pseudonymisedPanel: Panel): ModelResult {
  const ids = UNIT_KIND_DEFINITIONS[result.unitKind].getIds(pseudonymisedPanel);
  return { ...result, estimates: result.estimates.map((row) => ({ ...row, unitId: ids[row.unit] })) };
}
