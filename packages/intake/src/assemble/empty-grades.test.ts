import { dirname, join } from "node:path";
import { NO_GRADE } from "@chalkline/estimation/internal";
import { expect, test } from "vitest";
import { loadPanel, readPanel } from "../read-panel.ts";
import { readSetAsideRows, writeInputFiles } from "../testing/table-files.ts";
import { writePanelFiles } from "../write/panel-files.ts";

const writeScores = (tests: [student: string, subject: string, grade: string][]) =>
  writeInputFiles({
    scores: tests.map(([student_id, subject, grade], i) => ({
      ...{ student_id, year: "2023", grade, subject },
      ...{ score: `${500 + i}`, school_id: "1" },
    })),
  });

test("EOCT, and an empty grade throughout a subject, are a test without a grade", async () => {
  const files = writeScores([
    ["1", "Algebra I", "EOCT"],
    ["2", "Algebra I", ""],
    ["3", "Biology", ""],
    ["4", "math", "PK"],
  ]);
  const { panel, quality } = await readPanel(files);
  expect(readSetAsideRows(panel)).toEqual([]);
  expect([...panel.scores.grade]).toEqual([NO_GRADE, NO_GRADE, NO_GRADE, -1]);
  expect(quality.tests.map(({ grade, scored }) => [grade, scored])).toEqual([
    [null, 2],
    [null, 1],
    [-1, 1],
  ]);
  const written = await writePanelFiles(panel, join(dirname(files[0].path), "written"));
  expect((await loadPanel(written)).panel.scores.grade).toEqual(panel.scores.grade);
});

test("an empty grade is set aside in a subject that has grades, and in math", async () => {
  const { panel } = await loadPanel(
    writeScores([
      ["1", "science", "5"],
      ["2", "science", ""],
      ["3", "science", "UG"],
      ["4", "math", ""],
    ]),
  );
  expect(readSetAsideRows(panel).map(({ student_id }) => student_id)).toEqual(["2", "3", "4"]);
});

test("an end-of-course test beside a graded test in one subject is set aside alone", async () => {
  const { panel } = await loadPanel(
    writeScores([
      ["1", "math", "8"],
      ["1", "math", "EOCT"],
      ["1", "reading", "8"],
    ]),
  );
  expect([...panel.scores.grade].filter((_, row) => panel.scores.setAside[row] !== 0)).toEqual([NO_GRADE]);
  expect(readSetAsideRows(panel)).toHaveLength(1);
});
