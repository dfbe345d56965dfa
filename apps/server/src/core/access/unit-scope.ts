import type { UnitKind } from "@chalkline/estimation/internal";
import type { Prisma } from "../../platform/database/prisma.ts";
import type { Viewer } from "../identity/viewer.ts";
import type { ScopeKind } from "../roles/role-policies.ts";

/** Every unit, the units that have an estimate in scope, or the units with these real ids. */
export type UnitSelection = "all" | "with-estimates" | readonly string[];

/** The rows that one user's assignment reaches. */
export interface UnitScope {
  /** Selects the user's estimates within the runs that their role may open. */
  readonly estimateFilter: Prisma.EstimateWhereInput;
  /** The units that the user may list and open. */
  readonly units: Readonly<Record<UnitKind, UnitSelection>>;
  /** Within an estimate in scope, the schools whose ids and students are shown. Null for every school. */
  readonly visibleSchoolIds: readonly string[] | null;
}

type BuildUnitScope = (viewer: Viewer, computeUnitKey: (kind: UnitKind, id: string) => string) => UnitScope;

/** Selects the estimates of these schools and their teachers. A district's estimate also lists its schools. */
export function buildSchoolFilter(schoolIds: readonly string[]): Prisma.EstimateWhereInput {
  return { schoolIds: { hasSome: [...schoolIds] }, unitKind: { in: ["school", "teacher"] } };
}

export const UNIT_SCOPE_BUILDERS: Readonly<Record<ScopeKind, BuildUnitScope>> = {
  all: () => ({
    estimateFilter: {},
    units: { teacher: "all", school: "all", district: "all" },
    visibleSchoolIds: null,
  }),

  district: ({ districtId, schoolIds }, computeUnitKey) => {
    const districtIds = districtId === null ? [] : [districtId];
    const ownKeys = districtIds.map((id) => computeUnitKey("district", id));
    return {
      estimateFilter: { OR: [{ unitKey: { in: ownKeys } }, buildSchoolFilter(schoolIds)] },
      units: { teacher: "with-estimates", school: schoolIds, district: districtIds },
      visibleSchoolIds: schoolIds,
    };
  },

  schools: ({ schoolIds }) => ({
    estimateFilter: buildSchoolFilter(schoolIds),
    units: { teacher: "with-estimates", school: schoolIds, district: [] },
    visibleSchoolIds: schoolIds,
  }),

  teacher: ({ teacherId }, computeUnitKey) => {
    const teacherIds = teacherId === null ? [] : [teacherId];
    return {
      estimateFilter: { unitKey: { in: teacherIds.map((id) => computeUnitKey("teacher", id)) } },
      units: { teacher: teacherIds, school: [], district: [] },
      visibleSchoolIds: null,
    };
  },
};
