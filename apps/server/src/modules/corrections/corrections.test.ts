import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { runModel } from "@chalkline/estimation/internal";
import { afterAll, beforeAll, expect, it } from "vitest";
import {
  ACCEPT,
  acceptAndWait,
  loadCountedStudents,
  DECLINE,
  pickDisputedEstimate,
  submitCorrection,
  publishRun,
  REQUEST,
} from "../../testing/dispute.ts";
import { findAuditProblem } from "../../testing/tamper.ts";
import { loadAllEstimates, getErrorCodes, District, panel } from "../../testing/district.ts";

let district: District;
let runId: string;
let otherRunId: string;

beforeAll(async () => {
  district = await District.start();
  runId = await district.publishModel("teacher-year");
  otherRunId = await district.publishModel("school-year");
});
afterAll(() => district.app.close());

const PREVIEW = `query ($ids: [ID!]!, $runId: ID, $scope: AmendmentScope) {
  previewCorrections(ids: $ids, runId: $runId, scope: $scope) {
    run { id } runs { id } presentValues
    differences { moved changes(first: 1000) { nodes { unitId span year grade change after { estimate } } } }
  }
}`;
const loadEstimateValues = async (id: string) =>
  (await loadAllEstimates(district.app.operator, `runId: "${id}"`, "estimate")).map(
    ({ estimate }) => estimate,
  );

it("lets people flag only their own students, and read only their own requests", async () => {
  const { app } = district;
  const { estimate, raise } = await pickDisputedEstimate(district, runId);
  const elsewhere = await pickDisputedEstimate(district, runId, "", 30);
  const teacher = await app.signIn({ role: "teacher", teacherId: estimate.unitId });
  const getErrorCode = async (estimateId: string, change: object) =>
    (await teacher.raw(REQUEST, { estimateId, change })).errors?.[0].message;
  expect(await getErrorCode(elsewhere.estimate.id, elsewhere.raise())).toMatch(/no such estimate/);
  expect(await getErrorCode(estimate.id, elsewhere.raise())).toMatch(/not one of yours/);
  expect(await getErrorCode(estimate.id, { ...raise(), studentId: "nobody" })).toMatch(/not one of yours/);
  expect(
    await getErrorCode(estimate.id, {
      ...raise(),
      kind: "REMOVE_LINK",
      teacherId: elsewhere.estimate.unitId,
    }),
  ).toMatch(/estimate's teacher/);
  expect(await getErrorCode(estimate.id, { ...raise(), kind: "MOVE_LINK" })).toMatch(/teacherId: Needed/);

  const { studentId } = raise();
  const id = await submitCorrection(
    teacher,
    estimate.id,
    raise(),
    `The paper of ${studentId} says otherwise.`,
  );
  expect(getErrorCodes(await teacher.raw(PREVIEW, { ids: [id] }))).toEqual(["FORBIDDEN"]);
  expect(getErrorCodes(await teacher.raw(ACCEPT, { ids: [id] }))).toEqual(["FORBIDDEN"]);
  await app.operator.request(DECLINE, { id });
  await expect(app.operator.request(ACCEPT, { ids: [id] })).rejects.toThrow(/already been declined/);

  const history = `{ estimate(id: "${estimate.id}") { corrections { state change { studentId } reason decisionReason } } corrections { totalCount } }`;
  expect(await teacher.request(history)).toMatchObject({
    estimate: {
      corrections: [{ state: "DECLINED", change: { studentId }, decisionReason: "The score is right." }],
    },
    corrections: { totalCount: 1 },
  });
  const principal = await app.signIn({ role: "principal", schoolIds: estimate.schoolIds });
  expect(await principal.request(history)).toEqual({
    estimate: { corrections: [{ state: "DECLINED", change: null, reason: null, decisionReason: null }] },
    corrections: { totalCount: 0 },
  });
  expect(getErrorCodes(await principal.raw(`{ correction(id: "${id}") { id } }`))).toEqual(["NOT_FOUND"]);
  const [reviewed] = (await (await app.signIn({ role: "reviewer" })).request(history)).estimate.corrections;
  expect(reviewed.change.studentId).toMatch(/^P-/);
  expect(reviewed.reason).toBe(`The paper of ${reviewed.change.studentId} says otherwise.`);
});

it("checks a request when it is sent", async () => {
  const { app } = district;
  const { estimate, raise } = await pickDisputedEstimate(district, runId, "", 1);
  const elsewhere = await pickDisputedEstimate(district, runId, "", 30);
  const teacher = await app.signIn({ role: "teacher", teacherId: estimate.unitId });
  const submit = (change: object) => submitCorrection(teacher, estimate.id, { ...raise(), ...change });
  const link = { teacherId: estimate.unitId, score: null };
  await expect(submit({ score: 10 * raise().score })).rejects.toThrow(/off the scale of that test/);
  await expect(submit({ score: raise().score - 60 })).rejects.toThrow(/nothing to correct/);
  await expect(submit({ year: 1999 })).rejects.toThrow(/no usable row for that year/);
  await expect(submit({ ...link, kind: "REMOVE_LINK", year: raise().year - 1 })).rejects.toThrow(
    /not linked/,
  );
  await expect(submit({ ...link, kind: "MOVE_LINK", toTeacherId: "nobody" })).rejects.toThrow(
    /no such teacher/,
  );
  for (const studentId of ["nobody", elsewhere.raise().studentId])
    await expect(submit({ ...link, kind: "ADD_LINK", studentId })).rejects.toThrow(/No student with that id/);

  const outcomes = await Promise.allSettled([submit({}), submit({})]);
  expect(outcomes.flatMap((outcome) => ("reason" in outcome ? outcome.reason.message : []))).toEqual([
    expect.stringMatching(/already been requested/),
  ]);

  const { otherTeachers } = (
    await teacher.request(`{ estimate(id: "${estimate.id}") { otherTeachers { id } } }`)
  ).estimate;
  const filter = `filter: { lastYear: ${estimate.year}, includeUnrated: true }`;
  const atSchool = await loadAllEstimates(
    app.operator,
    `runId: "${runId}", schoolId: "${estimate.schoolIds[0]}", ${filter}`,
    "unitId",
  );
  expect(new Set([estimate.unitId, ...otherTeachers.map(({ id }: { id: string }) => id)])).toEqual(
    new Set(atSchool.map(({ unitId }) => unitId)),
  );
});

it("previews and makes what an edited file would give, overwriting nothing", async () => {
  const { app } = district;
  const { estimate, raise } = await pickDisputedEstimate(district, runId);
  const principal = await app.signIn({ role: "principal", schoolIds: estimate.schoolIds });
  const change = raise();
  const ids = [await submitCorrection(principal, estimate.id, change)];
  const { scores } = panel;
  const score = scores.score.map((value, row) => {
    const isFlagged =
      panel.ids.students[scores.student[row]] === change.studentId && scores.year[row] === change.year;
    return isFlagged && panel.ids.subjects[scores.subject[row]] === "math" ? change.score : value;
  });
  const expected = runModel("teacher-year", { ...panel, scores: { ...scores, score } }, { subject: "math" })
    .result.estimates;
  const own = expected.find(
    ({ unitId, span, year }) => unitId === estimate.unitId && span === "year" && year === estimate.year,
  )!;
  const before = await loadEstimateValues(runId);

  const preview = (await app.operator.request(PREVIEW, { ids, scope: "ALL" })).previewCorrections;
  expect(preview).toMatchObject({
    run: { id: runId },
    runs: [{ id: runId }, { id: otherRunId }],
    presentValues: [change.score - 60],
  });
  expect(preview.differences.moved).toBe(
    expected.filter((row, i) => Math.abs(row.estimate! - before[i]) > 1e-12).length,
  );
  const { unitId, span, year, grade } = estimate;
  const difference = expect.closeTo(own.estimate! - estimate.estimate, 12);
  expect(
    (await app.operator.request(PREVIEW, { ids })).previewCorrections.differences.changes.nodes,
  ).toContainEqual({
    unitId,
    span,
    year,
    grade,
    change: difference,
    after: { estimate: expect.closeTo(own.estimate!, 12) },
  });
  expect(
    (await app.operator.request(PREVIEW, { ids, runId: otherRunId })).previewCorrections.differences.moved,
  ).toBeGreaterThan(0);
  expect(await app.store.db.dataset.count()).toBe(1);

  const { runIds } = await acceptAndWait(app.operator, ids);
  expect(runIds).toHaveLength(2);
  expect(await loadEstimateValues(runIds[0])).toEqual(
    expected.map((row) => (row.estimate === null ? null : expect.closeTo(row.estimate, 12))),
  );
  expect(await loadEstimateValues(runId)).toEqual(before);

  const successor = `{ estimate(id: "${estimate.id}") { supersededBy { runId reportId revision { change previous { id } } corrections { state } } } }`;
  const revision = { change: difference, previous: { id: estimate.id } };
  const supersededBy = { runId: runIds[0], reportId: runId, revision };
  expect((await principal.request(successor)).estimate).toMatchObject({ supersededBy });
  // A program that was written for 0.1.0 publishes the new runs itself.
  for (const id of runIds) await publishRun(app.operator, id);
  expect((await principal.request(successor)).estimate).toMatchObject({ supersededBy });
  await expect(district.publishModel("teacher-year")).rejects.toThrow(
    /later version of the dataset, whose changes this would undo/,
  );
  expect(await findAuditProblem(app.operator)).toBeNull();
});

it("builds on the last amendment, so that corrections to a replaced estimate lose none before them", async () => {
  const { operator, store } = district.app;
  const { estimate, students, raise } = await pickDisputedEstimate(district, runId);
  const { studentId, year } = raise(1);
  const unlink = { kind: "REMOVE_LINK", studentId, year, subject: "math", teacherId: estimate.unitId };
  const { datasetId, runIds } = await acceptAndWait(operator, [
    await submitCorrection(operator, estimate.id, unlink),
    await submitCorrection(operator, estimate.id, raise(2)),
  ]);
  expect(await store.db.dataset.findUniqueOrThrow({ where: { id: datasetId } })).toMatchObject({
    version: 3,
  });
  expect(runIds).toHaveLength(2);
  const counted = await loadCountedStudents(operator, estimate.id.replace(runId, runIds[0]));
  const buildRaisedScore = (index: number) => ({
    ...students[index],
    actual: { ...students[index].actual, score: raise(index).score },
  });
  expect(counted).toEqual([buildRaisedScore(0), buildRaisedScore(2), ...students.slice(3)]);
});

it("lets one of two admins decide", async () => {
  const { operator, store } = district.app;
  const { estimate, raise } = await pickDisputedEstimate(district, runId);
  const ids = [await submitCorrection(operator, estimate.id, raise(3))];
  const responses = await Promise.all([operator.raw(ACCEPT, { ids }), operator.raw(ACCEPT, { ids })]);
  expect(responses.flatMap(getErrorCodes)).toEqual(["CONFLICT"]);
  expect(await readdir(join(store.directory, "keys", "datasets"))).toHaveLength(
    await store.db.dataset.count(),
  );
  expect(await findAuditProblem(operator)).toBeNull();
});
