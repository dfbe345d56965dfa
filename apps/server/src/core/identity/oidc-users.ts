import type { User } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import type { OidcSettings } from "./oidc-settings.ts";
import { type Access, addUser, isSameAccess, normaliseEmail, removeUser, updateUser } from "./users.ts";
import { OPERATOR } from "./viewer.ts";
import { ROLE_POLICIES } from "../roles/role-policies.ts";

export type Claims = Readonly<Record<string, unknown>> & { readonly iss: string; readonly sub: string };

/** The log shows that a change came from a user's groups, under the operator's rules. */
const GROUP_RULES_ACTOR = { ...OPERATOR, purpose: "groups at the sign-in provider" };

/** The first rule that matches gives the role, and every matching rule of that role adds its schools. */
function deriveAccessFromGroups(settings: OidcSettings, claims: Claims): Access | null {
  const groups = [claims[settings.groupsClaim]].flat().filter((group) => typeof group === "string");
  const matches = settings.groups.flatMap(({ group: pattern, role, schoolIds, districtId }) => {
    if (!pattern.endsWith("*")) return groups.includes(pattern) ? [{ role, schoolIds, districtId }] : [];
    const prefix = pattern.slice(0, -1);
    return groups
      .filter((group) => group.startsWith(prefix) && group !== prefix)
      .map((group) => group.slice(prefix.length))
      .map((id) => ({ role, schoolIds: [...schoolIds, id], districtId: districtId ?? id }));
  });
  const role = matches.at(0)?.role;
  if (!role) return null;
  const unassigned = { role, schoolIds: [], teacherId: null, districtId: null };
  const roleMatches = matches.filter((match) => match.role === role);
  switch (ROLE_POLICIES[role].scope) {
    case "district": {
      // An account has one district, so groups that name several grant none.
      const districtIds = [...new Set(roleMatches.flatMap(({ districtId }) => districtId ?? []))];
      return districtIds.length === 1 ? { ...unassigned, districtId: districtIds[0] } : null;
    }
    case "schools": {
      const schoolIds = roleMatches.flatMap((match) => match.schoolIds);
      return schoolIds.length > 0 ? { ...unassigned, schoolIds: [...new Set(schoolIds)].sort() } : null;
    }
    case "teacher": {
      const id = claims[settings.teacherIdClaim];
      return typeof id === "string" || typeof id === "number"
        ? { ...unassigned, teacherId: String(id) }
        : null;
    }
    case "all":
      return unassigned;
  }
}

/** Only an email address that the provider has verified can be matched to an account. */
function isEmailVerified({ trustEmail, emailClaim }: OidcSettings, claims: Claims): boolean {
  return trustEmail || (emailClaim === "email" && claims.email_verified === true);
}

/** Entra ID replaces a long list of groups with a reference to it. */
function hasGroupsOverage({ groupsClaim }: OidcSettings, claims: Claims): boolean {
  if (groupsClaim in claims) return false;
  return claims.hasgroups === true || Object.hasOwn(claims._claim_names ?? {}, groupsClaim);
}

/** Whether UserInfo could add nothing that `syncUserFromClaims` reads. */
export function areClaimsComplete(settings: OidcSettings, claims: Claims): boolean {
  const { subjectClaim, emailClaim, groups } = settings;
  return (
    subjectClaim in claims &&
    emailClaim in claims &&
    isEmailVerified(settings, claims) &&
    (groups.length === 0 ||
      hasGroupsOverage(settings, claims) ||
      deriveAccessFromGroups(settings, claims) !== null)
  );
}

/** Why a sign-in that the provider confirmed was rejected. It is logged, so it holds no personal data. */
export type RejectionCause =
  | "subject-missing"
  | "email-missing"
  | "email-unverified"
  | "linked-to-other-subject"
  | "user-removed"
  | "groups-overage"
  | "no-matching-group";

async function syncAccessFromGroups(
  store: Store,
  settings: OidcSettings,
  claims: Claims,
  { user, email, oidcSubject }: { user: User | null; email: string; oidcSubject: string },
): Promise<User | RejectionCause> {
  if (settings.groups.length > 0 && hasGroupsOverage(settings, claims)) return "groups-overage";
  const access = deriveAccessFromGroups(settings, claims);
  const link = { oidcSubject, fromGroups: true };
  const isActive = user !== null && user.removedAt === null;
  if (!access) {
    if (isActive) await removeUser(store, GROUP_RULES_ACTOR, email, link);
    return "no-matching-group";
  }
  if (!isActive) {
    const name = typeof claims.name === "string" && claims.name.trim() ? claims.name : null;
    return addUser(store, GROUP_RULES_ACTOR, { email, name, ...access }, link);
  }
  if (isSameAccess(access, user) && user.oidcSubject === oidcSubject) return user;
  return updateUser(store, GROUP_RULES_ACTOR, { email, ...access }, link);
}

/** Finds, creates, updates or removes the user of `claims` to match their groups. */
export async function syncUserFromClaims(
  store: Store,
  settings: OidcSettings,
  claims: Claims,
): Promise<User | RejectionCause> {
  const [subject, claimedEmail] = [claims[settings.subjectClaim], claims[settings.emailClaim]];
  if (typeof subject !== "string" || subject === "") return "subject-missing";
  const oidcSubject = `${claims.iss} ${subject}`;
  // An account that was linked by `sub` stays linked when `subjectClaim` changes.
  const linkedUser =
    (await store.db.user.findUnique({ where: { oidcSubject } })) ??
    (await store.db.user.findUnique({ where: { oidcSubject: `${claims.iss} ${claims.sub}` } }));
  let user = linkedUser;
  let email = linkedUser?.email;
  if (email === undefined) {
    if (typeof claimedEmail !== "string") return "email-missing";
    if (!isEmailVerified(settings, claims)) return "email-unverified";
    email = normaliseEmail(claimedEmail);
    user = await store.db.user.findUnique({ where: { email } });
    // An address can pass to a new employee, who must not inherit the account.
    if (user?.oidcSubject) return "linked-to-other-subject";
  }
  if (!user || user.fromGroups)
    return syncAccessFromGroups(store, settings, claims, { user, email, oidcSubject });
  if (user.removedAt) return "user-removed";
  return user.oidcSubject === oidcSubject
    ? user
    : updateUser(store, GROUP_RULES_ACTOR, { email }, { oidcSubject });
}
