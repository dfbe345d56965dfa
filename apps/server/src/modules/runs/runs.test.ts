import { MODELS, runModel, runStudy, STUDIES } from "@chalkline/estimation/internal";
import { computeRunDigests } from "@chalkline/ledger/internal";
import { afterAll, expect, test } from "vitest";
import { loadAllEstimates, getErrorCodes, District, waitForJob, panel } from "../../testing/district.ts";
import { toFieldName } from "./registry-types.ts";

const district = await District.start();
const { app, datasetId } = district;
afterAll(() => app.close());
const researcher = await app.signIn({ role: "researcher" });

async function startAndWait(mutation: string) {
  const { run } = await researcher.request(`mutation { run: ${mutation} { id job { id } } }`);
  return run;
}

test.each(MODELS.map(({ name }) => name))(
  "a stored %s is the library's, with its rows accounted for",
  async (name) => {
    const { id, job } = await startAndWait(
      `startRun(datasetId: "${datasetId}", model: { ${toFieldName(name)}: {} })`,
    );
    const { run } = await waitForJob(
      researcher,
      job.id,
      "run { digest rows { read used exclusions { rows } } lineage { sources { name } runSteps { name rowsIn rowsOut } } }",
    );
    const expected = runModel(name, panel, {});
    expect(run.digest).toBe(computeRunDigests(expected, panel).resultDigest);
    expect(await loadAllEstimates(app.operator, `runId: "${id}"`, "unitId estimate se")).toEqual(
      expected.result.estimates.map(({ unitId, estimate, se }) => ({ unitId, estimate, se })),
    );
    const { read, used, exclusions } = run.rows;
    expect(exclusions.reduce((sum: number, { rows }: { rows: number }) => sum + rows, used)).toBe(read);
    expect(expected.lineage).toMatchObject(run.lineage.runSteps);
    expect(run.lineage.sources).toContainEqual({ name: "simulated-scores.csv" });
  },
);

test("the fairness check and the level rule are served, the check to central staff only", async () => {
  const id = await district.publishModel("teacher-year", { levelBasis: "raw" });
  const { run } = await researcher.request(
    `{ run(id: "${id}") { levelRule { levelBasis } summary { fairness { units intake { gap { value lower upper } } } } } }`,
  );
  expect(run.levelRule).toEqual({ levelBasis: "RAW" });
  expect(run.summary.fairness.intake.gap.lower).toBeLessThan(run.summary.fairness.intake.gap.upper);
  expect(runModel("teacher-year", panel).result.summary.fairness).toMatchObject(run.summary.fairness);
  const principal = await app.signIn({ role: "principal", schoolIds: [panel.ids.schools[0]] });
  expect(
    await principal.request(
      `{ run(id: "${id}") { levelRule { levelBasis } summary { fairness { units } } } }`,
    ),
  ).toEqual({
    run: { levelRule: { levelBasis: "RAW" }, summary: { fairness: null } },
  });
});

const SETTINGS: Record<string, object> = { "bias-lab": { schools: 20, sweepPoints: 2 } };

test.each(STUDIES.map(({ name }) => name))("a stored %s study is the library's", async (name) => {
  const id = await district.runStudy(name, SETTINGS[name]);
  const admin = await app.signIn({ role: "admin" });
  const { result } = runStudy(name, { panel, runs: [] }, SETTINGS[name]);
  const stored = await (await admin.fetch(`/downloads/runs/${id}/result.json`)).json();
  expect(stored).toEqual(JSON.parse(JSON.stringify(result)));
});

test("a formula is fitted as a stored run, with a typed result", async () => {
  const formula = "score ~ prior + (1 | school_id)";
  const { job } = await startAndWait(
    `startStudy(datasetId: "${datasetId}", study: { mixedModel: { formula: "${formula}" } })`,
  );
  const { run } = await waitForJob(
    researcher,
    job.id,
    "run { result { mixedModel { objective fixed { term estimate } } } }",
  );
  const { objective, fixed } = runStudy("mixed-model", { panel, runs: [] }, { formula }).result;
  expect({ objective, fixed }).toMatchObject(run.result.mixedModel);
});

test("a subject is taken as the files would spell it", async () => {
  const id = await district.runModel("school-composite", { subject: "Mathematics+ELA" });
  expect(await researcher.request(`{ run(id: "${id}") { subject } }`)).toEqual({
    run: { subject: "math+reading" },
  });
});

test("bad settings are refused at once, by name", async () => {
  const { errors } = await researcher.raw(
    `mutation { startRun(datasetId: "${datasetId}", model: { teacherYear: { minStudents: -1 } }) { id } }`,
  );
  expect(errors).toMatchObject([
    { message: expect.stringContaining("minStudents"), extensions: { code: "INVALID_SETTINGS" } },
  ]);
});

test("a run that fails says why, has no estimates and cannot be published", async () => {
  const { id, job } = await startAndWait(
    `startRun(datasetId: "${datasetId}", model: { teacherYear: { subject: "art" } })`,
  );
  expect(await waitForJob(researcher, job.id, "run { state digest estimates { totalCount } }")).toMatchObject(
    {
      errorMessage: expect.stringContaining("art"),
      run: { state: "FAILED", digest: null, estimates: { totalCount: 0 } },
    },
  );
  expect(getErrorCodes(await app.operator.raw(`mutation { publishRun(id: "${id}") { id } }`))).toEqual([
    "CONFLICT",
  ]);
});

test("a run can be cancelled by whoever started it, and not by another researcher", async () => {
  const { id, job } = await startAndWait("startStudy(study: { biasLab: {} })");
  const cancel = `mutation { cancelRun(id: "${id}") { state } }`;
  expect(getErrorCodes(await (await app.signIn({ role: "researcher" })).raw(cancel))).toEqual(["FORBIDDEN"]);
  expect(await researcher.request(cancel)).toEqual({ cancelRun: { state: "CANCELLED" } });
  expect(await waitForJob(researcher, job.id, "run { digest }")).toMatchObject({ run: { digest: null } });
  expect((await district.getLastEvent("study.cancelled")).event.studyId).toBe(id);
});
