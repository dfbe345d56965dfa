import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import type { TestUser } from "../../testing/app.ts";
import {
  ACCEPT,
  acceptAndWait,
  loadCountedStudents,
  pickDisputedEstimate,
  submitCorrection,
} from "../../testing/dispute.ts";
import { District, getErrorCodes, loadAllEstimates, panel, waitForJob } from "../../testing/district.ts";
import { publishNewRelease } from "../../testing/release.ts";
import { findAuditProblem } from "../../testing/tamper.ts";

const PLAN = {
  models: ["teacher-year", "school-year"].map((model) => ({ model, settings: { subject: "math" } })),
};
const LAST_YEAR = Math.max(...new Set(panel.scores.year));

let district: District;
let release: { id: string; runs: { id: string }[] };
let runId: string;
let dispute: Awaited<ReturnType<typeof pickDisputedEstimate>>;
let principal: TestUser;

/** Adds one score of the next year, which makes a version that no release has. */
async function addNextYear() {
  const { operator } = district.app;
  const directory = await mkdtemp(join(tmpdir(), "chalkline-next-year-"));
  const path = join(directory, "next.csv");
  await writeFile(
    path,
    `student_id,year,grade,subject,score,school_id,district_id\nNEW,${LAST_YEAR + 1},3,math,400,${panel.ids.schools[0]},D1\n`,
  );
  const input = {
    parentId: district.datasetId,
    files: [{ role: "SCORES", uploadId: await operator.upload(path) }],
  };
  await rm(directory, { recursive: true });
  const { importDataset } = await operator.request(
    "mutation ($input: ImportInput!) { importDataset(input: $input) { id } }",
    { input },
  );
  expect(await waitForJob(operator, importDataset.id)).toMatchObject({ errorMessage: null });
}

beforeAll(async () => {
  district = await District.start();
  release = await publishNewRelease(district.app.operator, district.datasetId, PLAN, "First");
  runId = release.runs[0].id;
  await addNextYear();
  dispute = await pickDisputedEstimate(district, runId, `, span: YEAR, year: ${LAST_YEAR}`);
  principal = await district.app.signIn({ role: "principal", schoolIds: dispute.estimate.schoolIds });
});
afterAll(() => district.app.close());

const loadResults = async () =>
  (
    await loadAllEstimates(
      principal,
      `runId: "${runId}"`,
      "id runId unitId span year grade students estimate",
    )
  ).sort((a, b) => a.id.slice(a.runId.length).localeCompare(b.id.slice(b.runId.length)));

it("gives new figures only to the teachers whose rows changed, and publishes no later year", async () => {
  const { operator, store } = district.app;
  const { estimate, raise } = dispute;
  const before = await loadResults();
  const other = before.find(({ unitId, year }) => unitId !== estimate.unitId && year === LAST_YEAR);
  const { studentId, year } = raise();
  const move = {
    kind: "MOVE_LINK",
    studentId,
    year,
    subject: "math",
    teacherId: estimate.unitId,
    toTeacherId: other.unitId,
  };
  const id = await submitCorrection(principal, estimate.id, move);
  const { datasetId, runIds } = await acceptAndWait(operator, [id]);
  expect(runIds).toHaveLength(1);

  const after = await loadResults();
  const isAffected = ({ unitId }: { unitId: string }) => [estimate.unitId, other.unitId].includes(unitId);
  expect(after.filter((row) => !isAffected(row))).toEqual(before.filter((row) => !isAffected(row)));
  expect(new Set(after.filter(isAffected).map((row) => row.runId))).toEqual(new Set(runIds));
  const amendedId = estimate.id.replace(runId, runIds[0]);
  expect(after.find((row) => row.id === amendedId).students).toBe(dispute.students.length - 1);
  expect(
    (await principal.request(`{ correction(id: "${id}") { outcome currentEstimate { id } } }`)).correction,
  ).toEqual({
    outcome: "AMENDED",
    currentEstimate: { id: amendedId },
  });
  const standingId = before.find((row) => !isAffected(row)).id;
  const unpublishedId = standingId.replace(runId, runIds[0]);
  expect(getErrorCodes(await principal.raw(`{ estimate(id: "${unpublishedId}") { id } }`))).toEqual([
    "NOT_FOUND",
  ]);
  expect(
    (await principal.request(`{ estimate(id: "${standingId}") { supersededBy { id } } }`)).estimate
      .supersededBy,
  ).toBeNull();
  const csv = await (await principal.fetch(`/downloads/runs/${runId}/estimates.csv`)).text();
  expect([csv.includes(amendedId), csv.includes(estimate.id), csv.includes(standingId)]).toEqual([
    true,
    false,
    true,
  ]);
  for (const replayedId of [runId, ...runIds])
    expect(
      (await operator.request(`mutation { replayRun(id: "${replayedId}") { exact } }`)).replayRun.exact,
    ).toBe(true);

  const [, next, amended, latest] = await store.db.dataset.findMany({ orderBy: { version: "asc" } });
  expect(amended).toMatchObject({ id: datasetId, parentId: district.datasetId });
  expect([amended.years.at(-1), latest.years.at(-1), latest.parentId]).toEqual([
    LAST_YEAR,
    LAST_YEAR + 1,
    next.id,
  ]);
  const carriedRunId = await new District(district.app, latest.id).runModel("teacher-year");
  const carried = await loadCountedStudents(operator, estimate.id.replace(runId, carriedRunId));
  expect(carried).toEqual(dispute.students.slice(1));
});

it("keeps an earlier amendment's figures through the next, which needs sign-off once that is required", async () => {
  const { operator } = district.app;
  const before = await loadResults();
  const standing = before.find((row) => row.runId === runId && row.span === "YEAR" && row.year === LAST_YEAR);
  const [{ studentId, actual }] = await loadCountedStudents(operator, standing.id);
  const ids = [
    await submitCorrection(principal, standing.id, {
      kind: "SCORE",
      studentId,
      ...actual,
      score: actual.score - 20,
    }),
  ];
  await operator.request("mutation { requireSignOff(required: true) }");
  await expect(operator.request(ACCEPT, { ids })).rejects.toThrow(/needs a reviewer's sign-off/);
  const reviewer = await district.app.signIn({ role: "reviewer" });
  await reviewer.request(`mutation { signOffCorrection(id: "${ids[0]}") { id } }`);
  await acceptAndWait(operator, ids);

  const after = await loadResults();
  const isOther = ({ unitId }: { unitId: string }) => unitId !== standing.unitId;
  expect(after.filter(isOther)).toEqual(before.filter(isOther));
  expect(after[before.indexOf(standing)].estimate).toBeLessThan(standing.estimate);
  const { amendments } = (
    await operator.request(`{ release(id: "${release.id}") { amendments { unitCount } } }`)
  ).release;
  expect(amendments).toEqual([{ unitCount: 2 }, { unitCount: 2 }]);
});

it("takes requests from schools only while the window is open, and withdraws amendments with the release", async () => {
  const { operator } = district.app;
  const { estimate, raise } = dispute;
  const [amended] = (await loadResults()).filter((row) => row.runId !== runId);
  await operator.request(`mutation { scheduleAppeals(id: "${release.id}", appealDays: 0) { id } }`);
  await expect(submitCorrection(principal, estimate.id, raise(1))).rejects.toThrow(
    /window of "First" closed/,
  );
  await submitCorrection(operator, estimate.id, raise(1));

  await operator.request(`mutation { withdrawRelease(id: "${release.id}", reason: "A wrong file.") { id } }`);
  expect(getErrorCodes(await principal.raw(`{ estimate(id: "${amended.id}") { id } }`))).toEqual([
    "NOT_FOUND",
  ]);
  const { corrections } = await principal.request(
    "{ corrections { nodes { outcome currentEstimate { id } } } }",
  );
  expect(corrections.nodes).toEqual(Array(2).fill({ outcome: "WITHDRAWN", currentEstimate: null }));
  expect(await findAuditProblem(operator)).toBeNull();
});
