import { afterAll, expect, test } from "vitest";
import { District, waitForJob } from "../../testing/district.ts";

const { app, datasetId } = await District.start();
afterAll(() => app.close());
const researcher = await app.signIn({ role: "researcher" });

function startChecked(mutation: string, name: string, settings: object) {
  return researcher.request(
    `mutation ($settings: JSONObject) {
      run: ${mutation}(datasetId: "${datasetId}", name: "${name}", settings: $settings, check: true) { job { id } }
    }`,
    { settings },
  );
}

const countRuns = async () => (await researcher.request("{ runs { totalCount } }")).runs.totalCount;

test.each([
  ["startRunByName", "teacher-year", { addCovariates: ["shoe_size"] }, /no column "shoe_size"/],
  ["startRunByName", "school-year", { subject: "latin" }, /latin/],
  [
    "startStudyByName",
    "mixed-model",
    { formula: "score ~ prior + (1 | scool_id)" },
    /"scool_id".*not a column/,
  ],
  ["startStudyByName", "mixed-model", { modesOf: ["grade"] }, /no modes for grade/],
])("%s of %s with %j is rejected, and stores no run", async (mutation, name, settings, message) => {
  const runCount = await countRuns();
  await expect(startChecked(mutation, name, settings)).rejects.toThrow(message);
  expect(await countRuns()).toBe(runCount);
});

test.each([
  ["startRunByName", "teacher-year"],
  ["startStudyByName", "mixed-model"],
])("%s of %s with valid settings passes the check, and finishes", async (mutation, name) => {
  const { run } = await startChecked(mutation, name, {});
  expect(await waitForJob(researcher, run.job.id, "state")).toMatchObject({ state: "SUCCEEDED" });
});
