import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it, vi } from "vitest";
import { pickDisputedEstimate, submitCorrection } from "../../apps/server/src/testing/dispute.ts";
import { executeWithoutTriggers } from "../../apps/server/src/testing/tamper.ts";
import { District } from "../../apps/server/src/testing/district.ts";
import { getCommandOutput, spawnCommand } from "../testing/service.ts";
import { Site } from "../testing/site.ts";

let district: District;
let site: Site;
let testDirectory: string;
let runId: string;
let dispute: Awaited<ReturnType<typeof pickDisputedEstimate>>;
let choice: string[];

const getFilePath = (name: string) => join(testDirectory, name);

async function getFailureOutput(running: ReturnType<typeof spawnCommand>) {
  const { status, stderr } = await running.exited;
  expect(status).toBe(1);
  return stderr;
}

beforeAll(async () => {
  // The commands find an embedded store's server through its directory.
  vi.stubEnv("TEST_DATABASE_URL", undefined);
  district = await District.start();
  site = new Site({ directory: district.app.store.directory });
  testDirectory = await mkdtemp(join(tmpdir(), "chalkline-test-"));
  runId = await district.publishModel("teacher-year");
  dispute = await pickDisputedEstimate(district, runId);
  choice = [runId, dispute.estimate.unitId, "--span", "year", "--year", String(dispute.estimate.year)];
});

afterAll(() => Promise.all([district.app.close(), rm(testDirectory, { recursive: true })]));

it("takes a reviewer from a teacher's receipt to its derivation, with no store", async () => {
  await site.getOutput("bundle", runId, "--out", getFilePath("bundle.zip"));
  await site.getOutput("receipt", ...choice, "--out", getFilePath("receipt.json"));
  await writeFile(getFilePath("key.txt"), `\ufeff${await site.getOutput("audit", "key")}\r\n`, "utf16le");
  const flags = ["--key", getFilePath("key.txt"), "--receipt", getFilePath("receipt.json"), "--json"];
  const { keyFingerprint, derivation } = JSON.parse(
    await getCommandOutput(["verify", getFilePath("bundle.zip"), ...flags]),
  );

  const stored = await site.getJson("explain", ...choice);
  const listContributions = ({ counted }: { counted: { contribution: number }[] }) =>
    counted.map(({ contribution }) => contribution);
  // The store keeps each predicted score to within 1e-11, while the bundle's model is fitted again.
  expect(listContributions(derivation)).toEqual(
    listContributions(stored).map((value) => expect.closeTo(value, 10)),
  );
  expect(derivation.estimate.estimate).toBe(dispute.estimate.estimate);
  expect(await getCommandOutput(["verify", getFilePath("receipt.json")])).toContain(keyFingerprint);
  expect(
    await getFailureOutput(spawnCommand(["verify", getFilePath("bundle.zip"), "--key", "0".repeat(64)])),
  ).toMatch(/not the key you gave/);

  const bundle = await readFile(getFilePath("bundle.zip"));
  bundle[bundle.length >> 1] ^= 1;
  await writeFile(getFilePath("bundle.zip"), bundle);
  expect(await getFailureOutput(spawnCommand(["verify", getFilePath("bundle.zip")]))).toMatch(
    /contents were changed/,
  );
});

it("says which estimates there are to choose from, and who has seen them", async () => {
  const { unitId, year, grade } = dispute.estimate;
  expect(await getFailureOutput(site.spawn("explain", runId, unitId))).toContain(
    `--span year --year ${year} --grade ${grade}`,
  );
  expect(await site.getOutput("explain", ...choice)).toContain(dispute.students[0].studentId);
  expect(await site.getOutput("audit", "disclosures", "--teacher", unitId)).toMatch(
    /operator@localhost +admin/,
  );
  expect(JSON.parse(await site.getOutput("audit", "log", "--action", "run.published")).event.runId).toBe(
    runId,
  );
});

it("previews, accepts and compares a correction", async () => {
  const id = await submitCorrection(district.app.operator, dispute.estimate.id, dispute.raise());
  expect(await site.getOutput("correction", "list")).toContain(id);
  const preview = await site.getJson("correction", "preview", id, "--all-units");
  const { runIds } = await site.getJson("correction", "accept", id, "--reason", "Checked.");
  const { moved, changes } = await site.getJson("compare", runId, runIds[0]);
  expect([moved, changes.length, changes[0].change]).toEqual([
    preview.moved,
    preview.changes.length,
    preview.changes[0].change,
  ]);
  expect(await site.getOutput("compare", runId, runIds[0])).toMatch(/data +corrections +0 +1/);
  expect((await site.getOutput("lineage", runIds[0])).split("\n")).toHaveLength(6);
});

it("keeps a dataset that is under a legal hold", async () => {
  const buildRetentionArgs = (verb: string) => [
    "retention",
    verb,
    district.datasetId,
    "--reason",
    "An appeal.",
  ];
  await site.getOutput(...buildRetentionArgs("hold"));
  expect(await getFailureOutput(site.spawn(...buildRetentionArgs("destroy")))).toMatch(/legal hold/);
});

it("verifies and replays, and fails by name once an estimate is altered", async () => {
  await site.getOutput("audit", "checkpoint", "--out", getFilePath("checkpoint.txt"));
  expect(await site.getOutput("audit", "verify", "--checkpoint", getFilePath("checkpoint.txt"))).toMatch(
    /intact.*\n.*only grown/,
  );
  expect(await site.getJson("replay", runId)).toMatchObject({ matches: true });

  await executeWithoutTriggers(
    district.app.store,
    `UPDATE "Estimate" SET raw = 0 WHERE "runId" = '${runId}' AND position = 0`,
  );
  expect(await getFailureOutput(site.spawn("audit", "verify"))).toContain(
    `An estimate of run ${runId} was altered`,
  );
  expect(await getFailureOutput(site.spawn("replay", runId))).toMatch(
    /largest difference is .* at estimates.0.raw/,
  );
  expect(
    await getFailureOutput(spawnCommand(["audit", "verify", "--data", getFilePath("mistyped")])),
  ).toMatch(/There is no store/);
});
