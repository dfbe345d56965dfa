import { Random, runModel } from "@chalkline/estimation/internal";
import { describe, expect, test } from "vitest";
import type { ReadOptionsInput } from "../options/read-options.ts";
import { extendPanel, loadPanel } from "../read-panel.ts";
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

describe("terms", () => {
  const buildTerms = (label: (row: Row, season: string, month: number) => Row) =>
    SCORES.flatMap((row) => [
      { ...addPoints(row, -20), ...label(row, "Fall", 9) },
      { ...addPoints(row, 5), ...label(row, "Winter", 1) },
      { ...row, ...label(row, "Spring", 5) },
    ]);
  const dated = buildTerms((row, _, month) => ({
    test_date: `${month}/15/${+row.year - Number(month > 7)}`,
  }));

  test.each([
    ["dates", dated],
    ["a column", buildTerms((_, term) => ({ term }))],
    ["MAP's years", buildTerms((row, season) => ({ year: `${season} ${+row.year - 1}-${row.year}` }))],
    [
      "SGP's years",
      buildTerms((row, season) => {
        const term = ["Fall", "Winter", "Spring"].indexOf(season) + 1;
        return { year: `${+row.year - 1}_${row.year}.${term}`, grade: `${row.grade}.${term}` };
      }),
    ],
  ])("from %s need --term", async (_, rows) => {
    await expect(loadScores(rows)).rejects.toThrow(/120 of 120 students.*fall \(720 rows\).*--term spring/);
    expect(await readScores(rows, { term: "Spring" })).toEqual(EXPECTED);
  });

  test("a term that no score has is rejected", async () => {
    await expect(loadScores(dated, { term: "sprng" })).rejects.toThrow(/fall, spring, winter/);
  });

  test("a MAP export is read by its headers", async () => {
    const rows = dated.map((row) => ({
      TermName: `${{ 9: "Fall", 1: "Winter", 5: "Spring" }[parseInt(row.test_date)]} ${+row.year - 1}-${row.year}`,
      StudentID: row.student_id,
      Grade: row.grade,
      School_StateID: row.school_id,
      Subject: row.subject === "math" ? "Mathematics" : "Language Arts",
      Course: row.subject === "math" ? "Math K-12" : "Reading",
      TestStartDate: row.test_date,
      TestRITScore: row.score,
    }));
    expect(await readScores(rows, { term: "spring" })).toEqual(
      EXPECTED.map((row) => omitFields(row, "teacher_id")),
    );
  });

  test("i-Ready's file for each subject is read by its headers, with terms from its dates", async () => {
    const files = ["math", "reading"].flatMap((subject) => {
      const scores = dated
        .filter((row) => row.subject === subject)
        .map((row) => ({
          "Student ID": row.student_id,
          "Student Grade": row.grade,
          "Academic Year": `${+row.year - 1}-${row.year}`,
          School: row.school_id,
          "Completion Date": row.test_date,
          "Overall Scale Score": row.score,
          "Overall Placement": "Level 3",
        }));
      return writeInputFiles({ scores }).map((file) => ({ ...file, subject }));
    });
    await expect(loadPanel([{ ...files[0], subject: undefined }])).rejects.toThrow(/i-Ready.*--subject/);
    await expect(loadPanel(files)).rejects.toThrow(/--term spring/);
    const { panel } = await loadPanel(files, { term: "spring" });
    expect(readUsableRows(panel).map((row) => omitFields(row, "term", "test_date"))).toEqual(
      EXPECTED.map((row) => omitFields(row, "teacher_id")),
    );
  });

  test("fall-to-spring growth equals annual growth with the fall scores moved to the year before", async () => {
    const random = new Random(5);
    const spring = SCORES.filter(({ year }) => year === "2023");
    const fall = spring.map((row) => addPoints(row, Math.round(random.drawNormal(20) - 4 * +row.teacher_id)));
    const fitRows = async (rows: Row[], options?: ReadOptionsInput) =>
      runModel("teacher-year", (await loadScores(rows, options)).panel, {}).result;
    const actual = await fitRows(
      [
        ...spring.map((row) => ({ ...row, term: "spring" })),
        ...fall.map((row) => ({ ...row, term: "fall" })),
      ],
      { priorTerm: "fall" },
    );
    const expected = await fitRows([...spring, ...fall.map((row) => ({ ...row, year: "2022", grade: "3" }))]);
    expect(actual.summary.labels).toContain("growth from fall of the same year");
    expect(actual.estimates.length).toBeGreaterThanOrEqual(6);
    expect(actual.estimates.map(({ raw }) => raw)).toEqual(
      expected.estimates.map(({ raw }) => expect.closeTo(raw, 9)),
    );
  });

  test("benchmarks beside the state test need --test-name or --retests", async () => {
    const rows = SCORES.flatMap((row) => [
      { ...addPoints(row, 9), test_name: "Benchmark", test_date: `${row.year}-04-01` },
      { ...row, test_name: "State", test_date: `${row.year}-05-20` },
    ]);
    await expect(loadScores(rows)).rejects.toThrow(/Benchmark \(720 rows\).*--test-name.*--retests/);
    expect(await readScores(rows, { testNames: ["state"] })).toEqual(EXPECTED);
    expect(await readScores(rows, { retests: "latest" })).toEqual(EXPECTED);
    await expect(loadScores(rows.map((row) => omitFields(row, "test_name", "test_date")))).rejects.toThrow(
      /--retests/,
    );
  });
});

describe("subjects", () => {
  const relabel = (getLabel: (row: Row) => string) =>
    SCORES.map((row) => ({ ...row, subject: getLabel(row) }));

  test.each([
    ["Math K-12", "English Language Arts/Literacy"],
    ["Grade # Mathematics", "ELA #"],
    ["MATH_0#", "Reading/Language Arts"],
    ["#th Grade Math", "English Language Arts & Reading"],
  ])("%s and %s are math and reading", async (math, reading) => {
    expect(
      await readScores(relabel((row) => (row.subject === "math" ? math : reading).replace("#", row.grade))),
    ).toEqual(EXPECTED);
  });

  test.each(["Language Arts", "ELA"])("%s beside reading stays another subject", async (subject) => {
    const others = SCORES.filter((row) => row.subject === "reading").map((row) => ({
      ...addPoints(row, 7),
      subject,
    }));
    const rows = await readScores([...SCORES, ...others]);
    expect(rows.filter((row) => row.subject !== subject.toLowerCase())).toEqual(EXPECTED);
    expect(rows).toHaveLength(SCORES.length + others.length);
  });

  test("a subject renamed between years needs --subject-name", async () => {
    const rows = relabel(({ subject, year }) =>
      subject === "math" && year === "2023" ? "Numeracy" : subject,
    );
    await expect(loadScores(rows)).rejects.toThrow(/--subject-name "numeracy=math"/);
    expect(await readScores(rows, { subjectNames: ["Numeracy=math"] })).toEqual(EXPECTED);
    expect((await loadScores(rows, { subjectNames: ["numeracy=numeracy"] })).panel.ids.subjects).toContain(
      "numeracy",
    );
  });
});

describe("ids", () => {
  const stripZeros = (row: Row) => ({
    ...row,
    school_id: `${+row.school_id}`,
    teacher_id: `${+row.teacher_id}`,
  });
  const [earlier, latest] = [
    SCORES.filter(({ year }) => year < "2024"),
    SCORES.filter(({ year }) => year === "2024"),
  ];

  test("leading zeros lost in one year need --leading-zeros, also in an added file", async () => {
    const rows = [...earlier, ...latest.map(stripZeros)];
    await expect(loadScores(rows)).rejects.toThrow(/3 school ids .*--leading-zeros ignore/);
    expect((await loadScores(rows, { leadingZeros: "keep" })).panel.ids.schools).toHaveLength(6);
    expect((await loadScores(rows, { leadingZeros: "ignore" })).panel.ids.schools).toEqual([
      "01",
      "02",
      "03",
    ]);
    const { panel } = await loadScores(earlier.map(stripZeros));
    const extended = await extendPanel(panel, writeInputFiles({ scores: latest }), {
      leadingZeros: "ignore",
    });
    expect(extended.panel.ids.schools).toEqual(["1", "2", "3"]);
  });

  test.each(["020; 900", "020, 900", "020/900", "020 and 900"])(
    "the cell %s needs --teacher-lists",
    async (teacher_id) => {
      const rows = SCORES.map((row) =>
        row.student_id === "1000" && row.year === "2024" ? { ...row, teacher_id } : row,
      );
      await expect(loadScores(rows)).rejects.toThrow(/--teacher-lists split/);
      const links = readUsableRows((await loadScores(rows, { teacherLists: "split" })).panel, "roster");
      expect(links).toHaveLength(SCORES.length + 2);
      expect(links.filter(({ share }) => share === "0.5").map((link) => link.teacher_id)).toEqual([
        "020",
        "900",
        "020",
        "900",
      ]);
    },
  );
});

describe("codes", () => {
  test("codes in place of scores are counted, and many must be declared", async () => {
    const replaceScores = (count: number) =>
      SCORES.map((row, i) => (i < count ? { ...row, score: i % 3 ? "ABS" : "*" } : row));
    const { panel, warnings } = await loadScores(replaceScores(6));
    expect(panel.scores.score.filter(Number.isNaN)).toHaveLength(6);
    expect(warnings).toContainEqual(expect.stringContaining("* (2), ABS (4)"));
    await expect(loadScores(replaceScores(360))).rejects.toThrow(
      /50% of the scores are codes.*--missing-code/,
    );
    expect(await readScores(replaceScores(360), { missingCodes: ["abs", "*"] })).toHaveLength(720);
  });

  test("only an explicit No sets a link aside, and school enrolment filters nothing", async () => {
    const roster = ["Enrolled Instructor: Yes", "Enrolled Instructor: No", ""].map((status, i) => ({
      ...omitFields(SCORES[0], "score"),
      teacher_id: `T${i}`,
      INSTRUCTOR_ENROLLMENT_STATUS: status,
    }));
    const scores = SCORES.map((row, i) => ({
      ...row,
      SCHOOL_ENROLLMENT_STATUS: `Enrolled School: ${i < 4 ? "No" : "Yes"}`,
    }));
    const { panel, warnings } = await loadPanel(writeInputFiles({ scores, roster }));
    expect(readUsableRows(panel, "roster").map(({ teacher_id, share }) => `${teacher_id} ${share}`)).toEqual([
      "T0 0.5",
      "T2 0.5",
    ]);
    expect(readSetAsideRows(panel).map(({ reason }) => reason)).toEqual(["not enrolled with the teacher"]);
    expect(warnings).toContainEqual(expect.stringContaining("SCHOOL_ENROLLMENT_STATUS is No for 4 scores"));
    expect(warnings).toContainEqual(expect.stringContaining("Scores with a teacher in the roster: only 0%"));
  });

  test("bytes that are not UTF-8 matter only in a kept column", async () => {
    const readName = async (header: string, options?: ReadOptionsInput) => {
      const scores = Buffer.from(
        `student_id,year,grade,subject,score,school_id,${header}\n1,2023,3,math,400,1,École\n`,
        "latin1",
      );
      return (await loadPanel(writeInputFiles({ scores }), options)).panel.schoolNames[0];
    };
    expect(await readName("Lexile®")).toBeNull();
    await expect(readName("school_name")).rejects.toThrow(/line 2, column school_name.*--encoding/);
    expect(await readName("school_name", { encoding: "windows-1252" })).toBe("École");
  });
});

describe("ratings", () => {
  const RATINGS = ["4", "5"].map((grade) => ({
    unit_id: "5",
    subject: "math",
    year: "2023",
    grade,
    estimate: grade,
    students: "60",
  }));
  const readRatings = async (ratings: Row[], options?: ReadOptionsInput) =>
    readUsableRows((await loadPanel(writeInputFiles({ ratings }), options)).panel, "ratings");

  test.each(["", "All Grades", "Total", "3-8"])(
    "the total row %j counts only where it stands alone",
    async (grade) => {
      const total = { ...RATINGS[0], grade, estimate: "4.5" };
      const rows = await readRatings([
        ...RATINGS,
        total,
        { ...total, year: "2024" },
        { ...RATINGS[0], unit_id: "State Total" },
      ]);
      expect(rows.map(({ year, estimate }) => `${year} ${estimate}`)).toEqual([
        "2023 4",
        "2023 5",
        "2024 4.5",
      ]);
    },
  );

  test("suppression marks are missing values", async () => {
    const [, row] = await readRatings([RATINGS[0], { ...RATINGS[1], estimate: "*", students: "<10" }]);
    expect(row).toMatchObject({ estimate: "", students: "" });
  });

  test("a unit code in two districts needs --ids", async () => {
    const rows = RATINGS.map((row, i) => ({ ...row, district_id: `D${i}` }));
    await expect(readRatings(rows)).rejects.toThrow(/--ids local/);
    expect((await readRatings(rows, { ids: "local" })).map((row) => row.unit_id)).toEqual(["D0:5", "D1:5"]);
  });
});
