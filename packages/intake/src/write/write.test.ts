import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { simulateDistrict } from "@chalkline/estimation/internal";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { FILE_ROLES } from "../fields/fields.ts";
import { loadPanel } from "../read-panel.ts";
import { CLEAN_SCORES } from "../testing/clean-scores.ts";
import { writeInputFiles, parseCsv, createTempDirectory, readUsableRows } from "../testing/table-files.ts";
import { generateCsvBytes } from "./csv.ts";
import { writePanelFiles } from "./panel-files.ts";
import { OUTPUT_FORMATS, writeTable } from "./write-table.ts";

test("text that a spreadsheet would run stays text, and numbers stay numbers", async () => {
  const path = join(createTempDirectory(), "out.csv");
  const table = [
    ["=header", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "a;=1", "0010"]],
    ["number", [-1.5, 1e-7, NaN, null, 0, 1, 2]],
  ] as const;
  await writeTable(table, path);
  expect(readFileSync(path, "utf8")).toBe(
    `"'=header",number\n"'=1+1",-1.5\n"'+1",1e-7\n"'-1",\n"'@SUM(A1)",\n"' =1",0\n"a;=1",1\n0010,2\n`,
  );
});

test("any text comes back whole, and none starts a formula", async () => {
  const text = fc.string({ unit: fc.constantFrom(...'=+-@a1 ,;"\t\r\né') });
  await fc.assert(
    fc.property(text, (cell) => {
      const table = [
        ["n", [1]],
        ["text", [cell]],
        ["m", [2]],
      ] as const;
      const [row] = parseCsv(Buffer.concat([...generateCsvBytes(table)]).toString());
      expect([cell, `'${cell}`]).toContain(row.text);
      expect(row.text).not.toMatch(/^\s*[=+\-@]/);
    }),
    { seed: 7, numRuns: 500 },
  );
});

test("any number is written as JavaScript prints it, across chunks", async () => {
  const numbers = await fc.sample(
    fc.oneof(fc.nat(), fc.integer(), fc.double({ noNaN: true, noDefaultInfinity: true })),
    { seed: 7, numRuns: 40_000 },
  );
  expect(Buffer.concat([...generateCsvBytes([["n", numbers]])]).toString()).toBe(
    `n\n${numbers.join("\n")}\n`,
  );
});

test.each(OUTPUT_FORMATS)(
  "a simulated district comes back from %s as it was, under names that say so",
  async (format) => {
    const { panel } = simulateDistrict({ schools: 2, years: 2 });
    const files = await writePanelFiles(panel, createTempDirectory(), format);
    const roles = FILE_ROLES.filter((role) => role !== "ratings");
    expect(files.map(({ path }) => basename(path))).toEqual(
      roles.map((role) => `simulated-${role}.${format}`),
    );
    const again = (await loadPanel(files)).panel;
    for (const role of roles) expect(readUsableRows(again, role)).toEqual(readUsableRows(panel, role));
    expect([again.teacherNames, again.schoolNames]).toEqual([panel.teacherNames, panel.schoolNames]);
  },
);

test("an id that needs guarding survives being written and read", async () => {
  const { panel } = await loadPanel(
    writeInputFiles({ scores: [{ ...CLEAN_SCORES[0], teacher_id: "-5", teacher_name: "=cmd()" }] }),
  );
  const again = (await loadPanel(await writePanelFiles(panel, createTempDirectory()))).panel;
  expect([again.ids.teachers, again.teacherNames]).toEqual([["-5"], ["=cmd()"]]);
});
