import { parseUnitKind, UNIT_KIND_DEFINITIONS, type UnitKind } from "@chalkline/estimation/internal";
import type { Correction, Estimate, Job, Prisma } from "../../platform/database/prisma.ts";
import type { Viewer } from "../identity/viewer.ts";
import { ROLE_POLICIES, type RolePolicy } from "../roles/role-policies.ts";
import { computePseudonym } from "./pseudonyms.ts";
import { UNIT_SCOPE_BUILDERS, type UnitScope } from "./unit-scope.ts";

/** A unit, in the form that the directory and the estimates share. */
export interface UnitRow {
  readonly kind: string;
  readonly key: string;
  readonly unitId: string;
  readonly name: string | null;
}

/**
 * A role's policy applied to one viewer: which rows they reach, and what is redacted from those.
 * It is the only code that turns a viewer's role, schools and teacher id into a decision about a row.
 */
export class RowPolicy {
  /** True if the viewer reaches only the published estimates of their own units. */
  readonly isRestricted: boolean;
  readonly suppressesSmallGroups: boolean;
  readonly seesTeacherNames: boolean;
  readonly seesStudentIds: boolean;
  readonly seesSourceLines: boolean;
  private readonly rolePolicy: RolePolicy;
  private readonly unitScope: UnitScope;

  constructor(
    private readonly viewer: Viewer,
    private readonly pseudonymKey: Uint8Array,
  ) {
    this.rolePolicy = ROLE_POLICIES[viewer.role];
    const { scope, smallGroups, teacherIds } = this.rolePolicy;
    this.isRestricted = scope !== "all";
    this.suppressesSmallGroups = smallGroups !== "shown";
    this.seesTeacherNames = teacherIds === "real";
    this.seesStudentIds = this.rolePolicy.studentIds === "real";
    this.seesSourceLines = this.rolePolicy.sourceLines === "shown";
    this.unitScope = UNIT_SCOPE_BUILDERS[scope](viewer, (kind, id) =>
      computePseudonym(pseudonymKey, kind, id),
    );
  }

  get estimateFilter(): UnitScope["estimateFilter"] {
    return this.unitScope.estimateFilter;
  }

  get visibleSchoolIds(): UnitScope["visibleSchoolIds"] {
    return this.unitScope.visibleSchoolIds;
  }

  get correctionFilter(): Prisma.CorrectionWhereInput {
    return this.rolePolicy.corrections === "all" ? {} : { requesterId: this.viewer.id };
  }

  /** The id of the teacher that the viewer is, or null. */
  get ownTeacherId(): string | null {
    return this.viewer.teacherId;
  }

  /** The keys of the units of `kind` that the viewer may open, unless the scope selects them by a rule. */
  selectUnitKeys(kind: UnitKind): "all" | "with-estimates" | string[] {
    const selection = this.unitScope.units[kind];
    if (typeof selection === "string") return selection;
    return selection.map((id) => computePseudonym(this.pseudonymKey, kind, id));
  }

  /** Whether the viewer may read statistics of the whole school. */
  coversSchool(schoolId: string): boolean {
    const selection = this.unitScope.units.school;
    return typeof selection === "string" ? selection === "all" : selection.includes(schoolId);
  }

  /** Whether an estimate in scope may show this school's id and students. Null is an unknown school. */
  isSchoolVisible(schoolId: string | null): boolean {
    return this.visibleSchoolIds?.some((id) => id === schoolId) ?? true;
  }

  canReadCorrectionDetails({ requesterId }: Pick<Correction, "requesterId">): boolean {
    return this.rolePolicy.corrections === "all" || requesterId === this.viewer.id;
  }

  canCancelJob({ requesterId }: Pick<Job, "requesterId">): boolean {
    return this.rolePolicy.cancellableJobs === "all" || requesterId === this.viewer.id;
  }

  isPseudonymised(kind: string): boolean {
    return !this.seesTeacherNames && UNIT_KIND_DEFINITIONS[parseUnitKind(kind)].isPerson;
  }

  /** The key of the unit that the viewer knows by `id`. Where they get pseudonyms, a real id matches nothing. */
  getUnitKey(kind: UnitKind, id: string): string {
    return this.isPseudonymised(kind) ? id : computePseudonym(this.pseudonymKey, kind, id);
  }

  redactUnit(unit: UnitRow): UnitRow {
    return this.isPseudonymised(unit.kind) ? { ...unit, unitId: unit.key, name: null } : unit;
  }

  redactSchoolIds(schoolIds: string[]): string[] {
    return this.visibleSchoolIds ? schoolIds.filter((id) => this.isSchoolVisible(id)) : schoolIds;
  }

  redactEstimate(row: Estimate): Estimate {
    const schoolIds = this.redactSchoolIds(row.schoolIds);
    const redacted = schoolIds.length === row.schoolIds.length ? row : { ...row, schoolIds };
    return this.isPseudonymised(row.unitKind)
      ? { ...redacted, unitId: row.unitKey, unitName: null }
      : redacted;
  }

  redactStudentId(studentId: string): string {
    if (this.seesStudentIds) return studentId;
    return computePseudonym(this.pseudonymKey, "student", studentId);
  }

  /** Pseudonymised rows are sorted by pseudonym, since their input order is that of the real ids. */
  redactStudents<Row extends { readonly studentId: string }>(rows: readonly Row[]): readonly Row[] {
    if (this.seesStudentIds) return rows;
    return rows
      .map((row) => ({ ...row, studentId: this.redactStudentId(row.studentId) }))
      .sort((a, b) => Number(a.studentId > b.studentId) - Number(a.studentId < b.studentId));
  }
}
