import { describe, expect, test } from "vitest";
import type { PanelFile } from "../options/read-options.ts";
import { previewFile } from "../preview.ts";
import { loadPanel, readPanel } from "../read-panel.ts";
import {
  type Content,
  writeInputFiles,
  writeTempFile,
  readSetAsideRows,
  readUsableRows,
} from "../testing/table-files.ts";

const writeScoreFile = (content: Content, more: Partial<PanelFile> = {}): PanelFile => ({
  ...writeInputFiles({ scores: content })[0],
  ...more,
});
const formatRows = (rows: Record<string, string>[], fields: string) =>
  rows.map((row) =>
    fields
      .split(" ")
      .map((field) => row[field])
      .join(" "),
  );

const SGP_LONG = `VALID_CASE,CONTENT_AREA,YEAR,ID,LAST_NAME,GRADE,SCALE_SCORE,GENDER,IEP_STATUS,SCHOOL_NUMBER,SCHOOL_NAME,SHOE_SIZE
VALID_CASE,MATHEMATICS,2022_2023,7,Zzyzx,3,435,Gender: Male,IEP: No,18,Oak School,31.75
INVALID_CASE,MATHEMATICS,2022_2023,7,Zzyzx,3,void,Gender: Male,IEP: No,18,Oak School,31.75
VALID_CASE,ELA,2022_2023,7,Zzyzx,3,NA,Gender: Male,IEP: Yes,18,Oak School,31.75
`;

describe("SGP long", () => {
  const roster = `ID,CONTENT_AREA,YEAR,INSTRUCTOR_NUMBER,INSTRUCTOR_LAST_NAME,INSTRUCTOR_FIRST_NAME,INSTRUCTOR_WEIGHT,VALID_CASE
7,MATHEMATICS,2022_2023,01,One,Teacher,0.4,VALID_CASE
7,MATHEMATICS,2022_2023,02,Two,Teacher,0.6,INVALID_CASE
`;

  test("is read with its instructor file, and VALID_CASE is respected", async () => {
    const { panel, sources } = await readPanel(writeInputFiles({ scores: SGP_LONG, roster }));
    expect(sources.map(({ layout }) => layout)).toEqual(["sgp-long", "sgp-long"]);
    expect(
      formatRows(readUsableRows(panel), "student_id year grade subject score school_id gender iep"),
    ).toEqual(["7 2023 3 math 435 18 Male no", "7 2023 3 reading  18 Male yes"]);
    expect(formatRows(readUsableRows(panel, "roster"), "teacher_id share")).toEqual(["01 0.4"]);
    expect([panel.teacherNames[0], panel.schoolNames[0]]).toEqual(["Teacher One", "Oak School"]);
    expect(formatRows(readSetAsideRows(panel), "file line reason")).toEqual([
      "scores.csv 3 marked invalid",
      "roster.csv 3 marked invalid",
    ]);
  });

  test("keeps neither students' names, even on request, nor unmapped columns", async () => {
    const serialiseImport = async (extraColumns: string[]) => {
      const { panel, ...rest } = await readPanel([writeScoreFile(SGP_LONG)], { extraColumns });
      return JSON.stringify([panel, readUsableRows(panel), rest]);
    };
    expect(await serialiseImport(["LAST_NAME"])).not.toMatch(/Zzyzx|31\.75/);
    expect(await serialiseImport(["LAST_NAME"])).toMatch(/LAST_NAME was not kept/);
    expect(await serialiseImport(["shoe_size"])).toMatch(/31\.75/);
    expect(JSON.stringify(await previewFile(writeScoreFile(SGP_LONG)))).not.toMatch(/Zzyzx/);
  });

  test("keeps a name that slipped into another column out of the message", async () => {
    const misplacedName = writeScoreFile(SGP_LONG.replace("435", "Zzyzx"));
    await expect(loadPanel([misplacedName])).rejects.toThrow(
      "line 2, column SCALE_SCORE: the value is not a number",
    );
  });
});

describe("SGP wide", () => {
  const wide = "ID,GRADE_2021,GRADE_2022,SS_2021,SS_2022\n1,3,4,410,450\n2,NA,3,NA,420\n3,3,4,400,NA\n";

  test("gives a record for each year that a student has", async () => {
    const { panel, warnings } = await loadPanel([writeScoreFile(wide, { subject: "READING" })]);
    expect(formatRows(readUsableRows(panel), "student_id year grade subject score")).toEqual([
      "1 2021 3 reading 410",
      "1 2022 4 reading 450",
      "2 2022 3 reading 420",
      "3 2021 3 reading 400",
      "3 2022 4 reading ",
    ]);
    expect([...panel.scores.line]).toEqual([2, 2, 3, 4, 4]);
    expect(warnings.join()).toMatch(/names no schools/);
  });

  test("takes each year's school and teacher", async () => {
    const wideWithSchool =
      "ID,GRADE_2022,SS_2022,SCHOOL_NUMBER_2022,INSTRUCTOR_NUMBER_2022\n1,4,450,18,007\n";
    const { panel } = await loadPanel([writeScoreFile(wideWithSchool, { subject: "math" })]);
    expect(formatRows(readUsableRows(panel), "school_id teacher_id")).toEqual(["18 007"]);
  });

  test("needs its subject", () =>
    expect(loadPanel([writeScoreFile(wide)])).rejects.toThrow(/does not say its subject/));
});

test("the SDP analysis file gives a record for each subject", async () => {
  const scores = `sid,school_year,grade_level,school_code,tid_math,cid_math,std_scaled_score_math,tid_ela,cid_ela,std_scaled_score_ela,s_male,s_frpl,s_iep,s_ell
1,2011,5,9,21,c1,-0.25,22,c2,0,1,1,0,0
2,2011,5,9,21,c1,1.5,.,.,.,FALSE,0,1,.
`;
  const { panel, sources } = await readPanel(writeInputFiles({ scores }));
  expect(sources[0].layout).toBe("sdp");
  expect(
    formatRows(readUsableRows(panel), "student_id subject score teacher_id class_id gender frl iep ell"),
  ).toEqual([
    "1 math -0.25 21 c1 M yes no no",
    "1 reading 0 22 c2 M yes no no",
    "2 math 1.5 21 c1 F no yes ",
  ]);
});

test("a teacher file keeps experience, tenure and credentials", async () => {
  const teachers =
    "Teacher Id,Year,Experience,Tenured,Masters Degree,License Number,Salary\n1,2023,4,Y,N,555,9\n";
  const { panel } = await loadPanel(writeInputFiles({ scores: SGP_LONG, teachers }));
  expect(readUsableRows(panel, "teachers")).toEqual([
    { teacher_id: "1", year: "2023", experience: "4", tenured: "yes", masters_degree: "no" },
  ]);
});

describe("a mapping", () => {
  const local = "Pupil No,Lvl,Campus,Maths,English,Meals,Pupil Name\n5,4,A,410,ABS,P,Zzyzx\n";
  const buildRepeat = (subject: string, column: string) => ({
    columns: [
      { field: "subject", value: subject },
      { field: "score", column },
    ],
  });
  const columns = [
    { field: "student_id", column: "pupil no" },
    { field: "grade", column: "Lvl" },
    { field: "school_id", column: "Campus" },
    { field: "frl", column: "Meals" },
    { field: "year", value: "2022-23" },
  ];
  const mapping = {
    columns,
    repeats: [buildRepeat("math", "Maths"), buildRepeat("reading", "English")],
    recodes: [
      { field: "score", from: "abs", to: "" },
      { field: "frl", from: "P", to: "no" },
    ],
  };

  test("reads any layout, and is kept in a form that reads it again", async () => {
    const { panel, sources } = await readPanel([writeScoreFile(local, { mapping })]);
    expect(formatRows(readUsableRows(panel), "student_id year grade subject score school_id frl")).toEqual([
      "5 2023 4 math 410 A no",
    ]);
    const again = await loadPanel([
      writeScoreFile(local, { mapping: JSON.parse(JSON.stringify(sources[0].mapping)) }),
    ]);
    expect([sources[0].layout, readUsableRows(again.panel)]).toEqual(["mapped", readUsableRows(panel)]);
  });

  test.each([
    [
      { field: "iep", column: "Pupil Nome" },
      /names the column "Pupil Nome", which the file lacks.*nearest header is "Pupil Name"/,
    ],
    [{ field: "share", column: "Lvl" }, /field share, which a scores file does not have/],
    [{ field: "who", column: "Pupil Name" }, /may hold students' names/],
  ])("is rejected with %j", async (source, message) => {
    const file = writeScoreFile(local, { mapping: { ...mapping, columns: [...columns, source] } });
    await expect(loadPanel([file])).rejects.toThrow(message);
  });
});

test("two columns for one field are rejected", async () => {
  const scores = "student_id,year,grade,subject,score,Score,school_id\n1,2023,4,math,1,2,1\n";
  await expect(loadPanel(writeInputFiles({ scores }))).rejects.toThrow(/Two columns are headed "Score"/);
});

test("every header is checked before any file is read through", async () => {
  const roster = writeTempFile("links.csv", "student_id,year,subject,teachr\n1,2023,math,1\n");
  const files = [writeScoreFile(SGP_LONG.replace("435", "bad")), { role: "roster" as const, path: roster }];
  await expect(loadPanel(files)).rejects.toThrow(/links\.csv.*teacher_id.* is missing.*"teachr"/);
});
