import { findModel } from "@chalkline/estimation/internal";
import { expect, test } from "vitest";
import { describeChangedSettings, describeSettingValue, listSettingErrors } from "./describe.ts";

const entry = { kind: "MODEL", name: "teacher-year" } as const;

function buildRun(settings: object) {
  const settingValues = Object.entries(findModel(entry.name).settings.parse(settings)).map(
    ([name, value]) => ({
      name,
      value: JSON.stringify(value),
    }),
  );
  return { ...entry, settingValues };
}

test("a run is described by the settings that differ from the defaults", () => {
  expect(describeChangedSettings(buildRun({ subject: "reading" }))).toBe("");
  expect(describeChangedSettings(buildRun({ minStudents: 20 }))).toBe("min students: 20");
});

test("a value is described without JSON", () => {
  expect(
    ['[{"grade":4,"isKnown":true},{"grade":null}]', "[]", '["a","b"]'].map(describeSettingValue),
  ).toEqual(["grade 4, is known yes; grade not set", "none", "a, b"]);
});

test("an error names the field and what it takes", () => {
  expect(listSettingErrors(entry, { minStudents: "many" })).toEqual(["Min students must be a number."]);
  expect(listSettingErrors(entry, { minStudents: 2.5 })).toEqual(["Min students must be a whole number."]);
  expect(listSettingErrors(entry, { minStudents: -1 })[0]).toMatch(/^Min students must be at least \d\.$/);
  expect(listSettingErrors(entry, { minStudents: 20 })).toEqual([]);
});
