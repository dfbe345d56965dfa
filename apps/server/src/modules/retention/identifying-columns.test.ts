import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { simulateDistrict } from "@chalkline/estimation/internal";
import { verifyBundle } from "@chalkline/ledger/internal";
import { afterAll, expect, test, vi } from "vitest";
import { startTestApp, type TestClient } from "../../testing/app.ts";
import { District, waitForJob } from "../../testing/district.ts";
import { findAuditProblem } from "../../testing/tamper.ts";

const engine = vi.hoisted(() => ({ version: "" }));
vi.mock("@chalkline/estimation/internal", async (importOriginal) => {
  const original = await importOriginal<{ ENGINE_VERSION: string }>();
  return Object.defineProperty({ ...original }, "ENGINE_VERSION", {
    get: () => engine.version || original.ENGINE_VERSION,
  });
});

const app = await startTestApp();
afterAll(() => app.close());
const [admin, researcher] = [await app.signIn({ role: "admin" }), await app.signIn({ role: "researcher" })];
// Uncompressed, so that a search of the database's files finds what they hold.
await app.store.db.$executeRaw`ALTER TABLE "RunResult" ALTER result SET STORAGE EXTERNAL`;

const ID_PREFIX = "STATEID-";
const { scores, ids } = simulateDistrict({ schools: 3, years: 3, coTeaching: 0, absence: 0 }).panel;
const lines = Array.from(scores.student, (student, i) =>
  [student, scores.year[i], scores.grade[i], ids.subjects[scores.subject[i]], scores.score[i]]
    .concat(`S${scores.school[i]}`, `T${scores.teacher![i]}`, ID_PREFIX + student, `zone ${student % 7}`)
    .join(),
);
const body = ["student_id,year,grade,subject,score,school_id,teacher_id,state_id,zone", ...lines].join("\n");
const upload = (await (await admin.fetch("/uploads?name=scores.csv", { method: "POST", body })).json()) as {
  id: string;
};
const { importDataset } = await admin.request(
  "mutation ($input: ImportInput!) { importDataset(input: $input) { id } }",
  {
    input: {
      files: [{ role: "SCORES", uploadId: upload.id }],
      options: { extraColumns: ["state_id", "zone"] },
    },
  },
);
const district = new District(app, (await waitForJob(admin, importDataset.id, "dataset { id }")).dataset.id);

const SETTINGS = { formula: "score ~ 1 + (1 | state_id) + (1 | zone)", modesOf: ["state_id", "zone"] };
const studyId = await district.runStudy("mixed-model", SETTINGS);
// A study that is recorded under engine 0.1.0 is computed and stored as that release did.
engine.version = "0.1.0";
const legacyStudyId = await district.runStudy("mixed-model", SETTINGS);
engine.version = "";

/** How many modes the result has with a real id, with no level, and of a zone. */
async function countModes(client: TestClient, id: string) {
  const { run } = await client.request(`{ run(id: "${id}") { result { mixedModel { modes { level } } } } }`);
  const levels: string[] = run.result.mixedModel.modes.map(({ level }: { level: string | null }) =>
    String(level),
  );
  return [ID_PREFIX, "null", "zone"].map(
    (prefix) => levels.filter((level) => level.startsWith(prefix)).length,
  );
}

async function findFilesWithIds() {
  const paths = [];
  for (const entry of await readdir(app.store.directory, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile() && (await readFile(path)).includes(ID_PREFIX)) paths.push(path);
  }
  return paths;
}

const studentCount = new Set(scores.student).size;

test("a study gives no ids, and keeps its students' modes out of the database", async () => {
  expect(await countModes(researcher, studyId)).toEqual([0, studentCount, 7]);
  const { result } = await app.store.db.runResult.findUniqueOrThrow({ where: { runId: studyId } });
  expect(JSON.parse(result).modes).toHaveLength(7);
});

test("a study of 0.1.0 opens whole for admins, and without its ids for researchers", async () => {
  expect(await countModes(admin, legacyStudyId)).toEqual([studentCount, 0, 7]);
  expect(await countModes(researcher, legacyStudyId)).toEqual([0, 0, 7]);
  expect(await (await researcher.fetch(`/downloads/runs/${legacyStudyId}/result.json`)).text()).not.toContain(
    ID_PREFIX,
  );
});

test("both studies replay and verify", async () => {
  for (const id of [studyId, legacyStudyId])
    expect((await admin.request(`mutation { replayRun(id: "${id}") { exact } }`)).replayRun.exact).toBe(true);
  expect(await findAuditProblem(admin)).toBeNull();
});

test("a model cannot control for an id, and a bundle leaves it out", async () => {
  await expect(district.runModel("teacher-year", { addCovariates: ["state_id"] })).rejects.toThrow(
    /identifies people/,
  );
  const runId = await district.runModel("teacher-year", { addCovariates: ["zone"] });
  const bundle = await admin.fetch(`/downloads/runs/${runId}/bundle.zip`);
  const { attributes } = verifyBundle(Buffer.from(await bundle.arrayBuffer())).fitted.panel.scores;
  expect([...attributes.keys()]).toEqual(["zone"]);
});

test("destruction removes the ids from every file, and the store still verifies", async () => {
  if (app.store.embedded) expect(await findFilesWithIds()).not.toEqual([]);
  await admin.request(`mutation { destroyDataset(id: "${district.datasetId}", reason: "Expired.") { id } }`);
  expect(await findFilesWithIds()).toEqual([]);
  for (const id of [studyId, legacyStudyId]) expect(await countModes(admin, id)).toEqual([0, 0, 7]);
  expect(await app.store.db.runResult.count({ where: { result: { contains: ID_PREFIX } } })).toBe(0);
  expect(await findAuditProblem(admin)).toBeNull();
});
