import { UNIT_KIND_DEFINITIONS, type UnitKind } from "@chalkline/estimation/internal";
import { memoizeByStore } from "../../platform/cache/memoize-by-store.ts";
import type { PageSource } from "../../platform/graphql/connection.ts";
import { createRequestLoader, type Context } from "./context.ts";
import { createBatchLoader } from "../../platform/cache/batch-loader.ts";
import type { Prisma } from "../../platform/database/prisma.ts";
import type { UnitRow } from "./row-policy.ts";

interface UnitQuery {
  readonly search?: string | null;
  /** Teachers with an estimate at this school, in the runs that are now published. */
  readonly schoolId?: string | null;
}

/** A case-insensitive substring filter. Escapes `%` and `_`, which Prisma would pass on as wildcards. */
export function buildContainsFilter(text: string): { contains: string; mode: "insensitive" } {
  return { contains: text.replace(/[\\%_]/g, "\\$&"), mode: "insensitive" };
}

/** Lists the units of `kind` that are in the viewer's scope and match `query`. */
export async function findUnits(
  context: Context,
  kind: UnitKind,
  query: UnitQuery,
): Promise<PageSource<UnitRow>> {
  const { rowPolicy } = context.scope;
  const isPseudonymised = rowPolicy.isPseudonymised(kind);
  const accessibleKeys = await listAccessibleUnitKeys(context, kind, query.schoolId);
  const conditions: Prisma.UnitWhereInput[] = [
    { kind },
    accessibleKeys ? { key: { in: accessibleKeys } } : {},
  ];
  if (query.search) {
    const text = buildContainsFilter(query.search);
    conditions.push(isPseudonymised ? { key: text } : { OR: [{ unitId: text }, { name: text }] });
  }
  const where = { AND: conditions };
  const orderBy: Prisma.UnitOrderByWithRelationInput[] = isPseudonymised
    ? [{ key: "asc" }]
    : [{ name: "asc" }, { unitId: "asc" }];
  return {
    countRows: () => context.store.db.unit.count({ where }),
    loadRows: async (skip, take) => {
      const units = await context.store.db.unit.findMany({ where, orderBy, skip, take });
      // That a person was found is a disclosure about them.
      if (UNIT_KIND_DEFINITIONS[kind].isPerson)
        for (const { unitId } of units) context.reads.recordUnit(kind, unitId);
      return units.map((unit) => rowPolicy.redactUnit(unit));
    },
  };
}

const getUnitLoader = memoizeByStore(({ db }) =>
  createBatchLoader<string, UnitRow | undefined>(async (keys) => {
    const units = await db.unit.findMany({ where: { key: { in: [...keys] } } });
    return keys.map((key) => units.find((unit) => unit.key === key));
  }),
);

export async function findUnit(context: Context, kind: UnitKind, id: string): Promise<UnitRow> {
  const { scope, store } = context;
  const key = scope.rowPolicy.getUnitKey(kind, id);
  // A pseudonym is unvalidated user input, and must not fail a batched query that other requests share.
  const isAccessible =
    /^[\w-]+$/.test(key) && ((await listAccessibleUnitKeys(context, kind))?.includes(key) ?? true);
  const unit = isAccessible ? await getUnitLoader(store)(key) : undefined;
  return unit?.kind === kind ? scope.rowPolicy.redactUnit(unit) : scope.throwNotFound(kind);
}

/** The keys of the units in the viewer's scope, or null if the scope is unrestricted. */
async function listAccessibleUnitKeys(
  { scope }: Context,
  kind: UnitKind,
  schoolId?: string | null,
): Promise<string[] | null> {
  if (schoolId != null) return (await scope.selectSchoolEstimates(schoolId)).listDistinct("unitKey");
  const selection = scope.rowPolicy.selectUnitKeys(kind);
  if (selection === "with-estimates") return (await scope.selectEstimates()).listDistinct("unitKey");
  return selection === "all" ? null : selection;
}

/** Loads a school with no scope check. Pass only an id from the `schoolIds` of an estimate in scope. */
export const loadSchool = createRequestLoader<UnitRow>(async ({ store }, ids) => {
  const schools = await store.db.unit.findMany({ where: { kind: "school", unitId: { in: ids } } });
  return schools.map((school) => [school.unitId, school]);
});

/** Loads a district's schools with no scope check. A school that a dataset puts in several districts is in none. */
export const loadDistrictSchoolIds = createRequestLoader<string[]>(async ({ store }, districtIds) => {
  const where = { kind: "school", districtId: { in: districtIds } };
  const schools = await store.db.unit.findMany({ where, orderBy: { unitId: "asc" } });
  const byDistrict = Map.groupBy(schools, ({ districtId }) => districtId);
  return districtIds.map((id) => [id, byDistrict.get(id)?.map(({ unitId }) => unitId) ?? []]);
});
