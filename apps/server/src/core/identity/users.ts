import { isDeepStrictEqual } from "node:util";
import { ChalklineError } from "@chalkline/estimation/internal";
import type { EventOf } from "@chalkline/ledger/internal";
import * as z from "zod";
import type { Actor } from "../audit/actor.ts";
import { getAuditLog } from "../audit/log.ts";
import { Role, type Transaction, type User } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { revokeCredentials } from "./credentials.ts";
import { hasPermission, ROLE_POLICIES, ROLES } from "../roles/role-policies.ts";

const MAX_SCHOOLS = 5000;

export const shortText = z
  .string()
  .trim()
  .min(1)
  .max(200)
  .regex(/^\P{Cc}*$/u, "has a control character");

const emailSchema = shortText.toLowerCase().pipe(z.email({ pattern: z.regexes.unicodeEmail }));

const userSchema = z.object({
  email: emailSchema,
  name: shortText.nullish().transform((name) => name ?? null),
  role: z.enum(Role),
  schoolIds: z
    .array(shortText)
    .max(MAX_SCHOOLS)
    .nullish()
    .transform((ids) => [...new Set(ids)]),
  teacherId: shortText.nullish().transform((id) => id ?? null),
  districtId: shortText.nullish().transform((id) => id ?? null),
});

export type UserFields = z.input<typeof userSchema>;
export type Access = Pick<User, "role" | "schoolIds" | "teacherId" | "districtId">;
type ProviderLink = Partial<Pick<User, "oidcSubject" | "fromGroups">>;

export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues;
  throw new ChalklineError("INVALID_INPUT", path.length > 0 ? `${path.join(".")}: ${message}` : message);
}

/** Keeps the assignment that the role's scope reads. An unrestricted user must not appear to have one. */
export function validateUser(fields: UserFields): z.output<typeof userSchema> {
  const user = parseInput(userSchema, fields);
  switch (ROLE_POLICIES[user.role].scope) {
    case "district":
      if (user.districtId !== null) return { ...user, schoolIds: [], teacherId: null };
      throw new ChalklineError(
        "INVALID_INPUT",
        `A ${user.role} user needs the district id of the input files.`,
      );
    case "schools":
      return { ...user, teacherId: null, districtId: null };
    case "teacher":
      if (user.teacherId !== null) return { ...user, schoolIds: [], districtId: null };
      throw new ChalklineError(
        "INVALID_INPUT",
        `A ${user.role} needs the teacher id that the input files give them.`,
      );
    case "all":
      if (user.schoolIds.length === 0 && user.teacherId === null && user.districtId === null) return user;
      throw new ChalklineError(
        "INVALID_INPUT",
        `The ${user.role} role sees every school, so it takes no school or teacher, and no district.`,
      );
  }
}

export function isSameAccess(one: Access, other: Access): boolean {
  const toComparable = ({ role, schoolIds, teacherId, districtId }: Access): unknown => [
    role,
    schoolIds.toSorted(),
    teacherId,
    districtId,
  ];
  return isDeepStrictEqual(toComparable(one), toComparable(other));
}

export function buildUserEvent(
  action: EventOf<"user.added">["action"],
  { id: userId, email, role, schoolIds, teacherId, districtId }: Access & Pick<User, "id" | "email">,
): EventOf<"user.added"> {
  return { action, userId, email, role, schoolIds, teacherId, ...(districtId !== null && { districtId }) };
}

/** Each change reads the user before it writes, so changes are serialised until `tx` ends. */
export async function lockUsers(tx: Transaction): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('chalkline users'))`;
}

async function applyLoggedChange(
  store: Store,
  actor: Actor,
  action: "user.added" | "user.updated" | "user.removed",
  change: (tx: Transaction) => Promise<User>,
): Promise<User> {
  return store.transaction(async (tx) => {
    await lockUsers(tx);
    const user = await change(tx);
    await getAuditLog(store).append(tx, actor, buildUserEvent(action, user));
    return user;
  });
}

export function normaliseEmail(email: string): string {
  return parseInput(emailSchema, email);
}

export async function findUser(tx: Transaction, email: string): Promise<User> {
  const user = await tx.user.findFirst({ where: { email: normaliseEmail(email), removedAt: null } });
  if (user) return user;
  throw new ChalklineError("NOT_FOUND", `There is no user ${email}.`);
}

/** Throws if `user` is the only one who can manage users. */
async function requireOtherAdmin(tx: Transaction, user: User): Promise<void> {
  if (!hasPermission(user, "user:manage")) return;
  const roles = ROLES.filter((role) => hasPermission({ role }, "user:manage"));
  if (await tx.user.findFirst({ where: { role: { in: roles }, removedAt: null, id: { not: user.id } } }))
    return;
  throw new ChalklineError("CONFLICT", `${user.email} is the last admin. Add another admin first.`);
}

/** Adding a removed user restores the account, without its earlier tokens and sessions. */
export function addUser(
  store: Store,
  actor: Actor,
  fields: UserFields,
  link: ProviderLink = {},
): Promise<User> {
  return applyLoggedChange(store, actor, "user.added", async (tx) => {
    const data = { ...validateUser(fields), oidcSubject: null, fromGroups: false, ...link, removedAt: null };
    const { email, role, schoolIds } = data;
    if (ROLE_POLICIES[role].scope === "schools" && schoolIds.length === 0) {
      throw new ChalklineError("INVALID_INPUT", `A ${role} needs at least one school.`);
    }
    if (await tx.user.findFirst({ where: { email, removedAt: null } })) {
      throw new ChalklineError("CONFLICT", `${email} is already a user.`);
    }
    return tx.user.upsert({ where: { email }, create: data, update: data });
  });
}

/** Omitted fields are unchanged, except that a change of role clears the assigned ids. */
export function applyUserChanges(user: User, changes: Partial<UserFields>): z.output<typeof userSchema> {
  const role = changes.role ?? user.role;
  const retained = role === user.role ? user : { schoolIds: [], teacherId: null, districtId: null };
  return validateUser({
    email: user.email,
    role,
    name: changes.name === undefined ? user.name : changes.name,
    schoolIds: changes.schoolIds ?? retained.schoolIds,
    teacherId: changes.teacherId ?? retained.teacherId,
    districtId: changes.districtId ?? retained.districtId,
  });
}

export function updateUser(
  store: Store,
  actor: Actor,
  { email, relink, ...changes }: Partial<UserFields> & { email: string; relink?: boolean | null },
  link: ProviderLink = {},
): Promise<User> {
  return applyLoggedChange(store, actor, "user.updated", async (tx) => {
    const user = await findUser(tx, email);
    const data = applyUserChanges(user, changes);
    if (!hasPermission(data, "user:manage")) await requireOtherAdmin(tx, user);
    // The next sign-in with this address links the account, and may be another person's.
    if (relink) await revokeCredentials(tx, { userId: user.id });
    // An admin's decision must not be undone by the user's groups at their next sign-in.
    const fromGroups = user.fromGroups && isSameAccess(data, user);
    return tx.user.update({
      where: { id: user.id },
      data: { ...data, fromGroups, ...(relink && { oidcSubject: null }), ...link },
    });
  });
}

export function removeUser(
  store: Store,
  actor: Actor,
  email: string,
  link: ProviderLink = {},
): Promise<User> {
  return applyLoggedChange(store, actor, "user.removed", async (tx) => {
    const user = await findUser(tx, email);
    const { id } = user;
    await requireOtherAdmin(tx, user);
    await revokeCredentials(tx, { userId: id });
    return tx.user.update({ where: { id }, data: { removedAt: new Date(), fromGroups: false, ...link } });
  });
}
