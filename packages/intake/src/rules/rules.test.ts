import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import type { ReadOptionsInput } from "../options/read-options.ts";
import { extendPanel, loadPanel, readPanel } from "../read-panel.ts";
import {
  writeInputFiles,
  type Row,
  writeTempFile,
  readSetAsideRows,
  readUsableRows,
} from "../testing/table-files.ts";

const BASE = { student_id: "1", year: "2023", grade: "4", subject: "math", score: "500", school_id: "1" };
const createSequence = (from: number, to: number, step: number) =>
  Array.from({ length: Math.round((to - from) / step) + 1 }, (_, i) => from + i * step);
const buildTestRows = (scores: number[]) =>
  scores.map((score, i) => ({ ...BASE, student_id: `${i}`, score: `${score}` }));

describe("placeholders", () => {
  const findPlaceholders = async (scores: number[], options?: ReadOptionsInput) =>
    readSetAsideRows(
      (await loadPanel(writeInputFiles({ scores: buildTestRows(scores) }), options)).panel,
    ).map(({ score }) => +score);

  test.each([
    [
      "codes apart from a scale",
      createSequence(400, 600, 5),
      [0, 999, 9999, -1, -99],
      [0, 999, 9999, -1, -99],
    ],
    ["a floor and a ceiling eight deviations out", createSequence(450, 550, 1), [150, 850], []],
    ["a zero that a raw scale reaches", createSequence(1, 50, 1), [0], []],
    ["negative codes just under a raw scale", createSequence(0, 100, 2), [-1, -9], [-1, -9]],
    ["999 inside the scale", createSequence(800, 1200, 10), [999], []],
    ["standardised scores", createSequence(-2.75, 2.75, 0.25), [-8, -9, -100, 999], [-9, -100, 999]],
    ["whole scores centred on zero", createSequence(-60, 60, 1), [-75, -999], [-999]],
  ])("%s", async (_, scale, added, expected) => {
    expect(await findPlaceholders([...scale, ...added])).toEqual(expected);
  });

  test("a declared code goes even from the middle of the scale, and detection can be turned off", async () => {
    const options = { placeholderScores: [555], detectPlaceholders: false };
    expect(await findPlaceholders([...createSequence(400, 600, 10), 555, 0], options)).toEqual([555]);
  });

  test("a placeholder never wins a retest", async () => {
    const scores = [
      ...buildTestRows(createSequence(400, 600, 10)),
      { ...BASE, student_id: "0", score: "999" },
    ];
    expect(readUsableRows((await loadPanel(writeInputFiles({ scores }))).panel)[0].score).toBe("400");
  });
});

describe("retests", () => {
  const resolveRetests = async (...listAttempts: [score: string, date: string][]) => {
    const scores = listAttempts.map(([score, test_date]) => ({ ...BASE, score, test_date }));
    const { panel, lineage } = await loadPanel(writeInputFiles({ scores }));
    const { details, excluded } = lineage.find(({ name }) => name === "settle-retests")!;
    const rule = details.find(({ value }) => value === "1")?.name;
    return [...readUsableRows(panel).map(({ score }) => score), rule, excluded[0].rows];
  };

  test("the earliest by date, with the rule and count in the lineage", async () => {
    expect(await resolveRetests(["520", "10/2/2023"], ["480", "4/28/2023"], ["", "1/1/2023"])).toEqual([
      "480",
      "earliest date kept",
      2,
    ]);
  });

  test("the highest where an attempt has no date", async () => {
    expect(await resolveRetests(["480", "2023-04-28"], ["520", ""])).toEqual([
      "520",
      "highest score kept",
      1,
    ]);
  });

  test("dates whose order depends on the reading are rejected", async () => {
    await expect(resolveRetests(["480", "03/04/2023"], ["520", "04/03/2023"])).rejects.toThrow(
      /--date-order/,
    );
  });

  test("a second file that rescores most students is rejected, and a file of retests is not", async () => {
    const first = writeInputFiles({ scores: buildTestRows(createSequence(400, 599, 1)) });
    const add = (scores: number[]) =>
      loadPanel([...first, { role: "scores", path: writeTempFile("more.csv", buildTestRows(scores)) }]);
    await expect(add(createSequence(401, 600, 1))).rejects.toThrow(
      /more\.csv: it gives 200 students another 2023 math score than scores\.csv/,
    );
    expect(readSetAsideRows((await add(createSequence(401, 430, 1))).panel)).toHaveLength(30);
  });
});

describe("shares", () => {
  const buildLinks = (shares: string[]) => shares.map((share, i) => ({ ...BASE, teacher_id: `${i}`, share }));

  test.each([
    [["0.1", "0.9"], [0.1, 0.9], /^$/],
    [["0.25"], [0.25], /^$/],
    [["1", "1"], [0.5, 0.5], /more than 1/],
    [["", ""], [0.5, 0.5], /more than 1/],
    [["3", "2"], [0.6, 0.4], /more than 1/],
    [["60", "39", "1"], [0.6, 0.39, 0.01], /3 shares read as percentages/],
    [["75%", "5 %"], [0.75, 0.05], /2 shares read as percentages/],
    [["100", "100"], [0.5, 0.5], /percentages.*more than 1/],
    [["1", "0"], [1], /zero share: 1/],
  ])("%j", async (shares, expected, warning) => {
    const { panel, warnings } = await loadPanel(
      writeInputFiles({ scores: [BASE], roster: buildLinks(shares) }),
    );
    expect(readUsableRows(panel, "roster").map(({ share }) => +share)).toEqual(expected);
    expect(warnings.join()).toMatch(warning);
  });
});

describe("any small, messy set of scores", () => {
  const oneOf = (...values: string[]) => fc.constantFrom(...values);
  const messy = fc.array(
    fc.record({
      student_id: oneOf("1", "01", "2", "a"),
      year: oneOf("2022", "2023"),
      grade: oneOf("4", "4", "4", "5"),
      subject: oneOf("math", "reading"),
      score: oneOf("480", "500", "520", ""),
      school_id: oneOf("1", "1", "2", ""),
      test_date: oneOf("2023-04-01", "2023-05-01", ""),
    }),
    { maxLength: 40, size: "max" },
  );
  // One sound row in each year, since a file with none is rejected.
  const anchors = ["2022", "2023"].map((year) => ({ ...BASE, student_id: "anchor", year, test_date: "" }));
  const readRows = (rows: Row[]) => readPanel(writeInputFiles({ scores: rows }));
  const checkProperty = (test: (rows: Row[]) => Promise<void>) =>
    fc.assert(
      fc.property(messy, (rows) => test([...anchors, ...rows])),
      { seed: 7, numRuns: 60 },
    );

  test("keeps the scores that the rules, applied naively, keep", () =>
    checkProperty(async (rows) => {
      const complete = rows.filter(({ school_id }) => school_id !== "");
      const findMatchingRows = (row: Row, ...fields: string[]) =>
        complete.filter((other) => fields.every((field) => other[field] === row[field]));
      const listAttempts = (row: Row) => findMatchingRows(row, "student_id", "year", "subject");
      const isTwoChildren = (row: Row) =>
        findMatchingRows(row, "student_id", "year").some((one) =>
          listAttempts(one).some(({ grade }) => grade !== one.grade),
        );
      const getKeptScore = (row: Row) => {
        const scored = listAttempts(row).filter(({ score }) => score !== "");
        const first = scored.map(({ test_date }) => test_date).sort()[0];
        const eligible = first === "" ? scored : scored.filter(({ test_date }) => test_date === first);
        return (
          eligible
            .map(({ score }) => score)
            .sort()
            .at(-1) ?? ""
        );
      };
      const buildKey = ({ student_id, year, subject }: Row, score: string) =>
        [student_id, year, subject, score].join();
      const expected = new Set(
        complete.filter((row) => !isTwoChildren(row)).map((row) => buildKey(row, getKeptScore(row))),
      );
      const kept = readUsableRows((await readRows(rows)).panel).map((row) => buildKey(row, row.score));
      expect(kept.sort()).toEqual([...expected].sort());
    }));

  test("accounts for every line once, in the report and the lineage", () =>
    checkProperty(async (rows) => {
      const { panel, quality, lineage } = await readRows(rows);
      expect([...panel.scores.line.toSorted()]).toEqual(rows.map((_, i) => i + 2));
      expect(quality.tables[0].usable + readSetAsideRows(panel).length).toBe(rows.length);
      let remainingRows = rows.length;
      for (const { rowsIn, rowsOut, excluded } of lineage) {
        expect(rowsIn).toBe(remainingRows);
        remainingRows -= excluded.reduce((count, { rows }) => count + rows, 0);
        expect(rowsOut).toBe(remainingRows);
      }
      expect(remainingRows).toBe(readUsableRows(panel).length);
    }));

  test("gives the same rows in any order, and a year at a time", () =>
    checkProperty(async (rows) => {
      const expected = readUsableRows((await readRows(rows)).panel);
      expect(readUsableRows((await readRows(rows.toReversed())).panel)).toEqual(expected);
      const [first, second] = ["2022", "2023"].map((targetYear) =>
        rows.filter(({ year }) => year === targetYear),
      );
      const extended = await extendPanel((await readRows(first)).panel, writeInputFiles({ scores: second }));
      expect(readUsableRows(extended.panel)).toEqual(expected);
    }));
});
