import { randomUUID } from "node:crypto";
import { UNIT_KINDS } from "@chalkline/estimation/internal";
import { generateCsvChunks } from "@chalkline/intake/internal";
import * as z from "zod";
import type { Context } from "../../core/access/context.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import { buildUserEvent, lockUsers } from "../../core/identity/users.ts";
import type { Transaction, User } from "../../platform/database/prisma.ts";
import { runWithConcurrencyLimit } from "../../platform/subprocess/concurrency-limit.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import type { AccountFile, AccountRow } from "./account-rows.ts";
import { type ImportPlan, type ImportState, mergePlans, planImport } from "./import-plan.ts";
import { getChunkSize } from "./chunks.ts";
import { loadManagementScope } from "./management-scope.ts";

const MAX_LISTED = 100;

const importProblem = z
  .object({
    line: z.int().describe("The line in the file."),
    value: z.string().describe("The row's address, or the unknown id."),
    reason: z.string().describe("What is wrong."),
  })
  .meta({ id: "UserImportProblem", description: "A rejected row, or an id that no dataset has." });

const importedChange = z
  .object({
    email: z.string().describe("The user's address."),
    access: z.string().describe("Their new role and ids."),
  })
  .meta({ id: "UserImportChange", description: "A change to an existing user." });

export const userImportReport = z
  .object({
    added: z.int().describe("New users."),
    updated: z.int().describe("Users whose name, role or ids change."),
    unchanged: z.int().describe("Users who already match the file."),
    rejected: z.int().describe("Rows that are not used."),
    unknownIds: z
      .int()
      .describe("District, school and teacher ids that no dataset has. Their rows are used."),
    changes: z.array(importedChange).describe(`The first ${MAX_LISTED} updated users.`),
    problems: z.array(importProblem).describe(`The first ${MAX_LISTED} problems, rejected rows first.`),
    problemsCsv: z.string().describe("Every problem, as a CSV file."),
  })
  .meta({ id: "UserImportReport", description: "What a file of accounts changes." });

export type UserImportReport = z.output<typeof userImportReport>;

function buildReport({ added, updated, unchangedCount, rejected, unknownIds }: ImportPlan): UserImportReport {
  const problems = [
    ...rejected.map(({ line, email, reason }) => ({ line, value: email, reason: `Rejected. ${reason}` })),
    ...unknownIds.map(({ line, kind, id }) => ({
      line,
      value: id,
      reason: `No dataset has this ${kind} id.`,
    })),
  ];
  const table = (["line", "value", "reason"] as const).map(
    (name) => [name, problems.map((row) => row[name])] as const,
  );
  return {
    added: added.length,
    updated: updated.length,
    unchanged: unchangedCount,
    rejected: rejected.length,
    unknownIds: unknownIds.length,
    changes: updated.slice(0, MAX_LISTED).map(({ email, role, districtId, schoolIds, teacherId }) => ({
      email,
      access: [role, districtId, ...schoolIds, teacherId].filter(Boolean).join(" "),
    })),
    problems: problems.slice(0, MAX_LISTED),
    problemsCsv: [...generateCsvChunks(table)].join(""),
  };
}

async function loadKnownIds(db: Transaction): Promise<ImportState["knownIds"]> {
  const rows = await db.$queryRaw<{ kind: string; ids: string }[]>`
    SELECT kind, json_agg("unitId")::text AS ids FROM "Unit" GROUP BY kind`;
  const idSets = UNIT_KINDS.map((kind) => [
    kind,
    new Set(JSON.parse(rows.find((row) => row.kind === kind)?.ids ?? "[]") as string[]),
  ]);
  return Object.fromEntries(idSets) as ImportState["knownIds"];
}

async function loadUsers(db: Transaction, rows: readonly AccountRow[]): Promise<Map<string, User>> {
  // PostgreSQL rejects a NUL in a parameter, and `planImport` rejects the row.
  const emails = rows
    .map(({ cells }) => cells.email.trim().toLowerCase())
    .filter((email) => !email.includes("\0"));
  const users = await db.user.findMany({ where: { email: { in: emails } } });
  return new Map(users.map((user) => [user.email, user]));
}

async function writePlan(
  tx: Transaction,
  { store, actor }: Context,
  { added, updated }: ImportPlan,
): Promise<void> {
  const changes = [
    ...added.map((account) => ({ ...account, id: randomUUID(), action: "user.added" as const })),
    ...updated.map((account) => ({ ...account, action: "user.updated" as const })),
  ];
  if (changes.length === 0) return;
  await tx.$executeRaw`
      INSERT INTO "User" (id, email, name, role, "districtId", "schoolIds", "teacherId")
      SELECT id, email, name, role, "districtId", "schoolIds", "teacherId"
      FROM json_populate_recordset(NULL::"User", ${JSON.stringify(changes)}::text::json)
      ON CONFLICT (id) DO UPDATE SET name = excluded.name, role = excluded.role, "districtId" = excluded."districtId",
        "schoolIds" = excluded."schoolIds", "teacherId" = excluded."teacherId"`;
  await getAuditLog(store).append(tx, actor, ...changes.map((user) => buildUserEvent(user.action, user)));
}

/** Reports what the uploaded file would change. Unless `isPreview`, commits those changes chunk by chunk. */
export async function importUsers(
  context: Context,
  uploadId: string,
  isPreview: boolean,
): Promise<UserImportReport> {
  const { store } = context;
  const file = { ...(await store.uploads.find(uploadId)), chunkSize: getChunkSize() };
  const chunks = await runWithConcurrencyLimit(() =>
    runInSubprocess<AccountFile, string[]>(new URL("./read-accounts.worker.js", import.meta.url), file),
  );
  const [scope, knownIds] = await Promise.all([loadManagementScope(context), loadKnownIds(store.db)]);
  const planChunk = async (db: Transaction, chunk: AccountRow[]): Promise<ImportPlan> =>
    planImport(chunk, { users: await loadUsers(db, chunk), knownIds, scope });
  const applyChunk = async (tx: Transaction, chunk: AccountRow[]): Promise<ImportPlan> => {
    await lockUsers(tx);
    const plan = await planChunk(tx, chunk);
    await writePlan(tx, context, plan);
    return plan;
  };
  const plans: ImportPlan[] = [];
  for (const json of chunks) {
    const chunk = JSON.parse(json) as AccountRow[];
    plans.push(
      await (isPreview ? planChunk(store.db, chunk) : store.transaction((tx) => applyChunk(tx, chunk))),
    );
  }
  return buildReport(mergePlans(plans));
}
