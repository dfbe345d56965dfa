import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writePanelFiles } from "@chalkline/intake/internal";
import { afterAll, beforeAll, expect, it } from "vitest";
import { publishRun } from "../../testing/dispute.ts";
import { loadAllEstimates, getErrorCodes, District, waitForJob, panel } from "../../testing/district.ts";

const LAST_YEAR = 2026;
const COMPARE = `query ($beforeId: ID!, $afterId: ID!) {
  compareRuns(beforeId: $beforeId, afterId: $afterId) {
    inputs { part name before after }
    differences {
      matched added removed moved levelChanges
      changes(first: 1000, levelChanged: true) { nodes { unitId unitName before { id level } after { level } } }
      ratings(first: 1000) { nodes { unitId fromYear toYear before after restatedInputs reestimatedVariances newYears } }
    }
  }
}`;

let district: District;
let lastYearsRun: string;
let thisYearsRun: string;

async function runOnYears(includesYear: (year: number) => boolean, parentId?: string) {
  const { operator } = district.app;
  const directory = await mkdtemp(join(tmpdir(), "chalkline-test-"));
  const files = [];
  for (const { role, path } of await writePanelFiles(panel, directory)) {
    const [header, ...lines] = (await readFile(path, "utf8")).trim().split(/\r?\n/);
    const year = header.split(",").indexOf("year");
    await writeFile(
      path,
      [header, ...lines.filter((line) => includesYear(Number(line.split(",")[year])))].join("\n"),
    );
    files.push({ role: role.toUpperCase(), uploadId: await operator.upload(path) });
  }
  await rm(directory, { recursive: true });
  const { job } = await operator.request(
    "mutation ($input: ImportInput!) { job: importDataset(input: $input) { id } }",
    { input: { files, parentId, options: { ids: "STATEWIDE" } } },
  );
  const { dataset, errorMessage } = await waitForJob(operator, job.id, "errorMessage dataset { id }");
  expect(errorMessage).toBeNull();
  const datasetId = dataset.id;
  const { run } = await operator.request(
    `mutation { run: startRunByName(datasetId: "${datasetId}", name: "teacher-year") { id job { id } } }`,
  );
  await waitForJob(operator, run.job.id);
  await publishRun(operator, run.id);
  return { datasetId, runId: run.id };
}

beforeAll(async () => {
  district = await District.start();
  const earlier = await runOnYears((year) => year < LAST_YEAR);
  lastYearsRun = earlier.runId;
  thisYearsRun = (await runOnYears((year) => year === LAST_YEAR, earlier.datasetId)).runId;
});
afterAll(() => district.app.close());

const compare = async (beforeId: string, afterId: string, client = district.app.operator) =>
  (await client.request(COMPARE, { beforeId, afterId })).compareRuns;
const loadRows = (id: string) =>
  loadAllEstimates(
    district.app.operator,
    `runId: "${id}"`,
    "id unitId span year grade estimate level schoolIds",
  );

it("finds no difference between a run and itself", async () => {
  expect(await compare(thisYearsRun, thisYearsRun)).toMatchObject({
    inputs: [],
    differences: { added: 0, removed: 0, moved: 0, ratings: { nodes: [] } },
  });
});

it("names the setting that differs, and counts who moved as a join of the two lists does", async () => {
  const [beforeId, afterId] = [
    await district.runModel("teacher-year"),
    await district.runModel("teacher-year", { minStudents: 18, levelCut: 0.5 }),
  ];
  const { inputs, differences } = await compare(beforeId, afterId);
  expect(inputs.filter(({ part }: { part: string }) => part !== "DATA")).toEqual([
    { part: "SETTINGS", name: "minStudents", before: "10", after: "18" },
    { part: "SETTINGS", name: "levelCut", before: "1", after: "0.5" },
  ]);
  const [before, after] = [await loadRows(beforeId), await loadRows(afterId)];
  const pairs = after.map((row) => [before.find(({ id }) => id === row.id.replace(afterId, beforeId)), row]);
  const changedLevel = pairs.filter(([old, row]) => old.level !== row.level).map(([old]) => old.id);
  expect(differences).toMatchObject({
    matched: after.length,
    added: 0,
    removed: before.length - after.length,
    levelChanges: changedLevel.length,
  });
  expect(changedLevel).not.toEqual([]);
  expect(differences.changes.nodes.map(({ before }: { before: { id: string } }) => before.id).sort()).toEqual(
    changedLevel.sort(),
  );
});

it("splits each rating's change exactly, when a year is added", async () => {
  const { inputs, differences } = await compare(lastYearsRun, thisYearsRun);
  expect(inputs).toContainEqual({
    part: "DATA",
    name: "years",
    before: "2023, 2024, 2025",
    after: "2023, 2024, 2025, 2026",
  });
  const [before, after] = [await loadRows(lastYearsRun), await loadRows(thisYearsRun)];
  const findRating = (rows: typeof before, unitId: string) =>
    rows.findLast((row) => row.unitId === unitId && row.span === "TO_DATE");
  expect(differences.ratings.nodes.length).toBeGreaterThan(50);
  for (const { unitId, toYear, restatedInputs, reestimatedVariances, newYears } of differences.ratings
    .nodes) {
    const change = findRating(after, unitId).estimate - findRating(before, unitId).estimate;
    expect(restatedInputs + reestimatedVariances + newYears).toBeCloseTo(change, 12);
    expect(restatedInputs).toBeCloseTo(0, 12);
    expect(newYears !== 0).toBe(toYear === LAST_YEAR);
  }

  const { unitId, restatedInputs, reestimatedVariances, newYears } = differences.ratings.nodes[0];
  const teacher = await district.app.signIn({ role: "teacher", teacherId: unitId });
  const { estimate } = await teacher.request(
    `{ estimate(id: "${findRating(after, unitId).id}") { revision { previous { id } split { restatedInputs reestimatedVariances newYears } } } }`,
  );
  expect(estimate.revision).toEqual({
    previous: { id: findRating(before, unitId).id },
    split: { restatedInputs, reestimatedVariances, newYears },
  });
});

it("gives a researcher pseudonyms, logs whose figures were read, and is closed to schools", async () => {
  const { app } = district;
  const { differences } = await compare(lastYearsRun, thisYearsRun, await app.signIn({ role: "researcher" }));
  for (const { unitId, unitName = null } of [...differences.changes.nodes, ...differences.ratings.nodes]) {
    expect([unitId, unitName]).toEqual([expect.stringMatching(/^T-[\da-f]{16}$/), null]);
  }
  expect((await district.listEvents()).at(-1).event.teachers).toHaveLength(differences.ratings.nodes.length);
  const variables = { beforeId: lastYearsRun, afterId: thisYearsRun };
  expect(
    getErrorCodes(
      await (await app.signIn({ role: "principal", schoolIds: ["S01"] })).raw(COMPARE, variables),
    ),
  ).toEqual(["FORBIDDEN"]);
  await expect(compare(thisYearsRun, await district.runModel("school-year"))).rejects.toThrow(
    /share no estimate/,
  );
});
