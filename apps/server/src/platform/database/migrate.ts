import { createHash, randomUUID } from "node:crypto";
import { ChalklineError } from "@chalkline/estimation/internal";
import type pg from "pg";
import { getConstructionPlans } from "pg-boss";
import { MIGRATIONS } from "./generated/migrations.ts";

type Migration = (typeof MIGRATIONS)[number];

interface AppliedMigration {
  readonly name: string;
  readonly checksum: string;
}

/** Prisma's own table, so that its tools also understand the database. */
const CREATE_HISTORY = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id varchar(36) PRIMARY KEY, checksum varchar(64) NOT NULL, finished_at timestamptz,
  migration_name varchar(255) NOT NULL, logs text, rolled_back_at timestamptz,
  started_at timestamptz NOT NULL DEFAULT now(), applied_steps_count integer NOT NULL DEFAULT 0)`;

const MIGRATION_LOCK = "hashtext('chalkline migrations')";

function computeChecksum({ sql }: Migration): string {
  return createHash("sha256").update(sql.replaceAll("\r\n", "\n")).digest("hex");
}

export async function listAppliedMigrations(connection: pg.ClientBase): Promise<AppliedMigration[]> {
  const history = await connection.query("SELECT 1 WHERE to_regclass('_prisma_migrations') IS NOT NULL");
  if (history.rowCount === 0) return [];
  const { rows } = await connection.query<AppliedMigration>(
    "SELECT migration_name AS name, checksum FROM _prisma_migrations ORDER BY 1",
  );
  return rows;
}

/** This version's copies of the migrations that a store has had. Throws if the store is from a later version. */
export function resolveKnownMigrations(applied: readonly AppliedMigration[]): Migration[] {
  return applied.map((appliedMigration) => {
    const known = MIGRATIONS.find((migration) => computeChecksum(migration) === appliedMigration.checksum);
    if (known) return known;
    throw new ChalklineError(
      "CONFLICT",
      `This store was written by another version of Chalkline: its migration ${appliedMigration.name} is not one of this version's.`,
    );
  });
}

async function listPendingMigrations(
  connection: pg.ClientBase,
  targetMigrations: readonly Migration[],
): Promise<Migration[]> {
  const applied = resolveKnownMigrations(await listAppliedMigrations(connection));
  return targetMigrations.filter((migration) => !applied.includes(migration));
}

/** Call it under the migration lock: pg-boss's own installation fails if several processes start together. */
async function installPgBoss(connection: pg.ClientBase): Promise<void> {
  const { rowCount } = await connection.query("SELECT 1 WHERE to_regclass('pgboss.version') IS NOT NULL");
  if (rowCount === 0) await connection.query(getConstructionPlans());
}

/** Applies each pending migration in its own transaction, under an advisory lock. */
export async function applyMigrations(
  connection: pg.ClientBase,
  targetMigrations: readonly Migration[] = MIGRATIONS,
): Promise<void> {
  if ((await listPendingMigrations(connection, targetMigrations)).length === 0) return;
  await connection.query(`SELECT pg_advisory_lock(${MIGRATION_LOCK})`);
  await installPgBoss(connection);
  await connection.query(CREATE_HISTORY);
  for (const migration of await listPendingMigrations(connection, targetMigrations)) {
    await connection.query("BEGIN");
    await connection.query(migration.sql);
    await connection.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES ($1, $2, $3, now(), 1)`,
      [randomUUID(), computeChecksum(migration), migration.name],
    );
    await connection.query("COMMIT");
  }
  await connection.query(`SELECT pg_advisory_unlock(${MIGRATION_LOCK})`);
}
