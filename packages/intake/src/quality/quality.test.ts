import { expect, test } from "vitest";
import { readPanel } from "../read-panel.ts";
import { writeInputFiles } from "../testing/table-files.ts";
import { qualityReportSchema } from "./schema.ts";

test("counts, distributions and match rates are those worked out by hand", async () => {
  const scores = `student_id,year,grade,subject,score,school_id
a,2022,3,math,400,1
b,2022,3,math,420,1
a,2023,4,math,500,1
a,2023,4,math,500,1
b,2023,4,math,,1
c,2023,4,math,530,2
d,2023,4,math,530,2
`;
  const roster = "student_id,year,subject,teacher_id\na,2023,math,t1\nc,2023,math,t2\nz,2023,math,t2\n";
  const { quality } = await readPanel(
    writeInputFiles({
      scores,
      roster,
      teachers: "teacher_id,year\nt1,2023\n",
      schools: "school_id,year\n2,2023\n",
    }),
  );
  expect(qualityReportSchema.parse(quality)).toMatchObject({ students: 5, teachers: 2, schools: 2 });
  expect(quality.tables[0]).toEqual({
    role: "scores",
    rows: 7,
    usable: 6,
    setAside: [{ reason: "repeated row", rows: 1 }],
  });
  expect(quality.tests).toMatchObject([
    { year: 2022, grade: 3, subject: "math", rows: 2, scored: 2, withPriorScore: null },
    { year: 2023, grade: 4, subject: "math", rows: 5, setAside: 1, scored: 3, withPriorScore: 1 },
  ]);
  expect(quality.tests[1].distribution).toEqual({
    ...{ mean: 520, standardDeviation: expect.closeTo(Math.sqrt(300), 10) },
    ...{ lowest: 500, highest: 530, atLowest: 1, atHighest: 2, histogram: [1, ...new Array(18).fill(0), 2] },
  });
  expect(quality.matches.map(({ name, matched, rows }) => `${name} ${matched}/${rows}`)).toEqual([
    "scores-in-roster 2/6",
    "roster-in-scores 2/3",
    "links-in-teachers 1/3",
    "scores-in-schools 2/6",
    "scores-in-prior-year 1/3",
  ]);
  expect(quality.warnings).toContain("Scores with a teacher in the roster: only 33%.");
});

test("a crowded ceiling is pointed out", async () => {
  const scores = Array.from({ length: 100 }, (_, i) => `${i},2023,4,math,${Math.min(400 + i, 480)},1\n`);
  const { quality } = await readPanel(
    writeInputFiles({ scores: `student_id,year,grade,subject,score,school_id\n${scores.join("")}` }),
  );
  expect(quality.warnings).toEqual(["At least 5% of students are at the ceiling of: 2023 grade 4 math."]);
});
