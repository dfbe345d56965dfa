import { runModel } from "@chalkline/estimation/internal";
import { describe, expect, test } from "vitest";
import { loadPanel, readPanel } from "./read-panel.ts";
import { CLEAN_SCORES } from "./testing/clean-scores.ts";
import { REJECTED_FILES, REPAIRED_FILES } from "./testing/malformed-files.ts";
import { writeInputFiles, type Row, readSetAsideRows, readUsableRows } from "./testing/table-files.ts";

test.each(Object.entries(REJECTED_FILES))("rejects %s", async (_, [files, message]) => {
  await expect(loadPanel(writeInputFiles(files))).rejects.toThrow(message);
});

test.each(Object.entries(REPAIRED_FILES))("reports %s", async (_, { files, setAside, warning }) => {
  const { panel, quality } = await readPanel(writeInputFiles(files));
  expect(readSetAsideRows(panel).map(({ line, reason }) => `${line} ${reason}`)).toEqual(setAside);
  expect(quality.warnings.join("\n")).toMatch(warning);
});

test("0010 and 10 are two ids, kept as typed", async () => {
  const ids = ["10", "0010"];
  const scores = ids.map((id) => ({ ...CLEAN_SCORES[0], student_id: id, teacher_id: id, school_id: id }));
  const { panel } = await loadPanel(writeInputFiles({ scores }));
  expect(panel.ids).toMatchObject({ students: ids, teachers: ids, schools: ids });
  expect(readUsableRows(panel)).toHaveLength(2);
});

test("zeros lost between years are reported", async () => {
  const scores = CLEAN_SCORES.map((row) => ({
    ...row,
    student_id: row.student_id.replace(/^P0*/, row.year === "2023" ? "" : "00"),
  }));
  const { quality } = await readPanel(writeInputFiles({ scores }));
  const { matched, leadingZeros, rows } = quality.matches.find(({ year }) => year === 2023)!;
  expect(matched).toBe(0);
  expect(leadingZeros).toBeGreaterThan(0.9 * rows);
  expect(quality.warnings.join()).toMatch(/Scores of 2023 with one in 2022: .* leading zeros/);
});

describe("through to a model", () => {
  const run = async (scores: Row[], settings = {}) =>
    runModel("teacher-year", (await loadPanel(writeInputFiles({ scores }))).panel, {
      subject: "math",
      ...settings,
    });
  const buildStudentRows = (id: string, ...grades: number[]) =>
    grades.flatMap((grade, i) =>
      ["math", "reading"].map((subject) => ({
        ...CLEAN_SCORES[0],
        student_id: id,
        subject,
        year: `${2022 + i}`,
        grade: `${grade}`,
      })),
    );

  test("a repeated or skipped grade is excluded with that reason", async () => {
    const countIrregularRows = async (scores: Row[]) =>
      (await run(scores)).rows.exclusions.find(({ reason }) => reason === "irregular grade progression")
        ?.rows ?? 0;
    const scores = [
      ...CLEAN_SCORES,
      ...buildStudentRows("repeats", 2, 2),
      ...buildStudentRows("skips", 1, 3),
    ];
    expect(await countIrregularRows(scores)).toBe((await countIrregularRows(CLEAN_SCORES)) + 2);
  });

  test("one id for two children is never multiplied by a join", async () => {
    const { rows } = await run([
      ...CLEAN_SCORES,
      ...buildStudentRows("twice", 1, 2),
      ...buildStudentRows("twice", 2, 3),
    ]);
    const clean = (await run(CLEAN_SCORES)).rows;
    expect([rows.read, rows.used]).toEqual([clean.read + 4, clean.used]);
  });

  test("a year with no tests is reported, and never bridged", async () => {
    const earlier = CLEAN_SCORES.filter(({ year }) => year !== "2023").map((row) => ({
      ...row,
      year: String(Number(row.year) - 1),
    }));
    const scores = [...earlier, ...CLEAN_SCORES.filter(({ year }) => year === "2023")];
    const { quality } = await readPanel(writeInputFiles({ scores }));
    expect(quality.warnings).toContain("There are no scores for 2022, so by default 2023 gets no estimates.");
    const { result, rows } = await run(scores);
    expect(new Set(result.estimates.map(({ year }) => year))).toEqual(new Set([2021]));
    expect(rows.exclusions.map(({ reason }) => reason)).toContain("no testing the year before");
  });
});
