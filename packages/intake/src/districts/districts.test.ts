import { expect, test } from "vitest";
import { extendPanel, loadPanel } from "../read-panel.ts";
import { CLEAN_SCORES } from "../testing/clean-scores.ts";
import { TWO_DISTRICTS } from "../testing/malformed-files.ts";
import { writeInputFiles, readUsableRows, omitFields } from "../testing/table-files.ts";

const LOCAL_SCHOOLS = ["A:S1", "A:S2", "A:S3", "B:S1", "B:S2", "B:S3"];

test("statewide codes are one unit, and local codes one in each district", async () => {
  const loadIds = async (ids: "statewide" | "local") =>
    (await loadPanel(writeInputFiles({ scores: TWO_DISTRICTS }), { ids })).panel.ids;
  const [statewide, local] = [await loadIds("statewide"), await loadIds("local")];
  expect(statewide.schools).toEqual(["S1", "S2", "S3"]);
  expect(local.schools).toEqual(LOCAL_SCHOOLS);
  expect(local.teachers).toHaveLength(2 * statewide.teachers.length);
});

test("districts that share no code need no ids option", async () => {
  const scores = CLEAN_SCORES.map((row) => ({
    ...omitFields(row, "teacher_id"),
    district_id: row.school_id === "S1" ? "A" : "B",
  }));
  expect((await loadPanel(writeInputFiles({ scores }))).panel.ids.schools).toEqual(["S1", "S2", "S3"]);
});

test("a roster's teachers take their students' district", async () => {
  const files = writeInputFiles({
    scores: TWO_DISTRICTS.map((row) => ({
      ...omitFields(row, "teacher_id"),
      school_id: row.district_id + row.school_id,
    })),
    roster: TWO_DISTRICTS.map((row) => omitFields(row, "district_id")),
  });
  await expect(loadPanel(files)).rejects.toThrow(/Found \d+ teacher codes/);
  const links = readUsableRows((await loadPanel(files, { ids: "local" })).panel, "roster");
  expect(links.filter(({ student_id, teacher_id }) => student_id[0] === teacher_id[0])).toHaveLength(
    TWO_DISTRICTS.length,
  );
});

test("with local ids, a teacher file must say the district of a shared code", async () => {
  const files = writeInputFiles({ scores: TWO_DISTRICTS, teachers: [{ teacher_id: "T01", year: "2023" }] });
  await expect(loadPanel(files, { ids: "local" })).rejects.toThrow(
    /teachers\.csv, line 2.*needs a district_id column/,
  );
});

test("a year added to local ids joins the same units", async () => {
  const writeYears = (...years: string[]) =>
    writeInputFiles({ scores: TWO_DISTRICTS.filter(({ year }) => years.includes(year)) });
  const first = await loadPanel(writeYears("2021", "2022"), { ids: "local" });
  const { panel } = await extendPanel(first.panel, writeYears("2023"), first.options);
  expect(panel.ids.schools).toEqual(LOCAL_SCHOOLS);
  expect(readUsableRows(panel)).toEqual(
    readUsableRows((await loadPanel(writeYears("2021", "2022", "2023"), { ids: "local" })).panel),
  );
});

test("student ids that each district issues are rejected as ambiguous, not taken as retests", async () => {
  const files = writeInputFiles({
    scores: TWO_DISTRICTS.map((row) => ({ ...row, student_id: row.student_id.slice(1) })),
  });
  await expect(loadPanel(files, { ids: "local" })).rejects.toThrow(/Are student ids statewide or local/);
  const { panel } = await loadPanel(files, { ids: "local", studentIds: "local" });
  expect(readUsableRows(panel)).toHaveLength(TWO_DISTRICTS.length);
});

test("SGP's codes are statewide unless the names disagree", async () => {
  const loadSgp = (...names: string[]) => {
    const rows = names.map((name, i) => `${i},2023,4,MATHEMATICS,500,7,${name},D${i}\n`);
    const header = "ID,YEAR,GRADE,CONTENT_AREA,SCALE_SCORE,SCHOOL_NUMBER,SCHOOL_NAME,DISTRICT_NUMBER\n";
    return loadPanel(writeInputFiles({ scores: header + rows.join("") }));
  };
  expect((await loadSgp("Oak School", "OAK SCHOOL")).panel.ids.schools).toEqual(["7"]);
  await expect(loadSgp("Oak School", "Elm School")).rejects.toThrow(
    /1 school code \(7\).*under different names/,
  );
});

test("one borrowed SGP header does not make ids statewide", async () => {
  const scores = TWO_DISTRICTS.map((row) => ({ ...row, date: "2023-04-28" }));
  await expect(loadPanel(writeInputFiles({ scores }))).rejects.toThrow(/statewide or local/);
});
