import { strToU8, zipSync } from "fflate";
import { describe, expect, test } from "vitest";
import { previewFile } from "../preview.ts";
import { loadPanel, readPanel } from "../read-panel.ts";
import { writeInputFiles, writeTempFile, readSetAsideRows, readUsableRows } from "../testing/table-files.ts";

const scores = `student_id,year,grade,subject,score,school_id\n${["s1", "s2", "s3"].map((id) => `${id},2023,4,math,500,1\n`).join("")}`;
const classes = `sourcedId,status,dateLastModified,title,grades,courseSourcedId,classType,schoolSourcedId,termSourcedIds,subjects
m1,,,Room 1,04,c,scheduled,1,y23,Mathematics
m2,,,Math 4B,04,c,scheduled,1,y23,
art,,,Art,04,c,scheduled,1,y23,Art
`;
// 100 days, from 1 September to 10 December.
const YEAR = "2022-09-01,2022-12-10";

function buildEnrolmentsCsv(...rows: string[]) {
  const header = "sourcedId,status,schoolSourcedId,classSourcedId,userSourcedId,role,beginDate,endDate";
  return [
    header,
    ...rows.map((row, i) =>
      row.startsWith("-") ? `e${i},tobedeleted,1,${row.slice(1)}` : `e${i},,1,${row}`,
    ),
    "",
  ].join("\n");
}

async function loadRoster(more: Record<string, string>) {
  const roster = Object.entries(more).map(([name, content]) => ({
    role: "roster" as const,
    path: writeTempFile(`${name}.csv`, content),
  }));
  const loaded = await loadPanel([...writeInputFiles({ scores }), ...roster]);
  const links = readUsableRows(loaded.panel, "roster").map((link) =>
    [link.student_id, link.year, link.teacher_id, link.class_id, link.share].join(" "),
  );
  return { ...loaded, links };
}

test("shares come from the days that student and teacher had together", async () => {
  const enrollments = buildEnrolmentsCsv(
    `m1,t1,teacher,${YEAR}`,
    `m2,t2,teacher,${YEAR}`,
    "m2,t3,teacher,2022-10-21,2022-12-10",
    `m1,s1,student,${YEAR}`,
    "m1,s2,student,2022-09-01,2022-09-21",
    "m2,s2,student,2022-09-21,2022-12-10",
    "m1,s3,student,2022-11-10,",
  );
  const academicSessions = `sourcedId,title,type,startDate,endDate,schoolYear\ny23,Year,schoolYear,${YEAR},2023\n`;
  expect((await loadRoster({ enrollments, classes, academicSessions })).links).toEqual([
    "s1 2023 t1 m1 1",
    "s2 2023 t1 m1 0.2",
    "s2 2023 t2 m2 0.55",
    "s2 2023 t3 m2 0.25",
    "s3 2023 t1 m1 0.3",
  ]);
});

test("enrolments and classes are enough, and every enrolment is accounted for", async () => {
  const enrollments = buildEnrolmentsCsv(
    `m1,t1,teacher,${YEAR}`,
    `m1,aide,aide,${YEAR}`,
    "m1,s1,student,2022-10-21,2022-12-10",
    `-m1,s2,student,${YEAR}`,
    `art,s2,student,${YEAR}`,
    `gone,s3,student,${YEAR}`,
    `m2,s3,student,${YEAR}`,
  );
  const { links, lineage, panel, warnings } = await loadRoster({ classes, enrollments });
  expect(links).toEqual(["s1 2023 t1 m1 0.5"]);
  expect(warnings.join()).toMatch(
    /1 enrolment in classes that the classes file lacks .*enrollments\.csv, line 7/,
  );
  const { rowsIn, rowsOut, excluded } = lineage.find(({ name }) => name === "link-enrolments")!;
  expect([rowsIn, rowsOut + excluded.reduce((count, { rows }) => count + rows, 0)]).toEqual([6, 6]);
  expect(readSetAsideRows(panel).map(({ file, line, reason }) => `${file} ${line} ${reason}`)).toEqual([
    "enrollments.csv 5 marked invalid",
    "enrollments.csv 7 incomplete row",
    "enrollments.csv 8 incomplete row",
  ]);
});

test("users give the district's own ids and teachers' names, and students' names are dropped", async () => {
  const users =
    "sourcedId,role,givenName,familyName,identifier\nu1,student,Zzyzx,Zzyzx,s1\nu2,teacher,Teacher,0012,t12\n";
  const enrollments = buildEnrolmentsCsv(`m1,u2,teacher,${YEAR}`, `m1,u1,student,${YEAR}`);
  const { links, panel } = await loadRoster({ enrollments, classes, users });
  expect([links, panel.teacherNames]).toEqual([["s1 2023 u2 m1 1"], ["Teacher 0012"]]);
  expect(JSON.stringify(panel)).not.toMatch(/Zzyzx/);
});

test("the error names the missing file", async () => {
  const enrollments = buildEnrolmentsCsv("m1,t1,teacher,,", "m1,s1,student,,");
  await expect(loadRoster({ enrollments })).rejects.toThrow(/needs both enrollments\.csv and classes\.csv/);
  await expect(loadRoster({ enrollments, classes })).rejects.toThrow(
    /line 3, column beginDate: .*academicSessions\.csv/,
  );
});

describe("a zipped export", () => {
  const TERMS =
    "q1,2022-09-01,2022-10-01\nq2,2022-10-01,2022-12-01\nq3,2023-03-01,2023-03-31\nq4,2023-03-31,2023-05-30";
  const BASE = {
    "manifest.csv": "propertyName,value\nfile.enrollments,bulk\n",
    "orgs.csv": "sourcedId,name\n1,School\n",
    "academicSessions.csv": `sourcedId,startDate,endDate\n${TERMS}\n`,
    "courses.csv": `sourcedId,status,title,courseCode,orgSourcedId,subjects,subjectCodes
c1,,Grade 4 Core,X,1,,52034\nc2,,Spanish Language Arts,X,1,,\nc3,,Grade 4,X,1,,\nc4,,Workshop,X,1,English Language Arts,\n`,
  };
  const CLASS_HEADER = "sourcedId,title,courseSourcedId,termSourcedIds,subjects,subjectCodes";
  const ENROLMENT_HEADER = "classSourcedId,userSourcedId,role,primary,beginDate,endDate";

  function writeArchive(classRows: string[], enrolmentRows: string[], others: Record<string, string> = {}) {
    const members = {
      ...BASE,
      "classes.csv": [CLASS_HEADER, ...classRows, ""].join("\n"),
      "enrollments.csv": [ENROLMENT_HEADER, ...enrolmentRows, ""].join("\n"),
      ...others,
    };
    const entries = Object.entries(members).map(([name, text]) => [`export/${name}`, strToU8(text)]);
    return {
      role: "roster" as const,
      path: writeTempFile("export.zip", zipSync(Object.fromEntries(entries))),
    };
  }

  async function readArchive(archive: ReturnType<typeof writeArchive>, scoreFile = scores) {
    const result = await readPanel([...writeInputFiles({ scores: scoreFile }), archive]);
    const links = readUsableRows(result.panel, "roster").map(
      (link) => `${link.student_id} ${link.teacher_id} ${link.share}`,
    );
    return { ...result, links };
  }

  test("only the teachers of record get a share", async () => {
    const staff = ["t2", "t3", "t4"].map((id) => `m,${id},teacher,false,,`);
    const archive = writeArchive(
      ["m,Math,c3,q1,,", "n,Math,c3,q1,,"],
      ["m,t1,teacher,true,,", ...staff, "m,s1,student,false,,", "n,t5,teacher,false,,", "n,s2,student,,,"],
    );
    const { links, sources } = await readArchive(archive);
    expect(links).toEqual(["s1 t1 1", "s2 t5 1"]);
    expect(sources[1].name).toBe("export.zip/enrollments.csv");
    expect(await previewFile(archive)).toMatchObject({ layout: "oneroster", problems: [] });
  });

  test("subjects come from codes and courses before titles, and each class is listed", async () => {
    const expected = {
      "Reading Room,c1,q1,,": "math by course subjectCodes",
      "Math Room,c1,q1,,01034": "reading by class subjectCodes",
      "Reading,c3,q1,,05113": " by class subjectCodes",
      "Room 2,c4,q1,,": "reading by course subjects",
      "Language Arts,c2,q1,,": " by course title",
      "Music Reading,c3,q1,,": " by class title",
      "English Language Development,c3,q1,,": " by class title",
      "Math Club,c3,q1,,": " by class title",
      "Spanish Immersion Math,c3,q1,,": "math by class title",
      "ELA/Math Block,c3,q1,,": "math,reading by class title",
    };
    const archive = writeArchive(
      Object.keys(expected).map((row, index) => `k${index},${row}`),
      ["k0,t1,teacher,,,", "k0,s1,student,,,"],
    );
    const { classes, sources } = await readArchive(archive, `${scores}s1,2023,4,reading,500,1\n`);
    expect(classes.map(({ subjects, basis }) => `${subjects} by ${basis}`)).toEqual(Object.values(expected));
    expect(sources[2].classGroups).toContainEqual({
      basis: "class title",
      evidence: "Music Reading",
      subjects: [],
      classes: 1,
    });
  });

  test("a gap between a class's terms gives no days", async () => {
    const archive = writeArchive(
      ['m,Math,c3,"q1,q3",,'],
      ["m,t1,teacher,true,2022-09-01,2023-03-01", "m,t2,teacher,true,2023-03-01,", "m,s1,student,,,"],
    );
    expect((await readArchive(archive)).links).toEqual(["s1 t1 0.5", "s1 t2 0.5"]);
  });

  test("days after the test give no credit, and students match on userIds", async () => {
    const archive = writeArchive(
      ['m,Math,c3,"q3,q4",,'],
      [
        "m,t1,teacher,true,,2023-03-31",
        "m,t2,teacher,true,2023-03-31,",
        "m,u1,student,,,",
        "m,u2,student,,,",
      ],
      {
        "users.csv":
          'sourcedId,givenName,familyName,identifier,userIds\nu1,A,B,s2,"{LDAP:a},{SSID:s1}"\nu2,A,B,9,{SSID:s2}\n',
      },
    );
    const dated =
      "student_id,year,grade,subject,score,school_id,test_date\ns1,2023,4,math,500,1,2023-03-20\ns2,2023,4,math,500,1,2023-04-09\n";
    expect((await readArchive(archive, dated)).links).toEqual(["s1 t1 1", "s2 t1 0.75", "s2 t2 0.25"]);
  });

  test("a delta export is rejected", async () => {
    const archive = writeArchive([], [], { "manifest.csv": "propertyName,value\nfile.enrollments,delta\n" });
    await expect(readArchive(archive)).rejects.toThrow(/delta export.*bulk/);
  });
});
