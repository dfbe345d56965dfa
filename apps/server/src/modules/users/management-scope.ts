import { ChalklineError } from "@chalkline/estimation/internal";
import type { Context } from "../../core/access/context.ts";
import { type Access, findUser, normaliseEmail } from "../../core/identity/users.ts";
import { ROLE_POLICIES } from "../../core/roles/role-policies.ts";
import type { Prisma, User } from "../../platform/database/prisma.ts";

export const OUT_OF_SCOPE_MESSAGE =
  "A district manages only principals whose schools are all its own, and teachers who have taught only in it.";

/**
 * The accounts that a viewer with `account:manage` may list and change. A manager can sign in as any of them by
 * an invitation, so none may reach a row that the manager does not.
 */
export interface ManagementScope {
  includes(access: Access): boolean;
  /** Selects the users in scope, without removed ones. */
  buildUserFilter(): Promise<Prisma.UserWhereInput>;
}

const UNRESTRICTED: ManagementScope = {
  includes: () => true,
  buildUserFilter: () => Promise.resolve({ removedAt: null }),
};

async function loadDistrictScope({ store: { db }, viewer }: Context): Promise<ManagementScope> {
  const { districtId, schoolIds } = viewer;
  // A teacher's account reads all their estimates, including those at another district's schools.
  const teachers = await db.$queryRaw<{ unitId: string }[]>`
    SELECT "unitId" FROM "Unit" u WHERE kind = 'teacher' AND "districtId" = ${districtId} AND NOT EXISTS (
      SELECT FROM "Estimate" e WHERE e."unitKey" = u.key AND NOT e."schoolIds" <@ ${schoolIds}::text[])`;
  const ownTeacherIds = new Set(teachers.map(({ unitId }) => unitId));
  const ownSchoolIds = new Set(schoolIds);
  const includes = (access: Access): boolean => {
    switch (ROLE_POLICIES[access.role].scope) {
      case "schools":
        return access.schoolIds.length > 0 && access.schoolIds.every((id) => ownSchoolIds.has(id));
      case "teacher":
        return access.teacherId !== null && ownTeacherIds.has(access.teacherId);
      case "district":
      case "all":
        return false;
    }
  };
  return {
    includes,
    async buildUserFilter() {
      const assigned = [
        { schoolIds: { hasSome: [...schoolIds] } },
        { teacherId: { in: [...ownTeacherIds] } },
      ];
      const candidates = await db.user.findMany({ where: { removedAt: null, OR: assigned } });
      return { id: { in: candidates.filter(includes).map(({ id }) => id) } };
    },
  };
}

export function loadManagementScope(context: Context): Promise<ManagementScope> {
  return context.memoize(loadManagementScope, () =>
    context.scope.rowPolicy.isRestricted ? loadDistrictScope(context) : Promise.resolve(UNRESTRICTED),
  );
}

/** A restricted viewer gets the same error for a user who is out of scope as for one who does not exist. */
export async function findManagedUser(context: Context, email: string): Promise<User> {
  const { store, scope } = context;
  if (!scope.rowPolicy.isRestricted) return findUser(store.db, email);
  const user = await store.db.user.findFirst({ where: { email: normaliseEmail(email), removedAt: null } });
  return user && (await loadManagementScope(context)).includes(user) ? user : scope.throwNotFound("user");
}

export async function requireManagedAccess(context: Context, access: Access): Promise<void> {
  if ((await loadManagementScope(context)).includes(access)) return;
  context.reads.recordDenial("account:manage");
  throw new ChalklineError("INVALID_INPUT", OUT_OF_SCOPE_MESSAGE);
}
