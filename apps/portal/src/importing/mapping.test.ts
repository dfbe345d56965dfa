import { expect, test } from "vitest";
import { CONSTANT, decodeChoice, EMPTY_MAPPING, encodeChoice, suggestMapping } from "./mapping.ts";

const buildColumn = (field: string, column: string) => ({ field, column, value: null });
const buildConstant = (field: string, value: string) => ({ field, column: null, value });
const buildSubjectMapping = (subject: string, school: string) => ({
  ...EMPTY_MAPPING,
  columns: [
    buildColumn("score", `${subject} SS`),
    buildConstant("subject", subject),
    buildConstant("year", "2025"),
    buildConstant("school_id", school),
    buildConstant("district_id", "D"),
  ],
});

test("a field is a column, even one headed like a choice, or a constant, or left out", () => {
  const sources = [
    buildColumn("a", CONSTANT),
    buildConstant("a", ""),
    { field: "a", column: null, value: null },
  ];
  expect(sources.map((source) => decodeChoice("a", encodeChoice(source)))).toEqual(sources);
});

test("an added file gets the saved columns that it has, and no other file's year, subject or school", () => {
  const saved = [buildSubjectMapping("math", "1"), buildSubjectMapping("reading", "2")];
  expect(suggestMapping(saved, ["MATH_SS"]).columns).toEqual([
    buildColumn("score", "math SS"),
    buildConstant("district_id", "D"),
  ]);
  expect(suggestMapping(saved, ["Other"]).columns).toEqual([buildConstant("district_id", "D")]);
});

test("the years of a wide file's column groups must be typed again", () => {
  const repeats = [{ columns: [buildConstant("year", "2025"), buildColumn("score", "Now")] }];
  expect(suggestMapping([{ ...EMPTY_MAPPING, repeats }], ["Now"]).repeats).toEqual([
    { columns: [buildConstant("year", ""), buildColumn("score", "Now")] },
  ]);
});
