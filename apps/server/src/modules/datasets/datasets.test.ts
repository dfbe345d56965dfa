import { simulateDistrict } from "@chalkline/estimation/internal";
import { afterAll, describe, expect, test } from "vitest";
import { loadAllEstimates, getErrorCodes, District, waitForJob } from "../../testing/district.ts";
import { startTestApp } from "../../testing/app.ts";

const app = await startTestApp();
afterAll(() => app.close());
const admin = await app.signIn({ role: "admin" });

type Row = Record<string, string | number>;

/** A district's score file, whose school and teacher codes all begin with `prefix`. */
function simulateScoreRows(prefix: string, seed = 1): Row[] {
  const { scores, ids } = simulateDistrict({ schools: 3, years: 3, coTeaching: 0, absence: 0, seed }).panel;
  return Array.from(scores.student, (student, i) => ({
    student_id: `${seed}-${ids.students[student]}`,
    year: scores.year[i],
    grade: scores.grade[i],
    subject: ids.subjects[scores.subject[i]],
    score: scores.score[i],
    school_id: prefix + ids.schools[scores.school[i]],
    teacher_id: prefix + ids.teachers[scores.teacher![i]],
  }));
}

const toCsv = (rows: Row[]) =>
  [Object.keys(rows[0]), ...rows.map(Object.values)].map((row) => `${row}\n`).join("");

async function uploadScores(rows: Row[] | string, others = {}) {
  const body = typeof rows === "string" ? rows : toCsv(rows);
  const response = await admin.fetch("/uploads?name=scores.csv", { method: "POST", body });
  return { role: "SCORES", uploadId: ((await response.json()) as { id: string }).id, ...others };
}

const IMPORT = "mutation ($input: ImportInput!) { importDataset(input: $input) { id } }";

async function importFiles(files: object[], others = {}) {
  const { importDataset } = await admin.request(IMPORT, { input: { files, ...others } });
  return waitForJob(admin, importDataset.id, "dataset { id version familyId years setAsidePath }");
}

async function computeRunDigest(datasetId: string) {
  const id = await new District(app, datasetId).runModel("teacher-year");
  return (await admin.request(`{ run(id: "${id}") { digest } }`)).run.digest;
}

const rows = simulateScoreRows("");
const { dataset: clean } = await importFiles([await uploadScores(rows)]);
const cleanDigest = await computeRunDigest(clean.id);

test("a bad file is refused with its name, line and column, and nothing is stored", async () => {
  const before = await app.store.db.dataset.count();
  const job = await importFiles([await uploadScores(rows.with(40, { ...rows[40], year: "soon" }))]);
  expect(job).toMatchObject({ state: "FAILED", errorCode: "INVALID_INPUT", dataset: null });
  expect(job.errorMessage).toMatch(/scores\.csv.*line 42.*year/);
  expect(await app.store.db.dataset.count()).toBe(before);
  expect((await new District(app, clean.id).getLastEvent("import.failed")).actor.role).toBe("admin");
});

test("a file as a spreadsheet saves it gives the clean file's result, and its repeats are accounted for", async () => {
  const untidy = toCsv([...rows, rows[0]].reverse())
    .replaceAll(",", ";")
    .replaceAll(".", ",");
  const { dataset } = await importFiles([
    await uploadScores(`\uFEFFScores\n\n${untidy}`.replaceAll("\n", "\r\n")),
  ]);
  expect(await computeRunDigest(dataset.id)).toBe(cleanDigest);

  const { dataset: report } = await admin.request(
    `{ dataset(id: "${dataset.id}") { quality { tables { rows usable setAside { reason rows } } } } }`,
  );
  expect(report.quality.tables).toEqual([
    { rows: rows.length + 1, usable: rows.length, setAside: [{ reason: "repeated row", rows: 1 }] },
  ]);
  const setAside = (await (await admin.fetch(dataset.setAsidePath)).text()).trim().split("\n");
  expect(setAside).toEqual([expect.any(String), expect.stringMatching(/scores\.csv,\d+,.*repeated row/)]);
});

test("a re-scored file fails with its counts, and is retried from its kept upload with replace", async () => {
  const { dataset } = await importFiles([
    await uploadScores(rows.with(0, { ...rows[0], score: 1 + +rows[0].score })),
  ]);
  const files = [await uploadScores(rows, { mapping: { recodes: [{ field: "score", from: "X", to: "" }] } })];
  const input = { files, parentId: dataset.id, options: { dateOrder: "DAY_FIRST" } };
  const jobId = (await admin.request(IMPORT, { input })).importDataset.id;
  await waitForJob(admin, jobId);
  const { importDraft } = await admin.request(
    `{ importDraft(jobId: "${jobId}") {
      parentId options errorMessage files { role uploadId mapping { recodes { field from to } } } } }`,
  );
  expect(importDraft).toMatchObject({
    files,
    parentId: dataset.id,
    options: expect.stringContaining('"dateOrder":"day-first"'),
    errorMessage: expect.stringMatching(/1 added record differs .*--replace/),
  });
  const { dataset: replaced } = await importFiles(importDraft.files, { parentId: dataset.id, replace: true });
  expect(await computeRunDigest(replaced.id)).toBe(cleanDigest);
  await expect(app.store.uploads.find(files[0].uploadId)).rejects.toMatchObject({ code: "NOT_FOUND" });
});

test("a wrong added file is undone by continuing from the earlier version", async () => {
  const { dataset } = await importFiles([await uploadScores(rows)]);
  await importFiles([await uploadScores([{ ...rows[0], year: 2031 }])], { parentId: dataset.id });
  const { dataset: restored } = await importFiles([], { parentId: dataset.id, dropLaterVersions: true });
  expect(restored).toMatchObject({ version: 3, years: dataset.years });
  expect(
    (await admin.request(`{ dataset(id: "${dataset.id}") { latestVersion } }`)).dataset.latestVersion,
  ).toBe(3);
});

describe("files in a district's own layout", () => {
  const filterByYears = (...years: number[]) =>
    rows
      .filter(({ year }) => years.includes(year as number))
      .map(({ student_id, ...row }) => ({ pupil: student_id, ...row }));
  const columns = [{ field: "student_id", column: "pupil" }];

  test("are previewed with what is missing", async () => {
    const preview = async (others: object) =>
      admin.request("query ($file: UploadedFileInput!) { previewUpload(file: $file) { problems } }", {
        file: await uploadScores(filterByYears(2024), others),
      });
    expect((await preview({})).previewUpload.problems).toEqual([expect.stringContaining("student_id")]);
    expect((await preview({ mapping: { columns } })).previewUpload.problems).toEqual([]);
  });

  test("keep their mapping for next year, whose file makes a new version of the latest alone", async () => {
    const { dataset: first } = await importFiles([
      await uploadScores(filterByYears(2024, 2025), { mapping: { columns } }),
    ]);
    const { dataset: second } = await importFiles([await uploadScores(filterByYears(2026))], {
      parentId: first.id,
    });
    expect(second).toMatchObject({ version: 2, familyId: first.id, years: [2024, 2025, 2026] });
    expect(await computeRunDigest(second.id)).toBe(cleanDigest);

    const input = { files: [await uploadScores(filterByYears(2026))], parentId: first.id };
    expect((await admin.raw(IMPORT, { input })).errors).toMatchObject([
      { message: expect.stringContaining(second.id), extensions: { code: "CONFLICT" } },
    ]);
    const { dataset: third } = await importFiles(input.files, {
      parentId: first.id,
      dropLaterVersions: true,
    });
    expect(third.version).toBe(3);
  });

  const omitColumn = (field: string, some: Row[]) =>
    some.map((row) => Object.fromEntries(Object.entries(row).filter(([name]) => name !== field)));
  const mapConstant = (field: string, value: string) => ({
    mapping: { columns: [...columns, { field, value }] },
  });

  test("never take last year's year from the saved mapping", async () => {
    const { dataset } = await importFiles([
      await uploadScores(omitColumn("year", filterByYears(2024)), mapConstant("year", "2024")),
    ]);
    const job = await importFiles([await uploadScores(omitColumn("year", filterByYears(2025)))], {
      parentId: dataset.id,
    });
    expect(job).toMatchObject({ state: "FAILED", errorMessage: expect.stringContaining("year") });
  });

  test("never take the other subject's file's mapping", async () => {
    const uploadSubjectFile = (subject: string, year: number, others = {}) =>
      uploadScores(
        omitColumn(
          "subject",
          filterByYears(year).filter((row: Row) => row.subject === subject),
        ),
        others,
      );
    const files = await Promise.all(
      ["math", "reading"].map((name) => uploadSubjectFile(name, 2024, mapConstant("subject", name))),
    );
    const input = {
      parentId: (await importFiles(files)).dataset.id,
      files: [await uploadSubjectFile("math", 2025)],
    };
    expect((await admin.raw(IMPORT, { input })).errors?.[0].message).toContain("different mappings");
  });

  test("show the ids in their mapping to admins alone", async () => {
    const recodes = [{ field: "teacher_id", from: "T01", to: "Miss Terry" }];
    const { dataset } = await importFiles([
      await uploadScores(filterByYears(2024), { mapping: { columns, recodes } }),
    ]);
    const buildQuery = `{ dataset(id: "${dataset.id}") { sources { mapping { recodes { field from to } } } } }`;
    const researcher = await app.signIn({ role: "researcher" });
    expect((await admin.request(buildQuery)).dataset.sources).toEqual([{ mapping: { recodes } }]);
    expect((await researcher.request(buildQuery)).dataset.sources).toEqual([{ mapping: { recodes: [] } }]);
  });
});

describe("two districts that use the same codes", () => {
  const combineDistricts = (prefix: string) =>
    ["east", "west"].map((district_id, i) =>
      simulateScoreRows(prefix, i + 1).map((row) => ({ ...row, district_id })),
    );

  test("must say whether ids are local, and then a principal of one never sees the other", async () => {
    const [east, west] = combineDistricts("A");
    const rejected = await importFiles([await uploadScores([...east, ...west])]);
    expect(rejected.errorMessage).toMatch(/AS1.*statewide or local/);

    const { dataset } = await importFiles([await uploadScores([...east, ...west])], {
      options: { ids: "LOCAL" },
    });
    const runId = await new District(app, dataset.id).publishModel("teacher-year");
    const [principal, bare] = await Promise.all(
      ["east:AS1", "AS1"].map((id) => app.signIn({ role: "principal", schoolIds: [id] })),
    );
    const seen = await loadAllEstimates(principal, `runId: "${runId}"`, "unitId");
    const own = east
      .filter((row: Row) => row.school_id === "AS1")
      .map((row: Row) => `east:${row.teacher_id}`);
    expect(seen.length).toBeGreaterThan(0);
    expect(seen.filter(({ unitId }) => !own.includes(unitId))).toEqual([]);
    const buildQuery = (args: string) => `{ estimates(runId: "${runId}" ${args}) { totalCount } }`;
    expect(getErrorCodes(await principal.raw(buildQuery('schoolId: "west:AS1"')))).toEqual(["NOT_FOUND"]);
    expect(getErrorCodes(await bare.raw(buildQuery("")))).toEqual(["NOT_FOUND"]);
  });

  test("must say so when codes match and the students or names do not, with no district_id", async () => {
    const [east, west] = [1, 2].map((seed) => simulateScoreRows("C", seed));
    const importRows = async (rows: Row[], school_name: string, options = {}) =>
      importFiles([await uploadScores(rows.map((row) => ({ ...row, school_name })))], { options });
    expect((await importRows(east, "Oak")).state).toBe("SUCCEEDED");
    expect((await importRows(east, "OAK")).state).toBe("SUCCEEDED");
    expect((await importRows(west, "Oak")).errorMessage).toMatch(
      /other students.*school CS1.*statewide or local/,
    );
    expect((await importRows(east, "Elm")).errorMessage).toMatch(/other names.*school CS1/);
    expect((await admin.request('{ school(id: "CS1") { name } }')).school.name).toBe("OAK");
    expect((await importRows(west, "Elm", { ids: "STATEWIDE" })).state).toBe("SUCCEEDED");
  });

  test("must say so too when each imports its own files", async () => {
    const [east, west] = combineDistricts("B");
    expect((await importFiles([await uploadScores(east)])).state).toBe("SUCCEEDED");
    expect((await importFiles([await uploadScores(east)])).state).toBe("SUCCEEDED");
    expect((await importFiles([await uploadScores(west)])).errorMessage).toMatch(
      /different district.*school BS1/,
    );
    expect((await importFiles([await uploadScores(west)], { options: { ids: "LOCAL" } })).state).toBe(
      "SUCCEEDED",
    );
  });
});
