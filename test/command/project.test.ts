import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runModel, simulateDistrict } from "@chalkline/estimation/internal";
import { afterAll, beforeAll, expect, it } from "vitest";
import { getCommandOutput, spawnCommand } from "../testing/service.ts";

const directory = mkdtempSync(join(tmpdir(), "chalkline-project-"));
const getPath = (...names: string[]) => join(directory, ...names);
const SCORES = ["--scores", getPath("simulated-scores.csv")];
const { panel } = simulateDistrict({ schools: 6, years: 4 });

function readColumn(header: string, ...names: string[]) {
  const [headers, ...rows] = readFileSync(getPath(...names), "utf8")
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  return rows.map((cells) => Number(cells[headers.indexOf(header)]));
}

function projectWithCuts(content: string) {
  writeFileSync(getPath("cuts.csv"), content);
  return spawnCommand([
    "project",
    ...SCORES,
    "--grade",
    "5",
    "--cut-scores",
    getPath("cuts.csv"),
    "--out",
    getPath("cuts"),
  ]).exited;
}

beforeAll(() => getCommandOutput(["simulate", "--schools", "6", "--years", "4", "--out", directory]));
afterAll(() => rmSync(directory, { recursive: true }));

it("writes the library's percentiles to students.csv", async () => {
  await getCommandOutput([
    "estimate",
    "--model",
    "school-percentile",
    ...SCORES,
    "--out",
    getPath("sgp"),
    "--reports",
    "--min-students",
    "1",
    "--sample",
  ]);
  expect(readColumn("sgp", "sgp", "students.csv")).toEqual([
    ...runModel("school-percentile", panel).students!.columns.sgp,
  ]);
  expect(readColumn("median_sgp", "sgp", "groups.csv").every((median) => median >= 1)).toBe(true);
});

it("writes the library's projections, from a cut score or from a file of them", async () => {
  const expected = [
    ...runModel("projection", panel, { grade: 5, cutScore: 490 }).students!.columns.probability,
  ];
  await getCommandOutput([
    "project",
    ...SCORES,
    "--grade",
    "5",
    "--cut-score",
    "490",
    "--out",
    getPath("one"),
  ]);
  expect(readColumn("probability", "one", "projections.csv")).toEqual(expected);
  const outcome = await projectWithCuts(
    "\uFEFFSubject,Grade,Level,Cut Score\r\nMathematics,05,Proficient,490\r\nELA,5,Proficient,560\r\n",
  );
  expect(outcome).toMatchObject({ status: 0 });
  expect(readColumn("probability", "cuts", "projections.csv")).toEqual(expected);
});

it.each([
  ["subject,grade,cut_score\nmath,5,490\n", /needs the columns subject, grade, level, cut_score/],
  ["subject,grade,level,cut_score\nmath,5,Proficient,\nmath,4,Proficient,500\n", /numeric cut score/],
  [
    "subject,grade,level,cut_score\nmath,5,Proficient,490\nmath,5,proficient,491\n",
    /Two rows give one level/,
  ],
])("names the error in the cut scores %j", async (content, cause) => {
  expect(await projectWithCuts(content)).toMatchObject({ status: 1, stderr: expect.stringMatching(cause) });
});
