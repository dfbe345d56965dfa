import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { verifyReceipt } from "@chalkline/ledger/internal";
import { afterAll, beforeAll, expect, it } from "vitest";
import {
  acceptAndWait,
  loadCountedStudents,
  DECLINE,
  pickDisputedEstimate,
  submitCorrection,
} from "../../testing/dispute.ts";
import { findAuditProblem } from "../../testing/tamper.ts";
import { District } from "../../testing/district.ts";

let district: District;
beforeAll(async () => void (district = await District.start()));
afterAll(() => district.app.close());

async function findFilesContaining(text: string) {
  const found = [];
  for (const entry of await readdir(district.app.store.directory, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    if (entry.isFile() && (await readFile(path)).includes(text)) found.push(path);
  }
  return found;
}

it("keeps student rows encrypted, and destroys them once no hold or dispute stands in the way", async () => {
  const { app, datasetId } = district;
  const { operator, store } = app;
  const changeRetention = (
    verb: string,
    id = datasetId,
    versions = verb === "destroy" ? "versions: THIS" : "",
  ) =>
    operator.request(
      `mutation { ${verb}Dataset(id: "${id}" ${versions} reason: "The schedule says so.") { id } }`,
    );
  const runId = await district.publishModel("teacher-year");
  const { estimate, students, raise } = await pickDisputedEstimate(district, runId);
  const accepted = await submitCorrection(operator, estimate.id, raise(), "A complaint in plain words.");
  const corrected = await acceptAndWait(operator, [accepted]);
  const pending = await submitCorrection(operator, estimate.id, raise(1));
  expect(await findFilesContaining(`"${students[0].studentId}"`)).toEqual([]);
  expect(await findFilesContaining("A complaint in plain words.")).toEqual([]);

  await changeRetention("hold", corrected.datasetId);
  await expect(changeRetention("destroy")).rejects.toThrow(/legal hold, which covers all its versions/);
  await expect(changeRetention("release")).rejects.toThrow(/not under a legal hold/);
  await changeRetention("release", corrected.datasetId);
  await expect(changeRetention("destroy")).rejects.toThrow(/must first be accepted or declined/);
  await operator.request(DECLINE, { id: pending });
  await expect(changeRetention("destroy", datasetId, "")).rejects.toThrow(
    /also in version 2.*--versions all.*--versions this/,
  );
  expect(await loadCountedStudents(operator, estimate.id)).toEqual(students);

  await changeRetention("destroy");
  await changeRetention("destroy");
  expect(await readdir(join(store.directory, "keys", "datasets"))).toEqual([corrected.datasetId]);
  expect(await readdir(join(store.directory, "columns"))).toEqual([corrected.datasetId]);
  const file = join(store.directory, "download");
  for (const attempt of [
    () => loadCountedStudents(operator, estimate.id),
    () => operator.request(`mutation { replayRun(id: "${runId}") { matches } }`),
    () => operator.download(`runs/${runId}/bundle.zip`, file),
    () => submitCorrection(operator, estimate.id, raise(2)),
    () => changeRetention("hold"),
  ]) {
    await expect(attempt()).rejects.toThrow(/have been destroyed/);
  }

  const kept = await operator.request(
    `{ estimate(id: "${estimate.id}") { estimate } correction(id: "${accepted}") { state reason } }`,
  );
  expect(kept).toEqual({
    estimate: { estimate: estimate.estimate },
    correction: { state: "ACCEPTED", reason: null },
  });
  await operator.download(`estimates/${estimate.id}/receipt.json`, file);
  expect(verifyReceipt(await readFile(file, "utf8")).estimate.estimate).toBe(estimate.estimate);
  expect(await findAuditProblem(operator)).toBeNull();

  await store.columns.createKey(datasetId);
  expect(await findAuditProblem(operator)).toMatch(/records the destruction .* but its key exists/);

  await changeRetention("destroy", datasetId, "versions: ALL");
  expect(await readdir(join(store.directory, "keys", "datasets"))).toEqual([]);
  expect(await operator.request(`{ run(id: "${runId}") { bundlePath } }`)).toEqual({
    run: { bundlePath: null },
  });
  expect(await findAuditProblem(operator)).toBeNull();
});
