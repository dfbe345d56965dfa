import { describe, expect, test } from "vitest";
import { loadPanel } from "../read-panel.ts";
import { writeInputFiles, readSetAsideRows, readUsableRows } from "../testing/table-files.ts";
import { correctPanel } from "./correct-panel.ts";
import type { CorrectionInput } from "./correction.ts";

const scores =
  "student_id,year,grade,subject,score,school_id,teacher_id\na,2023,4,math,500,1,t1\nb,2023,4,math,510,1,t2\n";
const roster = "student_id,year,subject,teacher_id\na,2023,math,t1\nb,2023,math,t2\n";
const KEY = { studentId: "a", year: 2023, subject: "Mathematics" };

test("a corrected score replaces the old one, which stays on record, and the earlier panel is untouched", async () => {
  const earlier = (await loadPanel(writeInputFiles({ scores }))).panel;
  const before = structuredClone(earlier);
  const { panel } = correctPanel(
    earlier,
    [1, 0].map((score) => ({ ...KEY, kind: "score", score })),
    "corrections",
  );
  expect(readUsableRows(panel).map(({ score }) => score)).toEqual(["0", "510"]);
  expect(readSetAsideRows(panel)).toMatchObject([
    { file: "scores.csv", line: "2", reason: "corrected", score: "500" },
    { file: "corrections", line: "1", reason: "corrected", score: "1" },
  ]);
  expect(earlier).toEqual(before);
});

describe.each([
  ["the scores", { scores }],
  ["a roster", { scores, roster }],
])("with teachers in %s", (_, files) => {
  const correct = async (change: Omit<CorrectionInput, keyof typeof KEY>) => {
    const { panel } = correctPanel(
      (await loadPanel(writeInputFiles(files))).panel,
      [{ ...KEY, ...change }],
      "corrections",
    );
    const links = readUsableRows(panel, panel.roster ? "roster" : "scores").filter(
      ({ teacher_id }) => teacher_id !== "",
    );
    return links.map(({ student_id, teacher_id, share }) => `${student_id} ${teacher_id} ${share ?? 1}`);
  };

  test("links are moved, removed and added", async () => {
    expect(await correct({ kind: "move-link", teacherId: "t1", toTeacherId: "t2" })).toEqual([
      "a t2 1",
      "b t2 1",
    ]);
    expect(await correct({ kind: "remove-link", teacherId: "t1" })).toEqual(["b t2 1"]);
    expect(await correct({ kind: "add-link", teacherId: "t2" })).toEqual(["a t1 0.5", "a t2 0.5", "b t2 1"]);
    expect(await correct({ kind: "add-link", teacherId: "t1", share: 0.25 })).toEqual([
      "a t1 0.25",
      "b t2 1",
    ]);
  });

  test("a link or teacher that does not exist is rejected", async () => {
    await expect(correct({ kind: "remove-link", teacherId: "t2" })).rejects.toThrow(/linked to that teacher/);
    await expect(correct({ kind: "add-link", teacherId: "t9" })).rejects.toThrow(/no such teacher/);
  });
});
