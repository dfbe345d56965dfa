import type { Role } from "../../platform/database/prisma.ts";
import type { Action, ScopedAction } from "./actions.ts";

/**
 * Which units' rows a role reaches: every unit's, or those of the user's `districtId`, `schoolIds` or
 * `teacherId`. Every scope but `all` is restricted, and covers published runs only.
 */
export type ScopeKind = "all" | "district" | "schools" | "teacher";

type Grant =
  | { readonly scope: "all"; readonly actions: readonly Action[] }
  | { readonly scope: Exclude<ScopeKind, "all">; readonly actions: readonly ScopedAction[] };

/** No property is optional, so a role is granted nothing by default. */
export type RolePolicy = Grant & {
  /** `pseudonym` also hides the teachers' names, and the sort order of their real ids. */
  readonly teacherIds: "real" | "pseudonym";
  readonly studentIds: "real" | "pseudonym";
  /** A row's file and line. Files are usually sorted by id or name, so lines disclose that order. */
  readonly sourceLines: "shown" | "hidden";
  /** Applies to statistics of fewer than `MIN_GROUP_SIZE` students. */
  readonly smallGroups: "shown" | "suppressed";
  /** Whose correction requests the role lists and reads in full, given `correction:read`. */
  readonly corrections: "all" | "own";
  /** Whose jobs the role may cancel, given `run:start`. */
  readonly cancellableJobs: "all" | "own";
  /** The audit log's `purpose` for a request that states none. */
  readonly defaultPurpose: string;
};

const BASE_ACTIONS = [
  "viewer:read",
  "registry:read",
  "credential:own",
  "run:read",
  "estimate:read",
  "explanation:read",
  "checkpoint:read",
] as const;

const ANALYSIS_ACTIONS = [
  "school:read",
  "district:read",
  "dataset:read",
  "run:inspect",
  "run:replay",
] as const;

const AUDIT_ACTIONS = [
  "log:read",
  "log:verify",
  "disclosure:read",
  "receipt:export",
  "bundle:export",
  "note:read",
  "note:add",
  "correction:read",
] as const;

const ROSTER_ACTIONS = ["roster:read", "roster:edit"] as const;

const APPEAL_ACTIONS = ["receipt:export", "correction:request", "correction:read"] as const;

/** What each role may see and do. Other code reads these properties, and never compares a role's name. */
export const ROLE_POLICIES: Readonly<Record<Role, RolePolicy>> = {
  district: {
    scope: "district",
    actions: [
      ...BASE_ACTIONS,
      ...APPEAL_ACTIONS,
      "school:read",
      "district:read",
      "account:manage",
      "roster:read",
    ],
    teacherIds: "real",
    studentIds: "real",
    sourceLines: "shown",
    smallGroups: "suppressed",
    corrections: "own",
    cancellableJobs: "own",
    defaultPurpose: "district evaluation",
  },
  principal: {
    scope: "schools",
    actions: [...BASE_ACTIONS, ...APPEAL_ACTIONS, ...ROSTER_ACTIONS, "roster:approve", "school:read"],
    teacherIds: "real",
    studentIds: "real",
    sourceLines: "shown",
    smallGroups: "suppressed",
    corrections: "own",
    cancellableJobs: "own",
    defaultPurpose: "school evaluation",
  },
  teacher: {
    scope: "teacher",
    actions: [...BASE_ACTIONS, ...APPEAL_ACTIONS, ...ROSTER_ACTIONS, "roster:submit", "disclosure:read"],
    teacherIds: "real",
    studentIds: "real",
    sourceLines: "shown",
    smallGroups: "suppressed",
    corrections: "own",
    cancellableJobs: "own",
    defaultPurpose: "own evaluation",
  },
  researcher: {
    scope: "all",
    actions: [...BASE_ACTIONS, ...ANALYSIS_ACTIONS, "run:start"],
    teacherIds: "pseudonym",
    studentIds: "pseudonym",
    sourceLines: "hidden",
    smallGroups: "shown",
    corrections: "own",
    cancellableJobs: "own",
    defaultPurpose: "research",
  },
  reviewer: {
    scope: "all",
    actions: [...BASE_ACTIONS, ...ANALYSIS_ACTIONS, ...AUDIT_ACTIONS, "run:review"],
    teacherIds: "real",
    studentIds: "pseudonym",
    sourceLines: "shown",
    smallGroups: "shown",
    corrections: "all",
    cancellableJobs: "own",
    defaultPurpose: "audit",
  },
  admin: {
    scope: "all",
    actions: [
      ...BASE_ACTIONS,
      ...ANALYSIS_ACTIONS,
      ...AUDIT_ACTIONS,
      ...ROSTER_ACTIONS,
      "roster:approve",
      "roster:manage",
      "account:manage",
      "user:manage",
      "dataset:import",
      "dataset:retain",
      "run:start",
      "run:publish",
      "correction:request",
      "correction:decide",
    ],
    teacherIds: "real",
    studentIds: "real",
    sourceLines: "shown",
    smallGroups: "shown",
    corrections: "all",
    cancellableJobs: "all",
    defaultPurpose: "administration",
  },
};

export type { Role };

export const ROLES = Object.keys(ROLE_POLICIES) as readonly Role[];

export function hasPermission({ role }: { readonly role: Role }, action: Action): boolean {
  const actions: readonly Action[] = ROLE_POLICIES[role].actions;
  return actions.includes(action);
}
