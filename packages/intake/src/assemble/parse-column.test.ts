import * as fc from "fast-check";
import { expect, test } from "vitest";
import { getNumberAt, getTextAt } from "./record-batch.ts";
import type { FieldKind } from "../fields/fields.ts";
import type { ColumnContext } from "../cells/column-parser.ts";
import { parseColumn } from "./parse-column.ts";

const CELL_ERROR = "error";

function parseTexts(kind: FieldKind, texts: string[], context: Partial<ColumnContext> = {}) {
  const codes = Int32Array.from(texts.keys());
  const [{ cells, errors }] = parseColumn(kind, [{ codes, texts }], {
    decimalMark: null,
    dateOrder: null,
    delimiter: ",",
    ...context,
  });
  return texts.map((_, row) =>
    errors.has(row) ? CELL_ERROR : "labels" in cells ? getTextAt(cells, row) : getNumberAt(cells, row),
  );
}

test.each<[FieldKind, string, unknown]>([
  ["year", "2023|2022-23|2022_2023|SY2023|SY 22-23|2022/2023|2022–23|20222023|2223|2023.0", 2023],
  ["year", "1999-00|1999_2000", 2000],
  ["year", "2021|2020-21", 2021],
  ["year", "23|2021-23|Dec-11|20233|2150|next", CELL_ERROR],
  ["grade", "K|KG|k|Kindergarten|0|00", 0],
  ["grade", "3|03|3rd|Grade 3|3rd grade|third|G3|3.0|3E+00", 3],
  ["grade", "14|3-5|3.5|-2", CELL_ERROR],
  ["year", "Fall 2022|Spring 2023|Winter 2022-2023|2022-23 Fall|2022_2023.3|spring_23", 2023],
  ["year", "Winter 2023", CELL_ERROR],
  ["subject", "math|MATH| Math |ｍａｔｈ", "math"],
  ["term", "Fall|BOY|1|Fall 2022-2023|2022_2023.1", "fall"],
  ["measure", "ABS|med|*|***|Not Tested|absent", NaN],
  ["measure", "LOSS|<200|4O5|Smith", CELL_ERROR],
  ["lunch", "F|R|Free|Reduced Price|Free Reduced Lunch: Yes|Direct Cert|1", "yes"],
  ["lunch", "P|Paid|Full Pay|Not Eligible|N|0|Free Reduced Lunch: No", "no"],
  ["flag", "Y|yes|TRUE|1|IEP: Yes", "yes"],
  ["flag", "N|no|False|0|F", "no"],
  ["id", '0010| 0010 |="0010"', "0010"],
  ["id", "10|10.0", "10"],
  ["id", "1.23E+11|1,23E+11|1.23e11|1E+11", CELL_ERROR],
  ["id", "NA|.||n/a|NULL", null],
  ["number", "-1234.5|−1,234.5|(1234.5)|1234.5-|-1.2345e3|-1 234.5", -1234.5],
  ["number", "0x10|inf|1e999|1..2|#DIV/0!|5 points", CELL_ERROR],
  ["amount", "-1", CELL_ERROR],
  [
    "date",
    "2023-04-28|4/28/2023|04/28/23|28-Apr-23|28APR2023|April 28, 2023|20230428|04282023|4282023|45044|2023-04-28T09:30:00Z",
    "2023-04-28",
  ],
  ["date", "2023-02-30|spring", CELL_ERROR],
])("%s: %s", (kind, forms, expected) => {
  const texts = forms.split("|");
  expect(parseTexts(kind, texts)).toEqual(texts.map(() => expected));
});

test("one decimal mark holds for a column, and none is guessed", () => {
  expect(parseTexts("number", ["1,234", "0,5"])).toEqual([1.234, 0.5]);
  expect(parseTexts("number", ["1,234", "950"])).toEqual([1234, 950]);
  expect(parseTexts("number", ["1.234", "2.345"])).toEqual([1.234, 2.345]);
  expect(parseTexts("number", ["1,234", "2,345"])).toEqual([CELL_ERROR, CELL_ERROR]);
  expect(parseTexts("number", ["1.234"], { delimiter: ";" })).toEqual([CELL_ERROR]);
  expect(parseTexts("number", ["1,234"], { decimalMark: "comma" })).toEqual([1.234]);
  expect(parseTexts("number", ["1.5", "2.5", "3,5"])).toEqual([1.5, 2.5, CELL_ERROR]);
});

test("F is a free lunch beside R and P", () => {
  expect(parseTexts("flag", ["F", "R", "P", "N"])).toEqual(["f", "r", "p", "no"]);
});

test("lunch codes are read together, and local ones must be declared", () => {
  expect(parseTexts("lunch", ["0", "1", "2"])).toEqual(["no", "yes", "yes"]);
  expect(parseTexts("lunch", ["T", "F"])).toEqual(["yes", "no"]);
  expect(parseTexts("lunch", ["F", "N", "U"])).toEqual(["yes", "no", null]);
  expect(parseTexts("lunch", ["1", "2", "3"])).toEqual(["yes", CELL_ERROR, CELL_ERROR]);
  expect(parseTexts("lunch", ["1", "2", "3"], { lunchCodes: ["1", "2"] })).toEqual(["yes", "yes", "no"]);
});

test("a number reads back as it was printed, in either convention", async () => {
  const numbers = fc.array(fc.double({ min: -1e9, max: 1e9, noNaN: true }).map((value) => value + 0));
  await fc.assert(
    fc.property(numbers, (values) => {
      expect(parseTexts("number", values.map(String))).toEqual(values);
      const printed = values.map((value) =>
        value.toLocaleString("de-DE", { minimumFractionDigits: 2, maximumFractionDigits: 2 }),
      );
      parseTexts("number", printed, { delimiter: ";" }).forEach((value, i) =>
        expect(Math.abs(+value! - values[i])).toBeLessThan(0.0051),
      );
    }),
    { seed: 7 },
  );
});

test("any text gives a value in range or a cell error, and never throws", async () => {
  const text = fc.string({
    unit: fc.constantFrom(..."0123456789", ..."01.,-/ eE+%(): SYKapr\u00a0"),
    maxLength: 12,
  });
  const isWithinRange = (kind: FieldKind, texts: string[], low: number, high: number) =>
    parseTexts(kind, texts).every((value) => value === CELL_ERROR || !(+value! < low || +value! > high));
  await fc.assert(
    fc.property(fc.array(text), (texts) => {
      expect([isWithinRange("year", texts, 1900, 2100), isWithinRange("grade", texts, -1, 13)]).toEqual([
        true,
        true,
      ]);
      expect([
        isWithinRange("share", texts, 0, 1e100),
        isWithinRange("number", texts, -1e100, 1e100),
      ]).toEqual([true, true]);
      for (const date of parseTexts("date", texts))
        expect(String(date)).toMatch(/^(?:\d{4}-\d\d-\d\d|error|null)$/);
    }),
    { seed: 7, numRuns: 1000 },
  );
});
