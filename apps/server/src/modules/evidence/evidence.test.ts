import { findReceiptIndex, unpackArchive, verifyBundle, verifyReceipt } from "@chalkline/ledger/internal";
import { afterAll, beforeAll, expect, it } from "vitest";
import {
  acceptAndWait,
  loadCountedStudents,
  pickDisputedEstimate,
  submitCorrection,
} from "../../testing/dispute.ts";
import { District, panel } from "../../testing/district.ts";
import type { TestUser } from "../../testing/app.ts";

let district: District;
let runId: string;
let reviewer: TestUser;

beforeAll(async () => {
  district = await District.start();
  runId = await district.publishModel("teacher-year");
  reviewer = await district.app.signIn({ role: "reviewer" });
});
afterAll(() => district.app.close());

async function downloadBundle(id: string) {
  const { run } = await reviewer.request(`{ run(id: "${id}") { bundlePath } }`);
  return Buffer.from(await (await reviewer.fetch(run.bundlePath)).arrayBuffer());
}

it("bundles a run under the pseudonyms that reviewers know, with its history, and logs the export", async () => {
  const bundle = await downloadBundle(runId);
  const { publicKey } = (await reviewer.request("{ checkpoint { publicKey } }")).checkpoint;
  const { entries, fitted } = verifyBundle(bundle, { key: publicKey });
  expect(entries.map(({ event }) => event.action)).toEqual([
    "dataset.imported",
    "run.started",
    "run.finished",
    "run.published",
    "run.bundled",
  ]);
  expect(await district.listEvents()).toContainEqual(entries.at(-1));
  expect(fitted.panel.scores.score).toEqual(panel.scores.score);

  const { estimate } = await pickDisputedEstimate(district, runId);
  const [{ studentId }] = await loadCountedStudents(reviewer, estimate.id);
  expect(fitted.panel.ids.students).toContain(studentId);
  const text = ["report.txt", "inputs.panel", "results.json", "lineage.json", "proofs.json"]
    .map(unpackArchive(bundle))
    .join();
  expect(text).not.toMatch(/"[PTH]\d+"|Simulated teacher/);
});

it("bundles a corrected run", async () => {
  const { estimate, raise } = await pickDisputedEstimate(district, runId);
  const { operator } = district.app;
  const id = await submitCorrection(operator, estimate.id, raise());
  const { runIds } = await acceptAndWait(operator, [id]);
  const bundle = await downloadBundle(runIds[0]);
  expect(verifyBundle(bundle).run.runId).toBe(runIds[0]);
  expect(unpackArchive(bundle)("lineage.json").toString()).toContain(`correction ${id}`);
});

it("gives a teacher a receipt with nobody else in it, which a bundle can place", async () => {
  const { estimate } = await pickDisputedEstimate(district, runId, "", 9);
  const teacher = await district.app.signIn({ role: "teacher", teacherId: estimate.unitId });
  const { receiptPath } = (await teacher.request(`{ estimate(id: "${estimate.id}") { receiptPath } }`))
    .estimate;
  const text = await (await teacher.fetch(receiptPath)).text();
  const receipt = verifyReceipt(text);
  expect(receipt.estimate).toMatchObject({ unitId: estimate.unitId, estimate: estimate.estimate });
  expect(text.match(/"[PT]\d+"|@/g)).toEqual([`"${estimate.unitId}"`]);

  const bundle = verifyBundle(await downloadBundle(runId));
  expect(estimate.id).toContain(bundle.fitted.run.result.estimates[findReceiptIndex(receipt, bundle)].unitId);
});

it("keeps bundles and receipts from those who may not have them", async () => {
  const { app } = district;
  const { estimate } = await pickDisputedEstimate(district, runId);
  const fetchStatuses = async (client: Pick<TestUser, "fetch">) =>
    Promise.all(
      [`runs/${runId}/bundle.zip`, `estimates/${estimate.id}/receipt.json`].map(
        async (path) => (await client.fetch(`/downloads/${path}`)).status,
      ),
    );
  const otherTeacher = panel.ids.teachers.find((id) => id !== estimate.unitId);
  expect(await fetchStatuses(app.anonymous)).toEqual([401, 401]);
  expect(await fetchStatuses(await app.signIn({ role: "researcher" }))).toEqual([403, 403]);
  expect(await fetchStatuses(await app.signIn({ role: "teacher", teacherId: otherTeacher }))).toEqual([
    403, 404,
  ]);
  expect(await fetchStatuses(await app.signIn({ role: "principal", schoolIds: estimate.schoolIds }))).toEqual(
    [403, 200],
  );
});
