import { copyFile, readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { ENGINE_VERSION, type EstimateKey } from "@chalkline/estimation/internal";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import type { Dataset } from "../../platform/database/prisma.ts";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { Subprocess } from "../../platform/subprocess/subprocess.ts";
import { District, getErrorCodes, loadAllEstimates } from "../../testing/district.ts";
import { getExplanationFileName } from "../runs/index.ts";
import { DatasetExplainer } from "./dataset-explainer.ts";

const EXPLAIN = `query ($id: ID!) {
  estimate(id: $id) { explanation { steps { name value } counted { nodes { studentId predicted contribution } } } }
}`;

let district: District;
let dataset: Dataset;
const runs: { id: string; fileName: string; path: string; estimateIds: string[] }[] = [];

beforeAll(async () => {
  district = await District.start({ schools: 4, years: 3 });
  const { store, operator } = district.app;
  dataset = await store.db.dataset.findUniqueOrThrow({ where: { id: district.datasetId } });
  for (const removeCovariates of [[], ["frl"], ["ell"], ["iep"], ["gender"]]) {
    const id = await district.runModel("teacher-year", { removeCovariates });
    const estimates = await loadAllEstimates(operator, `runId: "${id}", filter: { minEstimate: -9 }`, "id");
    const fileName = getExplanationFileName(id, ENGINE_VERSION);
    const path = join(store.directory, "columns", dataset.keyId, fileName);
    runs.push({ id, fileName, path, estimateIds: estimates.map((estimate) => estimate.id) });
  }
});
afterAll(() => district.app.close());

const requestExplanation = (id: string) => district.app.operator.raw(EXPLAIN, { id });

/** Counts the subprocess tasks that fit a model while `work` runs. */
async function countRefits(work: () => Promise<unknown>) {
  using runTask = vi.spyOn(Subprocess.prototype, "runTask");
  await work();
  expect(runTask).toHaveBeenCalled();
  return runTask.mock.calls.filter(([input]) => "model" in input).length;
}

it("explains alternating runs without a refit", async () => {
  const refitCount = await countRefits(async () => {
    for (const index of [0, 1])
      for (const { estimateIds } of runs.slice(0, 3))
        expect((await requestExplanation(estimateIds[index])).errors).toBeUndefined();
  });
  expect(refitCount).toBe(0);
});

it("refits a run that has no file once, for concurrent requests, and stores the same snapshot", async () => {
  const { path, fileName, estimateIds } = runs[3];
  const readSnapshot = () => district.app.store.columns.read(dataset.keyId, fileName);
  const original = await readSnapshot();
  await rm(path);
  const refitCount = await countRefits(async () => {
    const responses = await Promise.all(estimateIds.slice(0, 3).map(requestExplanation));
    expect(responses.flatMap(getErrorCodes)).toEqual([]);
  });
  expect(refitCount).toBe(1);
  expect(original.equals(await readSnapshot())).toBe(true);
});

it("rejects another run's file, whether it is copied or encrypted again", async () => {
  const { columns } = district.app.store;
  const { path, fileName, estimateIds } = runs[4];
  await copyFile(runs[0].path, path);
  expect((await requestExplanation(estimateIds[0])).errors?.[0].message).toMatch(/missing or was altered/);
  await rm(path);
  await columns.write(dataset.keyId, await columns.read(dataset.keyId, runs[0].fileName), fileName);
  expect((await requestExplanation(estimateIds[0])).errors?.[0].message).toMatch(/not what its data gives/);
});

it("keeps only the runs that fit in `maxSnapshotBytes`", async () => {
  const { db, directory, columns } = district.app.store;
  const key = (await db.estimate.findFirstOrThrow({ where: { runId: runs[0].id } })) as EstimateKey;
  const { length } = await columns.read(dataset.keyId, runs[0].fileName);
  const explainer = await DatasetExplainer.load({ directory, dataset }, Math.ceil(2.5 * length));
  using read = vi.spyOn(ColumnFiles.prototype, "read");
  for (const index of [0, 1, 0, 1, 2, 1, 0]) await explainer.explain(runs[index].fileName, key);
  expect(read.mock.calls.map(([, name]) => name)).toEqual([0, 1, 2, 0].map((index) => runs[index].fileName));
});

it("destroys the files with the dataset's rows, and then explains nothing", async () => {
  const { operator, store } = district.app;
  await operator.request(`mutation { destroyDataset(id: "${dataset.id}" reason: "The schedule.") { id } }`);
  expect((await requestExplanation(runs[0].estimateIds[0])).errors?.[0].message).toMatch(/destroyed/);
  expect(await readdir(join(store.directory, "columns"))).toEqual([]);
});
