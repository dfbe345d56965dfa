import { runModel, simulateDistrict } from "@chalkline/estimation/internal";
import { computeResultDigest } from "@chalkline/ledger/internal";
import { afterAll, beforeAll, expect, it } from "vitest";
import type { TestUser } from "../../testing/app.ts";
import { publishRun } from "../../testing/dispute.ts";
import { District, getErrorCodes, panel } from "../../testing/district.ts";
import { loadRelease, prepareRelease, publishNewRelease, publishRelease } from "../../testing/release.ts";
import { executeWithoutTriggers, findAuditProblem } from "../../testing/tamper.ts";
import { computeStoredRowsDigest } from "../runs/index.ts";
import { expandPlan, parsePlan } from "./plan.ts";
import { fetchRelease, readEntries } from "./record.ts";

const [schoolId] = panel.ids.schools;
const SCHOOL = `{ school(id: "${schoolId}") { runs { id } estimates { id estimate } teacherEstimates { nodes { id } } } }`;
const SCHOOL_MATH = { model: "school-year", settings: { subject: "math" } };

let district: District;
let principal: TestUser;
let admin: TestUser;
let first: Awaited<ReturnType<typeof loadRelease>>;

beforeAll(async () => {
  district = await District.start();
  principal = await district.app.signIn({ role: "principal", schoolIds: [schoolId] });
  admin = await district.app.signIn({ role: "admin" });
  first = await prepareRelease(admin, district.datasetId, undefined, "First");
}, 300_000);
afterAll(() => district.app.close());

async function queryWithHeaders(user: TestUser, query: string, headers: Record<string, string>) {
  const init = { method: "POST", headers: { "content-type": "application/json", ...headers } };
  const response = await user.fetch("/graphql", { ...init, body: JSON.stringify({ query }) });
  return (await response.json()) as Awaited<ReturnType<TestUser["raw"]>>;
}

it("plans each default model for every subject, unit kind and grade band in the data", () => {
  const { scores } = panel;
  // The upper half of the schools become middle schools.
  const grade = scores.grade.map((value, row) => value + (scores.school[row] < 6 ? 0 : 3));
  const runs = expandPlan(parsePlan({}), { ...panel, scores: { ...scores, grade } });
  const listSettings = (name: string) =>
    runs.filter((run) => run.name === name).map(({ settings }) => settings);
  expect(listSettings("district-year")).toEqual([{ subject: "math" }, { subject: "reading" }]);
  expect(listSettings("teacher-composite")).toEqual([{}]);
  expect(listSettings("school-cohort")).toEqual(
    ["math", "reading"].flatMap((subject) => [3, 6].map((firstGrade) => ({ subject, firstGrade }))),
  );
  const oneDistrict = expandPlan(parsePlan({}), simulateDistrict({ schools: 3, years: 2 }).panel);
  expect(new Set(oneDistrict.map(({ name }) => name.split("-")[0]))).toEqual(new Set(["teacher", "school"]));
});

it.each([
  [{ models: [{ model: "teacher-yaer" }] }, /no model "teacher-yaer"/],
  [{ settings: { minStudnets: 5 } }, /setting "minStudnets"/],
  [{ settings: { minStudents: "five" } }, /minStudents/],
  [{ models: [SCHOOL_MATH, { model: "school-year" }] }, /school-year in math twice/],
  [
    { models: [{ model: "school-year", settings: { subject: "latin" } }] },
    /Nothing in the plan .* no latin scores/,
  ],
])("rejects the plan %j", async (plan, message) => {
  await expect(prepareRelease(admin, district.datasetId, plan)).rejects.toThrow(message);
});

it("computes what single runs give, and replays each", async () => {
  expect(first.state).toBe("DRAFT");
  expect(first.runs).toHaveLength(11);
  for (const { name, subject, digest } of first.runs)
    expect(digest).toBe(computeResultDigest(runModel(name, panel, { subject }).result));
  for (const { checks } of first.entries) expect(checks).toContainEqual({ name: "replay", passed: true });
  const { replayRun } = await admin.request(`mutation { replayRun(id: "${first.runs[0].id}") { exact } }`);
  expect(replayRun.exact).toBe(true);
});

it("shows a draft to an admin as the principal will see it, and to nobody else", async () => {
  const view = { "chalkline-release": first.id, "chalkline-preview": `school=${schoolId}` };
  const preview = await queryWithHeaders(admin, SCHOOL, view);
  expect(preview.data.school.estimates.length).toBeGreaterThan(0);
  expect((await district.getLastEvent("data.read")).actor).toMatchObject({
    id: admin.viewer.id,
    role: "admin",
  });
  const elsewhere = `{ school(id: "${panel.ids.schools[1]}") { id } }`;
  expect(getErrorCodes(await queryWithHeaders(admin, elsewhere, view))).toEqual(["NOT_FOUND"]);
  const mutation = "mutation { issueToken { __typename } }";
  expect(getErrorCodes(await queryWithHeaders(admin, mutation, view))).toEqual(["FORBIDDEN"]);

  expect(getErrorCodes(await queryWithHeaders(principal, SCHOOL, view))).toEqual(["FORBIDDEN"]);
  const hidden = await queryWithHeaders(principal, SCHOOL, { "chalkline-release": first.id });
  expect(hidden.data.school).toEqual({ runs: [], estimates: [], teacherEstimates: { nodes: [] } });
  expect(getErrorCodes(await principal.raw(`{ release(id: "${first.id}") { id } }`))).toEqual(["NOT_FOUND"]);
  await expect(publishRun(admin, first.runs[0].id)).rejects.toThrow(/published together/);

  await Promise.all([publishRelease(admin, first.id), publishRelease(admin, first.id)]);
  expect(await principal.request(SCHOOL)).toEqual(preview.data);
  expect(
    (await principal.request("{ releases { nodes { name state appealsOpen } } }")).releases.nodes,
  ).toEqual([{ name: "First", state: "PUBLISHED", appealsOpen: true }]);
});

it("reports what cannot be rated, saves the plan, and keeps an earlier release readable", async () => {
  const before = await principal.request(SCHOOL);
  const band = { model: "school-cohort", settings: { subject: "math", firstGrade: 6 } };
  const plan = { settings: { minStudents: 12 }, models: [SCHOOL_MATH, band] };
  const second = await publishNewRelease(admin, district.datasetId, plan);
  expect(second.entries).toMatchObject([
    { reason: null },
    { variant: "grades 6–8", reason: expect.any(String) },
  ]);
  const { school } = await principal.request(SCHOOL);
  expect(school.runs).toContainEqual({ id: second.runs[0].id });
  expect(school.runs).toHaveLength(before.school.runs.length);
  expect((await queryWithHeaders(principal, SCHOOL, { "chalkline-release": first.id })).data).toEqual(before);
  expect((await prepareRelease(admin, district.datasetId)).plan).toEqual(plan);
});

it("records the digest that the database gives for each run's rows", async () => {
  const { store } = district.app;
  const entries = readEntries(await fetchRelease(store.db, first.id)).filter(({ runId }) => runId !== null);
  expect(entries.length).toBeGreaterThan(4);
  for (const { runId, rowsDigest } of entries)
    expect(await computeStoredRowsDigest(store, runId!)).toBe(rowsDigest);
});

it("has no run of a model that rates no unit in the default plan", () => {
  expect(expandPlan(parsePlan({}), panel).map(({ name }) => name)).not.toContain("projection");
});

it("waits for sign-off once that is required, and rejects rows that were altered since the replay", async () => {
  const { app, datasetId } = district;
  const { id, runs } = await prepareRelease(admin, datasetId, { models: [SCHOOL_MATH] });
  await admin.request("mutation { requireSignOff(required: true) }");
  await expect(publishRelease(admin, id)).rejects.toThrow(/needs a reviewer's sign-off/);
  await (await app.signIn({ role: "reviewer" })).request(`mutation { signOffRelease(id: "${id}") { id } }`);
  const negateRaw = `UPDATE "Estimate" SET raw = -raw WHERE "runId" = '${runs[0].id}' AND position = 0`;
  await executeWithoutTriggers(app.store, negateRaw);
  await expect(publishRelease(admin, id)).rejects.toThrow(/was altered/);
  await executeWithoutTriggers(app.store, negateRaw);
  await publishRelease(admin, id);
  await admin.request("mutation { requireSignOff(required: false) }");
});

it("tells the people affected that a release was withdrawn, when and why", async () => {
  const outsider = await district.app.signIn({ role: "teacher", teacherId: "nobody" });
  await admin.request(`mutation { withdrawRelease(id: "${first.id}", reason: "A wrong file.") { id } }`);
  const notices = "{ withdrawals { time reason releaseName replaced results } }";
  const [notice, ...others] = (await principal.request(notices)).withdrawals;
  expect(others).toEqual([]);
  expect(notice).toMatchObject({ reason: "A wrong file.", releaseName: "First", replaced: false });
  expect(notice.results).toContain("Schools by cohort, math, grades 3–5");
  expect((await outsider.request(notices)).withdrawals).toEqual([]);
  const { data } = await queryWithHeaders(principal, SCHOOL, { "chalkline-release": first.id });
  expect(data.school.runs).toEqual([]);
  expect((await loadRelease(admin, first.id)).state).toBe("WITHDRAWN");
  await expect(publishRelease(admin, first.id)).rejects.toThrow(/was withdrawn/);
});

it.each([
  ["Release", "name", /^Release .* was altered/],
  ["ReleaseResult", "entries", /result of release .* was altered/],
  ["ReleaseEvent", "author", /event of release .* was altered/],
])("detects a change to %s in `audit verify`", async (table, column, problem) => {
  const reverse = () =>
    executeWithoutTriggers(district.app.store, `UPDATE "${table}" SET ${column} = reverse(${column})`);
  await reverse();
  expect(await findAuditProblem(admin)).toMatch(problem);
  await reverse();
});

it("leaves the store intact", async () => {
  expect(await findAuditProblem(admin)).toBeNull();
});
