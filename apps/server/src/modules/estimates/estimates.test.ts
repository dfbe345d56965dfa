import {
  type Estimate,
  GROWTH_LEVELS,
  computeMean,
  runModel,
  simulateDistrict,
} from "@chalkline/estimation/internal";
import pg from "pg";
import { afterAll, expect, test, vi } from "vitest";
import { loadAllEstimates, District, SIMULATION } from "../../testing/district.ts";

// Enough estimates for more than one full page.
const simulation = { ...SIMULATION, years: 7 };
const { panel } = simulateDistrict(simulation);
const district = await District.start(simulation);
const { app } = district;
afterAll(() => app.close());
const runId = await district.publishModel("teacher-year");
const admin = await app.signIn({ role: "admin" });
const { estimates: fitted } = runModel("teacher-year", panel, {}).result;
const [school] = panel.ids.schools;
const teacher = fitted[0].unitId;

const pickFields = ({ unitId, year, estimate, se }: Estimate) => ({ unitId, year, estimate, se });
const listEstimates = (args: string, first?: number) =>
  loadAllEstimates(admin, `runId: "${runId}" ${args}`, "unitId year estimate se", first);

test("pages of any size give the library's estimates, each once and to the last bit", async () => {
  expect(await listEstimates("", 37)).toEqual(fitted.map(pickFields));
  expect(await listEstimates("", 1000)).toEqual(fitted.map(pickFields));
  expect(fitted.length).toBeGreaterThan(1000);
});

test.each<[string, (estimate: Estimate) => boolean]>([
  [`schoolId: "${school}"`, ({ schools }) => schools.includes(0)],
  [
    "filter: { span: YEAR, year: 2025, grade: 4 }",
    (e) => e.span === "year" && e.year === 2025 && e.grade === 4,
  ],
  ["filter: { span: TO_DATE, lastYear: 2026 }", (e) => e.span === "to-date" && e.lastYear === 2026],
  [`filter: { unitId: "${teacher}" }`, ({ unitId }) => unitId === teacher],
  [`filter: { search: "TEACHER ${teacher.slice(1, -1)}" }`, (e) => e.unitId.startsWith(teacher.slice(0, -1))],
  ["filter: { levels: [WELL_BELOW, ABOVE] }", ({ level }) => level === "well-below" || level === "above"],
  ["filter: { minStudents: 25 }", ({ students }) => students >= 25],
  [
    "filter: { minEstimate: 0, maxEstimate: 0.1 }",
    (e) => e.estimate !== null && e.estimate >= 0 && e.estimate <= 0.1,
  ],
])("%s", async (args, predicate) => {
  const expected = fitted.filter(predicate).map(pickFields);
  expect(expected.length).toBeGreaterThan(0);
  expect(expected.length).toBeLessThan(fitted.length);
  expect(await listEstimates(args)).toEqual(expected);
});

test("a search takes % and _ as themselves", async () => {
  expect([
    await listEstimates('filter: { search: "%" }'),
    await listEstimates('filter: { search: "T_" }'),
  ]).toEqual([[], []]);
});

test("a sort with many ties holds across pages", async () => {
  const expected = fitted.toSorted((a, b) => b.year! - a.year! || a.students - b.students);
  expect(await listEstimates("orderBy: [{ field: YEAR, direction: DESC }, { field: STUDENTS }]", 50)).toEqual(
    expected.map(pickFields),
  );
});

test("totals and levels cover all pages of the filter", async () => {
  const { estimates } = await admin.request(
    `{ estimates(runId: "${runId}", first: 1, filter: { span: YEAR }) {
      totalCount totals { count students meanEstimate maxEstimate } levels { count }
    } }`,
  );
  const annual = fitted.filter(({ span }) => span === "year");
  const values = annual.flatMap(({ estimate }) => estimate ?? []);
  expect(estimates).toEqual({
    totalCount: annual.length,
    totals: {
      count: annual.length,
      students: annual.reduce((sum, { students }) => sum + students, 0),
      meanEstimate: expect.closeTo(computeMean(values), 12),
      maxEstimate: Math.max(...values),
    },
    levels: GROWTH_LEVELS.map((level) => ({ count: annual.filter((row) => row.level === level).length })),
  });
});

test("a count or total that tells of one teacher is logged as a read of them", async () => {
  for (const [filter, fields] of [
    ["minEstimate: 9", "totalCount"],
    ["", "totals { meanEstimate }"],
  ]) {
    await admin.request(
      `{ estimates(runId: "${runId}", filter: { unitId: "${teacher}" ${filter} }) { ${fields} } }`,
    );
    expect((await district.getLastEvent()).event.teachers).toEqual([teacher]);
  }
});

test("the export holds the same numbers", async () => {
  const response = await admin.fetch(`/downloads/runs/${runId}/estimates.csv`);
  const [header, ...lines] = (await response.text()).trim().split(/\r?\n/);
  expect(response.headers.get("transfer-encoding")).toBe("chunked");
  expect(header).toMatch(/^unit_id,span,year,grade,students,raw,raw_se,estimate,se,/);
  expect(lines.map((line) => line.split(",").slice(0, 9))).toEqual(
    fitted.map((e) =>
      [e.unitId, e.span, e.year, e.grade, e.students, e.raw, e.rawSe, e.estimate, e.se].map(
        (cell) => `${cell ?? ""}`,
      ),
    ),
  );
});

test("a multi-year rating's history adds up, year by year", async () => {
  const { estimates } = await admin.request(
    `{ estimates(runId: "${runId}", first: 30, filter: { span: TO_DATE, year: 2026 }) {
      nodes { estimate ratingHistory { estimate result previous change weights { weight } } }
    } }`,
  );
  for (const { estimate, ratingHistory } of estimates.nodes) {
    const last = ratingHistory.at(-1);
    const parts = last.weights.map(
      ({ weight }: { weight: number }, i: number) => weight * ratingHistory[i].result,
    );
    expect(parts.reduce((a: number, b: number) => a + b)).toBeCloseTo(estimate, 9);
    if (last.previous !== null) expect(last.previous + last.change).toBeCloseTo(estimate, 9);
  }
  expect(estimates.nodes).toHaveLength(30);
});

test("nested fields take no more statements for 200 estimates than for 2", async () => {
  const statements = vi.spyOn(pg.Client.prototype, "query");
  const countStatements = async (first: number) => {
    statements.mockClear();
    await admin.request(
      `{ estimates(runId: "${runId}", first: ${first}) { nodes {
        run { digest publication { state } } lineage { dataset { name } } schools { name }
        teacher { schools { id } estimates { year } } ratingHistory { year }
      } } }`,
    );
    // The job worker polls all the while.
    return statements.mock.calls.filter((call) => !JSON.stringify(call[0]).includes("Job")).length;
  };
  const baselineCount = await countStatements(2);
  expect(baselineCount).toBeGreaterThan(3);
  expect(await countStatements(200)).toBeLessThanOrEqual(baselineCount);
  statements.mockRestore();
});
