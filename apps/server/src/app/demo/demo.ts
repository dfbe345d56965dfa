import { ChalklineError } from "@chalkline/estimation/internal";
import { createSignInLink } from "../../core/identity/tokens.ts";
import { type Access, addUser } from "../../core/identity/users.ts";
import { OPERATOR } from "../../core/identity/viewer.ts";
import type { ImportInput } from "../../modules/datasets/index.ts";
import type { Store } from "../../platform/store/store.ts";
import { type ProgressReporter, seedDataset } from "./seed-dataset.ts";
import { seedRuns } from "./seed-runs.ts";
import { type Role, ROLE_POLICIES, ROLES, type ScopeKind } from "../../core/roles/role-policies.ts";

export interface DemoLink {
  readonly role: Role;
  readonly path: string;
}

function getDemoEmail(role: Role): string {
  return `demo-${role}@example.org`;
}

/** Seeds whatever the store still lacks, so a second start does nothing and an interrupted one carries on. */
export async function prepareDemo(store: Store, report: ProgressReporter): Promise<DemoLink[]> {
  await requireDemoStore(store);
  const datasetId = await seedDataset(store, report);
  // A store that version 0.1.0 seeded has no districts.
  const hasDistricts = (await store.db.unit.count({ where: { kind: "district" } })) > 0;
  const roles = ROLES.filter((role) => hasDistricts || ROLE_POLICIES[role].scope !== "district");
  await seedUsers(store, roles, await seedRuns(store, datasetId, report));
  const links = [];
  for (const role of roles) {
    links.push({ role, path: (await createSignInLink(store, OPERATOR, getDemoEmail(role), "link")).path });
  }
  return links;
}

/** The demo prints an admin's sign-in link, so it accepts only an empty store or one that it seeded. */
async function requireDemoStore({ db, directory }: Store): Promise<void> {
  const first = await db.job.findFirst({ orderBy: { createdAt: "asc" }, select: { input: true } });
  if (first ? (first.input as Partial<ImportInput>).simulated : (await db.user.count()) === 0) return;
  throw new ChalklineError(
    "CONFLICT",
    `The store in ${directory} holds data or users that are not the demo's. ` +
      "Open it with `chalkline serve`, or give the demo a new directory with --data.",
  );
}

/** The school with the most current estimates of teachers, and its teacher with the most estimates in all. */
async function findLargestSchool(
  { db }: Store,
  runIds: string[],
): Promise<{ schoolId: string; teacherId: string }> {
  const where = { runId: { in: runIds }, unitKind: "teacher", estimate: { not: null } };
  const byCountDescending = { _count: { unitId: "desc" } } as const;
  const [{ schoolIds, lastYear }] = await db.estimate.groupBy({
    by: ["lastYear", "schoolIds"],
    where,
    orderBy: [{ lastYear: "desc" }, byCountDescending, { schoolIds: "asc" }],
  });
  const atSchool = { ...where, schoolIds: { has: schoolIds[0] } };
  const current = await db.estimate.findMany({ where: { ...atSchool, lastYear }, select: { unitId: true } });
  const [{ unitId }] = await db.estimate.groupBy({
    by: ["unitId"],
    where: { ...atSchool, unitId: { in: current.map((teacher) => teacher.unitId) } },
    orderBy: [byCountDescending, { unitId: "asc" }],
  });
  return { schoolId: schoolIds[0], teacherId: unitId };
}

async function seedUsers(store: Store, roles: readonly Role[], runIds: string[]): Promise<void> {
  const existingUsers = await store.db.user.findMany({ where: { removedAt: null }, select: { email: true } });
  const missing = roles.filter((role) => !existingUsers.some(({ email }) => email === getDemoEmail(role)));
  if (missing.length === 0) return;
  const { schoolId, teacherId } = await findLargestSchool(store, runIds);
  const school = await store.db.unit.findFirstOrThrow({ where: { kind: "school", unitId: schoolId } });
  const assignments: Record<ScopeKind, Partial<Access>> = {
    all: {},
    district: { districtId: school.districtId },
    schools: { schoolIds: [schoolId] },
    teacher: { teacherId },
  };
  for (const role of missing) {
    await addUser(store, OPERATOR, {
      email: getDemoEmail(role),
      name: `Demo ${role}`,
      role,
      ...assignments[ROLE_POLICIES[role].scope],
    });
  }
}
