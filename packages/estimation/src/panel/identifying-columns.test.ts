import { expect, test } from "vitest";
import { simulateDistrict } from "../simulate/index.ts";
import { runStudy } from "../studies/index.ts";
import type { Column } from "./column.ts";
import { dropIdentifyingColumns, isIdentifyingColumn } from "./identifying-columns.ts";

const { panel } = simulateDistrict({ schools: 6, years: 3, coTeaching: 0 });
const { student, year, score, teacher, school } = panel.scores;
const teacherYears = panel.teacherYears!;

function buildColumn(length: number, getCell: (row: number) => string | number): Column {
  const cells = Array.from({ length }, (_, row) => getCell(row));
  if (typeof cells[0] === "number") return { kind: "numeric", values: Float64Array.from(cells as number[]) };
  const codes = new Map([...new Set(cells as string[])].map((label, code) => [label, code]));
  return {
    kind: "factor",
    labels: [...codes.keys()],
    codes: Int32Array.from(cells, (cell) => codes.get(cell as string)!),
  };
}

const addScoreColumn = (getCell: (row: number) => string | number) => ({
  ...panel,
  scores: { ...panel.scores, attributes: new Map([["kept", buildColumn(student.length, getCell)]]) },
});

test.each([
  ["a text id", true, (row: number) => `WA${student[row]}`],
  ["a numeric id", true, (row: number) => 7e8 + 13 * student[row]],
  ["an id that most students lack", true, (row: number) => (student[row] % 5 ? "none" : `WA${student[row]}`)],
  ["an id of each test", true, (row: number) => `booklet ${row}`],
  ["the teacher's address", true, (row: number) => `t${teacher![row]}@example.org`],
  [
    "a category with rare values",
    false,
    (row: number) => `l${student[row] < 12 ? student[row] + 9 : student[row] % 4}`,
  ],
  ["the school's region", false, (row: number) => `region ${school[row]}`],
  ["a measurement", false, (row: number) => student[row] / 7],
  ["a count that changes", false, (row: number) => Math.round(score[row] * 1000) + year[row]],
])("a score column with %s identifies people: %s", (_, expected, getCell) => {
  expect(isIdentifyingColumn(addScoreColumn(getCell), "kept")).toBe(expected);
});

test("of a simulated district's columns and an address, only the address is dropped", () => {
  const email = buildColumn(teacherYears.length, (row) => `t${teacherYears.unit[row]}@example.org`);
  const attributes = new Map([...teacherYears.attributes, ["email", email]]);
  const withEmail = { ...panel, teacherYears: { ...teacherYears, attributes } };
  expect(isIdentifyingColumn(withEmail, "teacher_email")).toBe(true);
  const dropped = dropIdentifyingColumns(withEmail, []);
  expect([...dropped.teacherYears!.attributes.keys()]).toEqual([...teacherYears.attributes.keys()]);
  expect([...dropped.scores.attributes.keys()]).toEqual([...panel.scores.attributes.keys()]);
});

test("a formula can only group by an identifying column, and its modes have no level", () => {
  const input = { panel: addScoreColumn((row) => 7e8 + student[row]), runs: [] };
  const settings = { formula: "score ~ 1 + (1 | kept)", modesOf: ["kept"] };
  const listLevels = (engineVersion?: string) =>
    runStudy("mixed-model", { ...input, engineVersion }, settings).result.modes.map(({ level }) => level);
  expect(new Set(listLevels())).toEqual(new Set([null]));
  expect(listLevels("0.1.0")[0]).toMatch(/^7\d{8}$/);
  expect(() => runStudy("mixed-model", input, { formula: "kept ~ 1 + (1 | student_id)" })).toThrow(
    /only stand after a bar/,
  );
});
