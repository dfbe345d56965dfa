import { readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, it } from "vitest";
import { importSimulated } from "../../app/demo/seed-dataset.ts";
import { District, SIMULATION } from "../../testing/district.ts";
import { addMissingDistricts } from "../datasets/index.ts";
import type { Store } from "../../platform/store/store.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import { DECLINE, pickDisputedEstimate, submitCorrection } from "../../testing/dispute.ts";
import { findAuditProblem, saveTables, resignLog, executeWithoutTriggers } from "../../testing/tamper.ts";

let district: District;
let store: Store;
let runId: string;
let checkpoint: string;
let restore: () => Promise<void>;

const findProblem = (saved?: string) => findAuditProblem(district.app.operator, saved);

beforeAll(async () => {
  district = await District.start();
  const { operator } = district.app;
  store = district.app.store;
  store.log.level = "silent";
  runId = await district.publishModel("teacher-year");
  await district.runStudy("stability", {}, [runId]);
  const reviewer = await district.app.signIn({ role: "reviewer" });
  await reviewer.request(`mutation { addNote(runId: "${runId}", text: "Read.") { id } }`);
  await operator.request(`mutation { holdDataset(id: "${district.datasetId}", reason: "Appeal.") { id } }`);
  const { estimate: buildEstimateUpdate, raise } = await pickDisputedEstimate(district, runId);
  await operator.request(DECLINE, { id: await submitCorrection(operator, buildEstimateUpdate.id, raise()) });
  await getAuditLog(store).record(null, {
    action: "data.read",
    fields: [],
    teachers: ['"\\\t\n\x01\x7f é 😀,{}', "NULL"],
  });
  checkpoint = (await operator.request("{ checkpoint { signedNote } }")).checkpoint.signedNote;
  restore = await saveTables(store);
});

afterEach(() => restore());
afterAll(() => district.app.close());

it("finds an untouched store intact, with a checkpoint however it was saved", async () => {
  expect(await findProblem()).toBeNull();
  expect(await findProblem(checkpoint)).toBeNull();
  expect(await findProblem(checkpoint.replaceAll("\n", "\r\n").trim())).toBeNull();
});

it.each([
  ["AuditEntry", "action"],
  ["Dataset", "name"],
  ["Run", "settings"],
  ["RunResult", "digest"],
  ["Estimate", "estimate"],
  ["SchoolGrowth", "groups"],
  ["PublicationEvent", "author"],
  ["ReviewNote", "text"],
  ["Correction", "author"],
  ["CorrectionDecision", "author"],
  ["RetentionEvent", "reason"],
  ["AuditHead", "size"],
])("the database refuses to change or delete rows of %s", async (table, column) => {
  for (const statement of [
    `UPDATE "${table}" SET ${column} = ${column}`,
    `DELETE FROM "${table}"`,
    `TRUNCATE "${table}" CASCADE`,
  ]) {
    await expect(store.db.$executeRawUnsafe(statement)).rejects.toThrow(/is refused/);
  }
});

const buildEntryUpdate = (change: string, index = 5) =>
  `UPDATE "AuditEntry" SET ${change} WHERE index = ${index}`;
const buildEstimateUpdate = (change: string) => `UPDATE "Estimate" SET ${change} WHERE position = 7`;
const EDIT = `body = replace(body, '"purpose":"', '"purpose":"no ')`;
const LAST = `(SELECT max(index) FROM "AuditEntry")`;
const buildRowCopy = (table: string, where: string, changes: string) =>
  `INSERT INTO "${table}" SELECT (jsonb_populate_record(t, ${changes})).* FROM "${table}" t WHERE ${where}`;

// prettier-ignore
it.each<[string, RegExp, ...string[]]>([
  ["an edited entry", /entry 5 was edited: it does not match its hash/, buildEntryUpdate(EDIT)],
  ["an entry edited with its own hash", /entries 4 to 5 was edited/, buildEntryUpdate(EDIT, 4), buildEntryUpdate("hashes = sha256('\\x00'::bytea || convert_to(body, 'UTF8'))", 4)],
  ["an entry made unreadable", /entry 5 was edited: it is no longer an entry/, buildEntryUpdate("body = 'null'")],
  ["an entry hidden from searches", /entry 1 was edited: the columns/, buildEntryUpdate("about = '{}'", 1)],
  ["an entry posing as two", /holds a line break/, buildEntryUpdate("body = body || chr(10) || body")],
  ["a backdated entry", /entry 5 was edited: the columns/, buildEntryUpdate("time = time - interval '1 day'")],
  ["a deleted entry", /entry 5 was deleted/, `DELETE FROM "AuditEntry" WHERE index = 5`],
  ["reordered entries", /reordered: place 5 holds entry 6/, buildEntryUpdate("index = -1"), buildEntryUpdate("index = 5", 6), buildEntryUpdate("index = 6", -1)],
  ["a cut tail", /tail was cut/, `DELETE FROM "AuditEntry" WHERE index > ${LAST} - 3`],
  ["a cut tail with the head's size to match", /checkpoint was signed for/, `DELETE FROM "AuditEntry" WHERE index = ${LAST}`, `UPDATE "AuditHead" SET size = size - 1`],
  ["an entry added at the end", /entries beyond the \d+ that were signed/, buildRowCopy("AuditEntry", "index = 5", `jsonb_build_object('index', ${LAST} + 1)`)],
  ["an emptied log", /record of dataset .* added without a log entry/, `DELETE FROM "AuditEntry"`, `UPDATE "AuditHead" SET size = 0, frontier = '', checkpoint = NULL`],
  ["a deleted head", /head has been deleted/, `DELETE FROM "AuditHead"`],
  ["an altered checkpoint", /checkpoint does not match its signature/, `UPDATE "AuditHead" SET checkpoint = replace(checkpoint, E'\\n' || size, E'\\n1' || size)`],

  ["an estimate altered in its last digits", /An estimate of run .* was altered/, buildEstimateUpdate("raw = raw * (1 + 1e-15)")],
  ["an altered level", /An estimate of run .* was altered/, buildEstimateUpdate("level = level || '!'")],
  ["an estimate given to someone else", /An estimate of run .* was altered/, buildEstimateUpdate(`"unitId" = 'T999'`)],
  ["an estimate that is not a number", /An estimate of run .* was altered/, buildEstimateUpdate("estimate = 'NaN'")],
  ["a deleted estimate", /An estimate of run .* deleted/, `DELETE FROM "Estimate" WHERE position = 7`],
  ["an added estimate", /An estimate of run .* added/, buildRowCopy("Estimate", "position = 7", `'{"position": 2000000000}'`)],
  ["estimates under no run", /Estimates were added under run 00000000-/, buildRowCopy("Estimate", "position = 7", `'{"runId": "00000000-0000-4000-8000-000000000000"}'`)],
  ["an estimate shown to another school", /which decide who sees it/, buildEstimateUpdate(`"schoolIds" = '{other}'`)],
  ["an altered name", /A unit's name or key/, buildEstimateUpdate(`"unitName" = 'Teacher 9999'`)],
  ["altered growth by group", /growth by group/, `UPDATE "SchoolGrowth" SET groups = '[]'`],
  ["an altered setting", /settings of run .* were altered/, `UPDATE "Run" SET settings = replace(settings, 'math', 'reading')`],
  ["another model's name", /record of run .* was altered/, `UPDATE "Run" SET name = 'teacher-hlm' WHERE kind = 'model'`],
  ["altered lineage", /lineage of run .* was altered/, `UPDATE "RunResult" SET lineage = '[]'`],
  ["an altered study", /result or lineage of run .* was altered/, `UPDATE "RunResult" SET result = '{}' WHERE "unitKind" IS NULL`],
  ["a deleted result", /result of run .* was deleted/, `DELETE FROM "RunResult"`],
  ["a deleted run", /Run .* is in the log, but its record was deleted/, `DELETE FROM "Run" WHERE kind = 'study'`],

  ["a dataset pointed at other rows", /record of dataset .* was altered/, `UPDATE "Dataset" SET "panelDigest" = repeat('0', 64)`],
  ["an altered directory", /directory's record of teacher/, `UPDATE "Unit" SET "unitId" = 'T999' WHERE kind = 'teacher'`],
  ["a school moved to another district", /district of a school or teacher was changed/, `UPDATE "Unit" SET "districtId" = 'D2' WHERE "unitId" = 'S01'`],
  ["a teacher taken out of their district", /district of a school or teacher was changed/, `UPDATE "Unit" SET "districtId" = NULL WHERE kind = 'teacher'`],
  ["a deleted publication", /run.published .* its record was deleted/, `DELETE FROM "PublicationEvent"`],
  ["an edited note", /Note .* was altered/, `UPDATE "ReviewNote" SET "signOff" = true`],
  ["a deleted correction", /correction.requested .* its record was deleted/, `DELETE FROM "Correction"`],
  ["a reversed decision", /decision on correction .* was altered/, `UPDATE "CorrectionDecision" SET accepted = true`],
  ["a lifted hold", /dataset.held .* its record was deleted/, `DELETE FROM "RetentionEvent"`],
  ["a promoted user", /reviewer1@example.org was added, or had their role/, `UPDATE "User" SET role = 'admin'`],
])("names %s", async (_, named, ...statements) => {
  await executeWithoutTriggers(store, ...statements);
  expect(await findProblem()).toMatch(named);
});

it.each([
  ["an import", () => importSimulated(store, { ...SIMULATION, years: 2 })],
  ["a restart", () => addMissingDistricts(store)],
])("names a changed district that %s followed", async (_, changeDirectory) => {
  await store.db.unit.updateMany({ where: { unitId: "S01" }, data: { districtId: "other" } });
  await changeDirectory();
  expect(await findProblem()).toMatch(
    /district of a school or teacher was changed without a log entry, before/,
  );
});

describe("in the store's files", () => {
  async function withChanged(path: string, change: (bytes: Buffer) => Promise<void>) {
    const original = await readFile(path);
    await change(Buffer.from(original));
    const found = await findProblem();
    await writeFile(path, original);
    return found;
  }
  const withFlippedByte = (path: string) =>
    withChanged(path, (bytes) =>
      writeFile(path, bytes.fill(bytes[bytes.length >> 1] ^ 1, bytes.length >> 1, 1 + (bytes.length >> 1))),
    );
  const withRemovedFile = (path: string) => withChanged(path, () => rm(path));

  it("names altered and deleted student rows, corrections and keys", async () => {
    const { keyId, panelDigest } = await store.db.dataset.findFirstOrThrow();
    const { request } = await store.db.correction.findFirstOrThrow();
    const getFilePath = (address: string) => join(store.directory, "columns", keyId, address);
    const key = join(store.directory, "keys", "datasets", keyId);
    expect(await withFlippedByte(getFilePath(panelDigest))).toMatch(
      /student rows of dataset .* was altered or deleted/,
    );
    expect(await withRemovedFile(getFilePath(panelDigest))).toMatch(
      /student rows of dataset .* was altered or deleted/,
    );
    expect(await withFlippedByte(getFilePath(request))).toMatch(/correction .* was altered or deleted/);
    expect(await withFlippedByte(key)).toMatch(/student rows of dataset .* was altered/);
    expect(await withRemovedFile(key)).toMatch(/the log does not record its destruction/);
    expect(await findProblem()).toBeNull();
  });
});

describe("history signed again with the store's own key", () => {
  it("passes alone, but not against a saved checkpoint, when rewritten", async () => {
    await executeWithoutTriggers(store, buildEntryUpdate(EDIT));
    await resignLog(store);
    expect(await findProblem()).toBeNull();
    expect(await findProblem(checkpoint)).toMatch(
      /log was rewritten: its first \d+ entries are not those of your checkpoint/,
    );
  });

  it("passes alone, but not against a saved checkpoint, when shortened", async () => {
    await district.app.operator.request("{ runs { totalCount } }");
    const { signedNote, size } = (await district.app.operator.request("{ checkpoint { signedNote size } }"))
      .checkpoint;
    await executeWithoutTriggers(store, `DELETE FROM "AuditEntry" WHERE index >= ${size - 1}`);
    await resignLog(store);
    expect(await findProblem(signedNote)).toMatch(/log was shortened/);
    expect(await findProblem()).toBeNull();
    expect(await findProblem(signedNote)).toMatch(/log was rewritten/);
  });
});

it("does not replay, bundle or issue a receipt for an altered estimate", async () => {
  const { operator } = district.app;
  const { estimate: other } = await pickDisputedEstimate(district, runId);
  await executeWithoutTriggers(store, buildEstimateUpdate("raw = raw + 0.25"));
  const { replayRun } = await operator.request(
    `mutation { replayRun(id: "${runId}") { matches message largestDifference { path size } } }`,
  );
  expect(replayRun).toEqual({
    matches: false,
    message: expect.stringMatching(/An estimate of run .* was altered/),
    largestDifference: { path: "estimates.7.raw", size: expect.closeTo(0.25, 12) },
  });
  const getFilePath = join(store.directory, "download");
  await expect(operator.download(`runs/${runId}/bundle.zip`, getFilePath)).rejects.toThrow(
    /An estimate of run .* was altered/,
  );
  await expect(operator.download(`estimates/${other.id}/receipt.json`, getFilePath)).rejects.toThrow(
    /An estimate of run .* was altered/,
  );
  await restore();
  await operator.download(`estimates/${other.id}/receipt.json`, getFilePath);
});
