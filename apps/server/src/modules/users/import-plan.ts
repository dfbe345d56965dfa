import { ChalklineError, type UnitKind } from "@chalkline/estimation/internal";
import { type Access, isSameAccess, validateUser } from "../../core/identity/users.ts";
import { hasPermission, type Role, ROLE_POLICIES, ROLES } from "../../core/roles/role-policies.ts";
import type { User } from "../../platform/database/prisma.ts";
import { type AccountRow, groupByAddress } from "./account-rows.ts";
import { type ManagementScope, OUT_OF_SCOPE_MESSAGE } from "./management-scope.ts";

export type Account = Access & Pick<User, "email" | "name">;

export interface ImportPlan {
  readonly added: Account[];
  readonly updated: (Account & Pick<User, "id">)[];
  unchangedCount: number;
  readonly rejected: { line: number; email: string; reason: string }[];
  /** The ids that no dataset has, each with the first line that uses it. Their accounts are still imported. */
  readonly unknownIds: { line: number; kind: UnitKind; id: string }[];
}

export interface ImportState {
  /** All users by email address, removed ones included. */
  readonly users: ReadonlyMap<string, User>;
  readonly knownIds: Readonly<Record<UnitKind, ReadonlySet<string>>>;
  readonly scope: Pick<ManagementScope, "includes">;
}

function rejectRows(reason: string): never {
  throw new ChalklineError("INVALID_INPUT", reason);
}

function parseRole(text: string): Role {
  return (
    ROLES.find((role) => role === text.toLowerCase()) ??
    rejectRows(`The role must be one of ${ROLES.join(", ")}.`)
  );
}

function parseRow({ cells }: AccountRow, { knownIds }: ImportState): Account {
  // A dataset with local ids stores them as `district:id`, and a bare id could be another district's.
  const qualifyId = (kind: UnitKind, id: string): string => {
    const localId = `${cells.district_id}:${id}`;
    return knownIds[kind].has(localId) ? localId : id;
  };
  const schoolIds = cells.school_id
    .split(";")
    .map((id) => id.trim())
    .filter(Boolean);
  const account = validateUser({
    email: cells.email,
    name: cells.name || null,
    role: parseRole(cells.role),
    districtId: cells.district_id || null,
    schoolIds: schoolIds.map((id) => qualifyId("school", id)),
    teacherId: cells.teacher_id ? qualifyId("teacher", cells.teacher_id) : null,
  });
  if (ROLE_POLICIES[account.role].scope === "schools" && schoolIds.length === 0)
    rejectRows(`A ${account.role} needs at least one school.`);
  return account;
}

/** Merges the rows of one address. They may differ only in their schools. */
function mergeRows(rows: readonly AccountRow[], state: ImportState): Account {
  const accounts = rows.map((row) => parseRow(row, state));
  const schoolIds = [...new Set(accounts.flatMap((account) => account.schoolIds))];
  const merged = { ...accounts[0], schoolIds, name: accounts.find(({ name }) => name)?.name ?? null };
  if (accounts.every((account) => isSameAccess({ ...account, schoolIds }, merged))) return merged;
  return rejectRows("The rows with this address give different roles or ids.");
}

/** Throws if a file must not make this change to `user`. */
function checkChange(user: User, account: Account, { scope }: ImportState): void {
  if (!scope.includes(user)) rejectRows("This address belongs to a user whom you do not manage.");
  if (user.removedAt) rejectRows("This user was removed. Add them singly to restore the account.");
  if (isSameAccess(user, account)) return;
  if (hasPermission(user, "user:manage"))
    rejectRows("A file cannot change an admin's role. Change it singly.");
  if (user.fromGroups) rejectRows("This user's access follows their groups at the sign-in provider.");
}

function listAssignedIds({ districtId, schoolIds, teacherId }: Account): [UnitKind, string][] {
  const idsByKind: [UnitKind, (string | null)[]][] = [
    ["district", [districtId]],
    ["school", schoolIds],
    ["teacher", [teacherId]],
  ];
  return idsByKind.flatMap(([kind, ids]) =>
    ids.filter((id) => id !== null).map((id): [UnitKind, string] => [kind, id]),
  );
}

/** Decides what each address's rows do. A user whom the file omits is left unchanged. */
export function planImport(allRows: readonly AccountRow[], state: ImportState): ImportPlan {
  const plan: ImportPlan = { added: [], updated: [], unchangedCount: 0, rejected: [], unknownIds: [] };
  const planAccount = (rows: readonly AccountRow[]): void => {
    const account = mergeRows(rows, state);
    if (!state.scope.includes(account)) rejectRows(OUT_OF_SCOPE_MESSAGE);
    const user = state.users.get(account.email);
    if (user) checkChange(user, account, state);
    const name = account.name ?? user?.name ?? null;
    if (!user) plan.added.push(account);
    else if (isSameAccess(user, account) && name === user.name) plan.unchangedCount++;
    else plan.updated.push({ ...account, name, id: user.id });

    for (const [kind, id] of listAssignedIds(account)) {
      if (!state.knownIds[kind].has(id)) plan.unknownIds.push({ line: rows[0].line, kind, id });
    }
  };
  for (const rows of groupByAddress(allRows)) {
    try {
      planAccount(rows);
    } catch (error) {
      if (!(error instanceof ChalklineError)) throw error;
      const reason =
        rows.length > 1
          ? `${error.message} None of this address's ${rows.length} rows is used.`
          : error.message;
      for (const { line, cells } of rows) plan.rejected.push({ line, email: cells.email, reason });
    }
  }
  return mergePlans([plan]);
}

/** Joins the plans of consecutive chunks. Rejected rows are sorted by line, and each unknown id keeps its first use. */
export function mergePlans(plans: readonly ImportPlan[]): ImportPlan {
  const usesById = Map.groupBy(
    plans.flatMap(({ unknownIds }) => unknownIds),
    ({ kind, id }) => `${kind} ${id}`,
  );
  return {
    added: plans.flatMap(({ added }) => added),
    updated: plans.flatMap(({ updated }) => updated),
    unchangedCount: plans.reduce((total, { unchangedCount }) => total + unchangedCount, 0),
    rejected: plans.flatMap(({ rejected }) => rejected).sort((a, b) => a.line - b.line),
    unknownIds: Array.from(usesById.values(), ([first]) => first),
  };
}
