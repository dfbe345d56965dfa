import { MODELS } from "@chalkline/estimation/internal";
import { afterAll, beforeAll, expect, it } from "vitest";
import { loadAllEstimates, getErrorCodes, District, panel } from "../../testing/district.ts";
import type { TestClient } from "../../testing/app.ts";

let district: District;
beforeAll(async () => void (district = await District.start()));
afterAll(() => district.app.close());

const SCORE = "{ subject year score source { file line } }";
const EXPLAIN = `query ($id: ID!, $after: String) {
  estimate(id: $id) {
    explanation {
      steps { value } yearWeights { year weight } parts { contribution } otherParts { contribution }
      otherStudents { students contribution } otherLeftOut
      counted(first: 1000, after: $after) { pageInfo { hasNextPage endCursor } nodes { studentId schoolId contribution actual ${SCORE} priors ${SCORE} link { line } } }
      leftOut(first: 1000) { nodes { studentId schoolId reason source { line } } }
    }
  }
}`;

async function explain(client: Pick<TestClient, "request">, id: string) {
  const { counted, leftOut, ...rest } = (await client.request(EXPLAIN, { id })).estimate.explanation;
  for (let page = counted; page.pageInfo.hasNextPage; counted.nodes.push(...page.nodes))
    page = (await client.request(EXPLAIN, { id, after: page.pageInfo.endCursor })).estimate.explanation
      .counted;
  return { ...rest, counted: counted.nodes, leftOut: leftOut.nodes };
}

const sum = (rows: ({ contribution: number } | null)[]) =>
  rows.reduce((total, row) => total + (row?.contribution ?? 0), 0);

it.each(MODELS.map(({ name }) => name))(
  "adds up to the stored estimates of %s, from lines of the files",
  async (name) => {
    const { operator } = district.app;
    const runId = await district.runModel(name, {});
    const all = await loadAllEstimates(
      operator,
      `runId: "${runId}", filter: { minEstimate: -9 }`,
      "id unitId unitKind estimate students",
    );
    const estimates = all.filter(({ students }) => students <= 700);
    expect(estimates.length).toBeGreaterThan(5);
    for (const share of [0, 0.3, 0.6, 0.99]) {
      const { id, unitId, unitKind, estimate } = estimates[Math.floor(share * estimates.length)];
      const { counted, parts, steps } = await explain(operator, id);
      expect(Math.abs(sum(counted) - estimate)).toBeLessThan(1e-9);
      expect(Math.abs(sum(parts) - estimate)).toBeLessThan(1e-9);
      expect(Math.abs(steps.at(-1).value - estimate)).toBeLessThan(1e-9);
      for (const { studentId, actual, priors, link } of counted.slice(0, 20)) {
        // The layered model also counts students who have no prior score.
        if (name !== "teacher-layered") expect(priors).not.toEqual([]);
        for (const { score, source } of [actual, ...priors]) {
          const row = source.line - 2;
          expect([source.file, studentId, score]).toEqual([
            "simulated-scores.csv",
            panel.ids.students[panel.scores.student[row]],
            panel.scores.score[row],
          ]);
        }
        if (unitKind === "TEACHER")
          expect(panel.ids.teachers[panel.roster!.teacher[link.line - 2]]).toBe(unitId);
      }
    }
  },
);

it("shows each role its own students, under the names that it may know", async () => {
  const { app } = district;
  const runId = await district.publishModel("teacher-hlm");
  const estimates = await loadAllEstimates(app.operator, `runId: "${runId}"`, "id unitId schoolIds estimate");
  const explained = [];
  for (const estimate of estimates.slice(0, 40))
    explained.push({ ...estimate, ...(await explain(app.operator, estimate.id)) });
  const listSchoolIds = (rows: { schoolId: string }[]) => [...new Set(rows.map(({ schoolId }) => schoolId))];
  const mover = explained.find(
    ({ counted, leftOut }) => listSchoolIds(counted).length > 1 && leftOut.length > 0,
  );
  const schoolIds = mover.schoolIds.slice(0, 1);

  const seen = await explain(await app.signIn({ role: "principal", schoolIds }), mover.id);
  expect(listSchoolIds([...seen.counted, ...seen.leftOut])).toEqual(schoolIds);
  expect(seen.otherStudents.students).toBeGreaterThanOrEqual(10);
  expect(sum([...seen.counted, seen.otherStudents])).toBeCloseTo(mover.estimate, 10);
  expect(sum([...seen.parts, seen.otherParts])).toBeCloseTo(mover.estimate, 10);
  expect(seen.leftOut.length + seen.otherLeftOut).toBe(mover.leftOut.length);

  const teacher = await app.signIn({ role: "teacher", teacherId: mover.unitId });
  expect((await explain(teacher, mover.id)).counted).toEqual(mover.counted);
  const other = estimates.find(({ id }) => id !== mover.id);
  expect(getErrorCodes(await teacher.raw(EXPLAIN, { id: other.id }))).toEqual(["NOT_FOUND"]);

  for (const role of ["researcher", "reviewer"] as const) {
    const { counted, leftOut } = await explain(await app.signIn({ role }), mover.id);
    for (const { studentId } of [...counted, ...leftOut]) expect(studentId).toMatch(/^P-[\da-f]{16}$/);
    expect(sum(counted)).toBeCloseTo(mover.estimate, 10);
    const sources = [
      ...counted.flatMap(({ actual, priors, link }) => [
        link,
        ...[actual, ...priors].map(({ source }) => source),
      ]),
      ...leftOut.map(({ source }) => source),
    ];
    expect(new Set(sources.map((source) => source === null))).toEqual(new Set([role === "researcher"]));
  }
});

it("says who was left out of a unit that has no estimate", async () => {
  const { operator } = district.app;
  const runId = await district.runModel("teacher-year", { subject: "math", minStudents: 20 });
  const estimates = await loadAllEstimates(
    operator,
    `runId: "${runId}", filter: { includeUnrated: true }`,
    "id rated students",
  );
  const { id, students } = estimates.find(({ rated }) => !rated);
  const { counted, leftOut } = await explain(operator, id);
  expect(counted).toEqual([]);
  expect(leftOut.length).toBeGreaterThanOrEqual(students);
});

it("gives a principal the same yearly results in a rating's history as in its explanation", async () => {
  const { app } = district;
  const runId = await district.publishModel("teacher-year");
  const estimates = await loadAllEstimates(
    app.operator,
    `runId: "${runId}"`,
    "id unitId span year students schoolIds",
  );
  const listYears = (unitId: string) =>
    estimates.filter((row) => row.unitId === unitId && row.span === "YEAR");
  const rating = estimates.find(
    ({ span, unitId, schoolIds, year }) =>
      span === "TO_DATE" &&
      listYears(unitId).every(({ students }) => students >= 10) &&
      listYears(unitId).some((row) => row.year < year && !row.schoolIds.includes(schoolIds[0])),
  );
  const query = `{ estimate(id: "${rating.id}") { ratingHistory { year result reason } } }`;
  const principal = await app.signIn({ role: "principal", schoolIds: rating.schoolIds.slice(0, 1) });
  const [history, wholeHistory] = await Promise.all(
    [principal, app.operator].map(async (client) => (await client.request(query)).estimate.ratingHistory),
  );
  expect(history.length).toBeGreaterThan(1);
  expect(history).toEqual(wholeHistory.slice(0, history.length));
  const stepValues = (await explain(principal, rating.id)).steps.map(({ value }: { value: number }) => value);
  expect(stepValues).toContainEqual(expect.closeTo(history[0].result, 9));
});
