import { afterAll, expect, test } from "vitest";
import { startTestApp } from "../../apps/server/src/testing/app.ts";
import { CLEAN_SCORES } from "../../packages/intake/src/testing/clean-scores.ts";
import { REJECTED_FILES, REPAIRED_FILES } from "../../packages/intake/src/testing/malformed-files.ts";
import { type Content, writeInputFiles, parseCsv } from "../../packages/intake/src/testing/table-files.ts";
import { VARIANTS } from "../../packages/intake/src/testing/variants.ts";
import { waitForJobOutput, startRun } from "../testing/operations.ts";

const app = await startTestApp();
afterAll(() => app.close());
const admin = await app.signIn({ role: "admin" });

async function uploadFiles(contents: Parameters<typeof writeInputFiles>[0], options?: object) {
  const files = [];
  for (const { role, path } of writeInputFiles(contents))
    files.push({ role: role.toUpperCase(), uploadId: await admin.upload(path) });
  const mutation = "mutation ($input: ImportInput!) { importDataset(input: $input) { id } }";
  return waitForJobOutput(
    admin,
    (await admin.request(mutation, { input: { files, options } })).importDataset.id,
  );
}

async function getResultDigest(scores: Content) {
  return (await waitForJobOutput(admin, startRun(admin, (await uploadFiles({ scores })).id, "teacher-year")))
    .digest;
}

const clean = await getResultDigest(CLEAN_SCORES);

test.each(["all of it at once", "gzipped TSV", "xlsx", "Parquet"])(
  "%s gives the clean file's result",
  async (name) => {
    expect(await getResultDigest(await VARIANTS[name](CLEAN_SCORES))).toBe(clean);
  },
);

test.each(Object.entries(REJECTED_FILES))("refuses %s, and stores nothing", async (_, [files, message]) => {
  const before = await app.store.db.dataset.count();
  await expect(uploadFiles(files)).rejects.toThrow(message);
  expect(await app.store.db.dataset.count()).toBe(before);
});

test.each(Object.entries(REPAIRED_FILES))("reports %s", async (_, { files, setAside, warning }) => {
  const query = "query ($id: ID!) { dataset(id: $id) { setAsidePath quality { warnings } } }";
  // These files reuse the codes of the store's other datasets.
  const { id } = await uploadFiles(files, { ids: "STATEWIDE" });
  const { dataset } = await admin.request(query, { id });
  expect(dataset.quality.warnings.join("\n")).toMatch(warning);
  const rows = parseCsv(await (await admin.fetch(dataset.setAsidePath)).text());
  expect(rows.map(({ line, reason }) => `${line} ${reason}`)).toEqual(setAside);
});
