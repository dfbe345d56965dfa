import { ChalklineError } from "@chalkline/estimation/internal";
import { computePseudonym } from "../../core/access/pseudonyms.ts";
import { WORKER } from "../../core/audit/actor.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import { encodeBulkRows } from "../../platform/database/copy-format.ts";
import { copyRows } from "../../platform/database/copy.ts";
import type { Transaction, Unit } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";

const MAX_LISTED_CODES = 5;
const UNIT_TYPES = { key: "text", kind: "text", unitId: "text", name: "text", districtId: "text" } as const;

/** Serialises imports until `tx` ends, so that version numbers are unique and unit upserts cannot deadlock. */
export async function lockDirectory(tx: Transaction): Promise<void> {
  await tx.$executeRaw`LOCK TABLE "Unit" IN SHARE ROW EXCLUSIVE MODE`;
}

/** A user's school or teacher id holds in every dataset, so two districts' imports must not share one by chance. */
export async function rejectConflictingUnitCodes(tx: Transaction, units: readonly Unit[]): Promise<void> {
  await lockDirectory(tx);
  const stored = await tx.unit.findMany({
    where: { districtId: { not: null } },
    select: { key: true, districtId: true },
  });
  const districts = new Map(stored.map(({ key, districtId }) => [key, districtId]));
  const conflicts = units.filter(
    ({ key, districtId }) => districtId !== null && (districts.get(key) ?? districtId) !== districtId,
  );
  if (conflicts.length === 0) return;
  const examples = conflicts.slice(-MAX_LISTED_CODES).map(({ kind, unitId }) => `${kind} ${unitId}`);
  throw new ChalklineError(
    "INVALID_INPUT",
    `Another dataset has ${conflicts.length} of these codes in a different district, such as ${examples.join(", ")}. ` +
      "If a code means one school or teacher everywhere, say statewide (--ids statewide). " +
      "If each district issues its own, say local (--ids local), which keeps them apart.",
  );
}

/**
 * A dataset with districts sets each unit's `districtId`, even to null, since it grants that district's users access.
 * Needs `lockDirectory`.
 */
export async function addToDirectory(tx: Transaction, units: readonly Unit[]): Promise<void> {
  const hasDistricts = units.some(({ kind }) => kind === "district");
  const [{ json }] = await tx.$queryRaw<{ json: string }[]>`
    SELECT coalesce(json_object_agg(key, ARRAY[name, "districtId"]), '{}')::text AS json FROM "Unit"`;
  const stored = JSON.parse(json) as Partial<Record<string, [Unit["name"], Unit["districtId"]]>>;
  const changed = units.flatMap((unit) => {
    const storedValues = stored[unit.key];
    if (!storedValues) return [];
    const name = unit.name ?? storedValues[0];
    const districtId = hasDistricts ? unit.districtId : storedValues[1];
    return name === storedValues[0] && districtId === storedValues[1]
      ? []
      : { key: unit.key, name, districtId };
  });
  const added = units.filter(({ key }) => !stored[key]);
  await copyRows(tx, encodeBulkRows("Unit", UNIT_TYPES, added));
  await tx.$executeRaw`
    UPDATE "Unit" SET name = changed.name, "districtId" = changed."districtId"
    FROM json_populate_recordset(NULL::"Unit", ${JSON.stringify(changed)}::json) changed
    WHERE "Unit".key = changed.key`;
}

/** The SHA-256 of a line for each school and teacher that has a district. With none, it is that of no bytes. */
export async function computeDistrictDigest(db: Transaction): Promise<string> {
  const [{ digest }] = await db.$queryRaw<{ digest: string }[]>`
    SELECT encode(sha256(convert_to(coalesce(
      string_agg(key || ' ' || to_json("districtId")::text, chr(10) ORDER BY key COLLATE "C"), ''
    ), 'UTF8')), 'hex') AS digest
    FROM "Unit" WHERE "districtId" IS NOT NULL AND kind <> 'district'`;
  return digest;
}

/**
 * Version 0.1.0 stored each school's district, but no row for the district and no digest in the log.
 * A SQL migration can neither compute the row's key nor sign an entry.
 */
export async function addMissingDistricts(store: Store): Promise<void> {
  const { db, keys } = store;
  const missing = await db.$queryRaw<{ districtId: string }[]>`
    SELECT "districtId" FROM "Unit" WHERE "districtId" IS NOT NULL GROUP BY 1 HAVING NOT bool_or(kind = 'district')`;
  if (missing.length === 0) return;
  const data = missing.map(({ districtId }) => ({
    key: computePseudonym(keys.pseudonym, "district", districtId),
    kind: "district",
    unitId: districtId,
    districtId,
  }));
  await store.transaction(async (tx) => {
    await lockDirectory(tx);
    await tx.unit.createMany({ data, skipDuplicates: true });
    const districtDigest = await computeDistrictDigest(tx);
    await getAuditLog(store).append(tx, WORKER, { action: "directory.upgraded", districtDigest });
  });
}
