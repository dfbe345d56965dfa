import { Frontier, hashLeaf, signCheckpoint } from "@chalkline/ledger/internal";
import type { TestClient } from "./app.ts";
import type { Store } from "../platform/store/store.ts";
import { getAuditLog } from "../core/audit/log.ts";

const TABLES = [
  ...["AuditEntry", "AuditHead", "Dataset", "Unit", "Run", "RunResult", "Estimate", "SchoolGrowth", "User"],
  ...["PublicationEvent", "ReviewNote", "Correction", "CorrectionDecision", "RetentionEvent"],
  ...["Release", "ReleaseResult", "ReleaseEvent", "RosterWindow", "RosterEvent"],
];

const DROP_FOREIGN_KEYS = `DO $$ DECLARE key record; BEGIN
  FOR key IN SELECT * FROM pg_constraint WHERE contype = 'f' AND connamespace = 'public'::regnamespace LOOP
    EXECUTE format('ALTER TABLE %s DROP CONSTRAINT %I', key.conrelid::regclass, key.conname);
  END LOOP;
END $$`;

/** Runs statements as the owner of a test's own database could: with its triggers off. */
export function executeWithoutTriggers(store: Store, ...statements: string[]) {
  const buildTriggerStatements = (state: string) =>
    TABLES.map((table) => `ALTER TABLE "${table}" ${state} TRIGGER USER`);
  return store.transaction(async (tx) => {
    for (const statement of [
      ...buildTriggerStatements("DISABLE"),
      ...statements,
      ...buildTriggerStatements("ENABLE"),
    ]) {
      await tx.$executeRawUnsafe(statement);
    }
  });
}

/** Copies the tables, and returns a function that restores the copies. */
export async function saveTables(store: Store) {
  await executeWithoutTriggers(
    store,
    DROP_FOREIGN_KEYS,
    "CREATE SCHEMA saved",
    ...TABLES.map((table) => `CREATE TABLE saved."${table}" AS TABLE "${table}"`),
  );
  const restore = TABLES.flatMap((table) => [
    `DELETE FROM "${table}"`,
    `INSERT INTO "${table}" TABLE saved."${table}"`,
  ]);
  return () => executeWithoutTriggers(store, ...restore);
}

/** Makes every hash and the signature fit the entries as they now are, as the holder of the key could. */
export async function resignLog(store: Store) {
  const tree = new Frontier();
  const toByteaLiteral = (hashes: Buffer[]) => `'\\x${Buffer.concat(hashes).toString("hex")}'`;
  const entries = await store.db.auditEntry.findMany({ orderBy: { index: "asc" } });
  const updates = entries.map(
    ({ index, body }) =>
      `UPDATE "AuditEntry" SET hashes = ${toByteaLiteral(tree.append(hashLeaf(body)))} WHERE index = ${index}`,
  );
  const checkpoint = signCheckpoint({ size: tree.size, root: tree.computeRoot() }, getAuditLog(store).signer);
  const head = `UPDATE "AuditHead" SET size = ${tree.size}, frontier = ${toByteaLiteral(tree.subtrees)}, checkpoint = '${checkpoint}'`;
  await executeWithoutTriggers(store, ...updates, head);
}

/** The first problem that `verifyAudit` reports, or null. */
export async function findAuditProblem(
  client: Pick<TestClient, "request">,
  checkpoint?: string,
): Promise<string | null> {
  const query = "mutation ($checkpoint: String) { verifyAudit(checkpoint: $checkpoint) { problem } }";
  return (await client.request(query, { checkpoint })).verifyAudit.problem;
}
