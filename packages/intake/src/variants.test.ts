import { runModel } from "@chalkline/estimation/internal";
import { describe, expect, test } from "vitest";
import { loadPanel } from "./read-panel.ts";
import { CLEAN_SCORES } from "./testing/clean-scores.ts";
import { type Content, writeInputFiles, readUsableRows } from "./testing/table-files.ts";
import { VARIANTS } from "./testing/variants.ts";

async function computeOutcome(scores: Content) {
  const { panel } = await loadPanel(writeInputFiles({ scores }));
  const { estimates } = runModel("teacher-year", panel, { subject: "math" }).result;
  return { rows: readUsableRows(panel), names: panel.teacherNames, estimates };
}

const clean = await computeOutcome(CLEAN_SCORES);

test("the clean file is read as it was written", () => {
  expect(clean.rows).toEqual(CLEAN_SCORES.map((row) => ({ ...row, teacher_name: undefined })));
  expect(clean.names[0]).toBe("Enseignant simulé T01");
  expect(clean.estimates.filter(({ estimate }) => estimate !== null).length).toBeGreaterThan(20);
});

describe("the same rows, names and estimates as the clean file", () => {
  test.each(Object.entries(VARIANTS))("%s", async (_, save) => {
    expect(await computeOutcome(await save(CLEAN_SCORES))).toEqual(clean);
  });
});
