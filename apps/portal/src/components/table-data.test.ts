import * as fc from "fast-check";
import { expect, test } from "vitest";
import { sortRows, formatCsv } from "./table-data.ts";

test("a formula stays text in a download, and a negative number stays a number", () => {
  const rows = [
    ["=SUM(A1)", -0.25],
    ['O"Neil, Zoë', null],
  ] as const;
  const csv = formatCsv(
    [
      { header: "Name", value: (row) => row[0] },
      { header: "Growth", value: (row) => row[1] },
      { header: "Buttons" },
    ],
    rows,
  );
  expect(csv).toBe('\ufeffName,Growth\n"\'=SUM(A1)",-0.25\n"O""Neil, Zoë",\n');
});

test("names sort with their numbers in order", () => {
  expect(sortRows(["Teacher 10", "Teacher 9"], (name) => name, false)).toEqual(["Teacher 9", "Teacher 10"]);
});

test("rows with no value come last in either direction", async () => {
  await fc.assert(
    fc.property(fc.array(fc.option(fc.integer())), fc.boolean(), (values, descending) => {
      const numbers = values.filter((value) => value !== null).sort((a, b) => (descending ? b - a : a - b));
      const blanks = values.filter((value) => value === null);
      expect(sortRows(values, (value) => value, descending)).toEqual([...numbers, ...blanks]);
    }),
    { seed: 1 },
  );
});
