import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { type FileRole, readPanel } from "@chalkline/intake/internal";
import { expect, test } from "vitest";
import { parseCsv } from "../../packages/intake/src/testing/table-files.ts";

const getInputFile = (role: FileRole, name: string) => ({
  role,
  path: join(import.meta.dirname, "../../../shared/data", name),
});

test("the state's SGP files are read whole, with their floors, ceilings and shared school", async () => {
  const scores = getInputFile("scores", "state-scores.csv.gz");
  const { panel, quality } = await readPanel([scores, getInputFile("roster", "state-roster.csv.gz")]);
  expect(quality.tables.map(({ rows, usable }) => [rows, usable])).toEqual([
    [368_301, 368_301],
    [496_688, 496_688],
  ]);
  expect([quality.schools, panel.ids.schools.includes("4318")]).toEqual([121, true]);
  const depths = quality.tests.map(
    ({ distribution }) => (distribution!.mean - distribution!.lowest) / distribution!.standardDeviation!,
  );
  expect(Math.max(...depths)).toBeGreaterThan(7);

  // Each record against the line that it says it came from. No cell of this file is quoted.
  const lines = gunzipSync(readFileSync(scores.path)).toString().split("\n");
  const { line, student, year, grade, score, school } = panel.scores;
  const misread = line.filter((number, row) => {
    const cells = lines[number - 1].split(",");
    const read = [
      panel.ids.students[student[row]],
      year[row],
      grade[row],
      score[row],
      panel.ids.schools[school[row]],
    ];
    return read.join() !== [cells[3], cells[2].slice(5), cells[6], parseFloat(cells[7]), cells[15]].join();
  });
  expect(misread).toHaveLength(0);
});

test.each([
  ["scores", "star-scores.csv", "score"],
  ["scores", "csem-scores.csv", "score"],
  ["ratings", "nc-school-ratings.csv", "estimate"],
] as const)("the %s of %s are read as a CSV library reads them", async (role, name, field) => {
  const input = getInputFile(role, name);
  const rows = parseCsv(readFileSync(input.path, "utf8"));
  const { panel, quality } = await readPanel([input]);
  const [values, line] =
    role === "scores"
      ? [panel.scores.score, panel.scores.line]
      : [panel.ratings!.estimate, panel.ratings!.line];
  expect([...values]).toEqual(Array.from(line, (number) => parseFloat(rows[number - 2][field])));
  expect(quality.tables).toEqual([{ role, rows: rows.length, usable: rows.length, setAside: [] }]);
});
