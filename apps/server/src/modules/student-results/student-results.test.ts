import { runModel } from "@chalkline/estimation/internal";
import { afterAll, beforeAll, expect, test } from "vitest";
import type { TestUser } from "../../testing/app.ts";
import { District, panel } from "../../testing/district.ts";
import { publishNewRelease } from "../../testing/release.ts";

const { scores, ids } = panel;
const roster = panel.roster!;
const CUT_SCORE = scores.score
  .filter((score, row) => scores.grade[row] === 5 && scores.subject[row] === 0 && score > 0)
  .sort()[500];
const SETTINGS = { subject: "math", grade: 5, cutScore: CUT_SCORE };
const { students } = runModel("projection", panel, SETTINGS);
const expected = Array.from(students!.rows, (row, i) => ({
  row,
  schoolId: ids.schools[scores.school[row]],
  studentId: ids.students[scores.student[row]],
  probability: students!.columns.probability[i],
}));
const [{ schoolId }] = expected;
const otherSchoolId = ids.schools.find((id) => id !== schoolId)!;

const listTeachers = (row: number) =>
  [...roster.student.keys()]
    .filter(
      (link) =>
        roster.student[link] === scores.student[row] &&
        roster.year[link] === scores.year[row] &&
        roster.subject[link] === scores.subject[row],
    )
    .map((link) => ids.teachers[roster.teacher[link]]);
const [teacherId] = listTeachers(expected[0].row);

let district: District;
let runId: string;
let percentileRunId: string;
let draftId: string;
let principal: TestUser;
let teacher: TestUser;

beforeAll(async () => {
  district = await District.start();
  const { runs } = await publishNewRelease(district.app.operator, district.datasetId, {
    models: [
      { model: "projection", settings: SETTINGS },
      { model: "school-percentile", settings: { subject: "math" } },
    ],
  });
  [runId, percentileRunId] = ["projection", "school-percentile"].map(
    (name) => runs.find((run: { name: string }) => run.name === name).id,
  );
  draftId = await district.runModel("projection", SETTINGS);
  principal = await district.app.signIn({ role: "principal", schoolIds: [schoolId] });
  teacher = await district.app.signIn({ role: "teacher", teacherId });
}, 240_000);
afterAll(() => district.app.close());

async function loadProjections(
  user: Pick<TestUser, "request">,
  unitKind: string,
  unitId: string,
  run = runId,
) {
  const { projections } = await user.request(
    `{ projections(runId: "${run}", unitKind: ${unitKind}, unitId: "${unitId}", first: 1000) {
      nodes { studentId probability outlook history { year score } } } }`,
  );
  return projections.nodes as {
    studentId: string;
    probability: number;
    outlook: string;
    history: object[];
  }[];
}

const select = (rows: typeof expected) =>
  rows.map(({ studentId, probability }) => ({ studentId, probability }));

test("a principal gets their own school's students, and the read is logged", async () => {
  expect((await principal.request("{ projectionRuns { runId } }")).projectionRuns).toEqual([{ runId }]);
  const nodes = await loadProjections(principal, "SCHOOL", schoolId);
  expect(nodes).toMatchObject(select(expected.filter((row) => row.schoolId === schoolId)));
  expect(nodes[0].history).toContainEqual({
    year: scores.year[expected[0].row],
    score: scores.score[expected[0].row],
  });
  for (const { probability, outlook } of nodes)
    expect(outlook).toBe(probability >= 0.7 ? "LIKELY" : probability < 0.3 ? "UNLIKELY" : "BORDERLINE");
  expect(JSON.stringify((await district.listEvents()).at(-1))).toContain(`"unitId":"${schoolId}"`);

  const [otherTeacherId] = listTeachers(expected.find((row) => row.schoolId === otherSchoolId)!.row);
  expect(await loadProjections(principal, "TEACHER", otherTeacherId)).toEqual([]);
  await expect(loadProjections(principal, "SCHOOL", otherSchoolId)).rejects.toThrow(/no such school/);
  await expect(loadProjections(principal, "DISTRICT", "D1")).rejects.toThrow(/no such district/);
  await expect(loadProjections(principal, "SCHOOL", schoolId, draftId)).rejects.toThrow(/no such run/);
});

test("a teacher gets their own students alone", async () => {
  expect(await loadProjections(teacher, "TEACHER", teacherId)).toMatchObject(
    select(expected.filter((row) => row.schoolId === schoolId && listTeachers(row.row).includes(teacherId))),
  );
  const otherTeacherId = ids.teachers.find((id) => id !== teacherId)!;
  await expect(loadProjections(teacher, "TEACHER", otherTeacherId)).rejects.toThrow(/no such teacher/);
  await expect(loadProjections(teacher, "SCHOOL", schoolId)).rejects.toThrow(/no such school/);
});

test("a researcher gets pseudonyms, also from a draft", async () => {
  const researcher = await district.app.signIn({ role: "researcher" });
  const nodes = await loadProjections(researcher, "SCHOOL", schoolId, draftId);
  expect(nodes).toHaveLength(expected.filter((row) => row.schoolId === schoolId).length);
  expect(nodes.filter(({ studentId }) => ids.students.includes(studentId))).toEqual([]);
  expect(await loadProjections(researcher, "TEACHER", teacherId)).toEqual([]);
});

test("students' results go with the dataset's key, and schools' medians stay", async () => {
  const { operator } = district.app;
  const admin = await district.app.signIn({ role: "admin" });
  const download = () => admin.fetch(`/downloads/runs/${percentileRunId}/students.csv`);
  const lines = (await (await download()).text()).trim().split("\n");
  expect(lines[0]).toContain("student_id,year,grade,sgp");
  expect(lines).toHaveLength(runModel("school-percentile", panel).students!.rows.length + 1);

  await operator.request(
    `mutation { destroyDataset(id: "${district.datasetId}", reason: "Expired.") { id } }`,
  );
  await expect(loadProjections(principal, "SCHOOL", schoolId)).rejects.toThrow(/destroyed/);
  expect((await download()).status).toBe(409);
  const { school } = await principal.request(
    `{ school(id: "${schoolId}") { estimates { medianSgp meanAchievement } studentGroups(runId: "${percentileRunId}") { medianSgp { median } } } }`,
  );
  expect(school.estimates[0].medianSgp).toBeGreaterThan(0);
  expect(school.estimates[0].meanAchievement).toBeTypeOf("number");
  expect(school.studentGroups[0].medianSgp.median).toBeGreaterThan(0);
});
