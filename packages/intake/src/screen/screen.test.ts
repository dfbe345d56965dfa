import { describe, expect, test } from "vitest";
import type { ReadOptionsInput } from "../options/read-options.ts";
import { loadPanel } from "../read-panel.ts";
import { GRADED_SCORES as SCORES } from "../testing/graded-scores.ts";
import {
  omitFields,
  readSetAsideRows,
  readUsableRows,
  type Row,
  writeInputFiles,
} from "../testing/table-files.ts";

const loadScores = (scores: Row[], options?: ReadOptionsInput) =>
  loadPanel(writeInputFiles({ scores }), options);
const readScores = async (scores: Row[], options?: ReadOptionsInput) =>
  readUsableRows((await loadScores(scores, options)).panel).map((row) =>
    omitFields(row, "term", "test_date", "test_name"),
  );
const addPoints = (row: Row, points: number) => ({ ...row, score: `${+row.score + points}` });
const EXPECTED = await readScores(SCORES);

const listSetAside = async (scores: Row[], options?: ReadOptionsInput) =>
  readSetAsideRows((await loadScores(scores, options)).panel).map(
    ({ reason, score }) => `${reason} ${score}`,
  );
const isTest = ({ year, subject }: Row) => year === "2023" && subject === "math";

describe("scores off the scale", () => {
  const replaceScores = (...scores: number[]) =>
    SCORES.map((row, i) =>
      i % 6 === 2 && i < 6 * scores.length ? { ...row, score: `${scores[(i - 2) / 6]}` } : row,
    );

  test.each([4700, 47, 4.7, 1470, 47_000])("a stray %d is set aside, unless it is kept", async (score) => {
    expect(await listSetAside(replaceScores(score))).toEqual([`score off the scale ${score}`]);
    expect(await listSetAside(replaceScores(score), { offScale: "keep" })).toEqual([]);
  });

  test("a floor and a ceiling stay, and a stray does not hide a placeholder", async () => {
    expect(await listSetAside(replaceScores(150, 150, 720, 720))).toEqual([]);
    expect(await listSetAside(replaceScores(4700, 999))).toEqual([
      "score off the scale 4700",
      "placeholder score 999",
    ]);
  });

  test.each([
    ["raw points", (score: number) => Math.round(score / 12)],
    ["another vertical scale", (score: number) => score - 230],
    ["ten times", (score: number) => 10 * score],
  ])("a class scored in %s is set aside", async (_, convert) => {
    const isClass = (row: Row) => isTest(row) && row.teacher_id === "010";
    const rows = SCORES.map((row) => (isClass(row) ? { ...row, score: `${convert(+row.score)}` } : row));
    expect(await readScores(rows)).toEqual(EXPECTED.filter((row) => !isClass(row)));
  });

  test("half of a test on another scale needs --off-scale", async () => {
    const rows = SCORES.map((row) => (isTest(row) && +row.student_id % 2 ? addPoints(row, 2000) : row));
    await expect(loadScores(rows)).rejects.toThrow(/60 scores are off .*--off-scale set-aside/);
    expect(await listSetAside(rows, { offScale: "set-aside" })).toHaveLength(60);
  });
});

describe("shared student ids", () => {
  test("an id of many children is set aside, and a child who moves is not", async () => {
    const rows = SCORES.map((row) => (+row.student_id < 1006 ? { ...row, student_id: "999999" } : row));
    const { panel } = await loadScores([...rows, { ...addPoints(SCORES.at(-1)!, -5), school_id: "01" }]);
    expect(readSetAsideRows(panel).map(({ reason }) => reason)).toEqual([
      ...Array(36).fill("shared student id"),
      "retest",
    ]);
  });

  test("ids that each school issues need --shared-ids", async () => {
    const rows = SCORES.map((row) => ({ ...row, student_id: `${Math.floor((+row.student_id - 1000) / 3)}` }));
    await expect(loadScores(rows)).rejects.toThrow(/scores of 720 have a student_id .*--shared-ids/);
  });
});

describe("a roster", () => {
  const loadRoster = async (offset: number, options?: ReadOptionsInput, rows = SCORES) => {
    const roster = rows.map((row) => ({ ...row, year: `${+row.year + offset}` }));
    return readUsableRows(
      (await loadPanel(writeInputFiles({ scores: SCORES, roster }), options)).panel,
      "roster",
    );
  };

  test.each([-1, 1])("that is off by %d years needs --roster-year-offset", async (offset) => {
    await expect(loadRoster(offset)).rejects.toThrow(`--roster-year-offset ${-offset}.`);
    expect(await loadRoster(offset, { rosterYearOffset: -offset })).toEqual(await loadRoster(0));
  });

  test("that also has next year's classes is read", async () => {
    const next = SCORES.filter(({ year }) => year === "2024").map((row) => ({ ...row, year: "2025" }));
    expect(await loadRoster(0, {}, [...SCORES, ...next])).toHaveLength(960);
  });
});

describe("a subject's years", () => {
  const changeSubject = (subject: string, change: (row: Row) => Row) =>
    SCORES.map((row) => (row.subject === subject ? { ...row, ...change(row) } : row));

  test.each([
    ["reading", -1, "reading scores seem to be dated a year too early, or the math scores a year too late"],
    ["reading", 1, "math scores seem to be dated a year too early, or the reading scores a year too late"],
  ])("are rejected where %s is off by %d", async (subject, offset, message) => {
    const rows = changeSubject(subject, ({ year }) => ({ year: `${+year + offset}` }));
    await expect(loadScores(rows)).rejects.toThrow(message);
  });

  test("may end a year before the other's, also where everyone takes math a grade early", async () => {
    const accelerated = changeSubject("math", ({ grade }) => ({ grade: `${+grade + 1}` }));
    for (const rows of [SCORES, accelerated])
      expect(
        await readScores(rows.filter((row) => row.subject === "math" || row.year < "2024")),
      ).toHaveLength(600);
    expect(await readScores(accelerated)).toHaveLength(720);
  });
});
