import { statSync } from "node:fs";
import * as fc from "fast-check";
import Papa from "papaparse";
import { expect, test } from "vitest";
import { writeTempFile } from "../testing/table-files.ts";
import { openDelimited } from "./delimited.ts";

/** Each row as its line and its trimmed cells. */
async function readRows(content: string | Buffer, threads = 1, columns = [0, 1, 2]) {
  const path = writeTempFile("table.csv", content);
  const table = await openDelimited(
    { path, name: "table.csv", bytes: statSync(path).size, gzipped: false },
    threads,
  );
  const blocks = await table.read({ header: table.head[0], columns });
  return blocks.flatMap(({ line, columns }) =>
    Array.from(line, (number, row) => [
      number,
      ...columns.map(({ codes, texts }) => texts[codes[row]].trim()),
    ]),
  );
}

/** Enough rows to detect the dialect, and to hand over from the parser to the plain-row kernel. */
const LEAD = [["a", "b", "c"], ...Array.from({ length: 130 }, () => ["lead".repeat(8), "1", "2"])];
const lead = LEAD.map((row) => `${row.join()}\n`).join("");

test("reads back whatever a CSV writer wrote, with each row's line", async () => {
  const plain = fc.string({ unit: fc.constantFrom(..."ab1 é😀"), maxLength: 40, size: "max" });
  const textNeedingQuotes = fc.string({ unit: fc.constantFrom(...'a ,;\t"\n'), maxLength: 5 });
  const cell = fc.oneof(
    { arbitrary: plain, weight: 20 },
    { arbitrary: fc.constantFrom("", "x".repeat(16), "x".repeat(600)), weight: 2 },
    textNeedingQuotes,
  );
  const dialect = fc.record({
    delimiter: fc.constantFrom(",", ";", "\t"),
    newline: fc.constantFrom("\n", "\r\n"),
    quotes: fc.boolean(),
  });
  await fc.assert(
    fc.property(
      fc.array(fc.tuple(cell, cell, cell), { maxLength: 30, size: "max" }),
      dialect,
      async (generatedRows, config) => {
        const rows = [...LEAD, ...generatedRows];
        let line = 1;
        const expected = rows.flatMap((row) => {
          const start = line;
          line += row.join().split("\n").length;
          return row.join("").trim() === "" ? [] : [[start, row[2].trim(), row[0].trim()]];
        });
        expect(await readRows(Papa.unparse(rows, config) + config.newline, 1, [2, 0])).toEqual(
          expected.slice(1),
        );
      },
    ),
    { seed: 7, numRuns: 150 },
  );
});

test("the kernel and the parser agree on any text, in rows and in errors", async () => {
  const fragment = fc.constantFrom(
    "a",
    "b,c,d\n",
    '"e","f","g"\n',
    "h,i",
    ",",
    '"',
    '""',
    "\n",
    "\r\n",
    "\r",
    " ",
    "é",
    ",,\n",
  );
  const readRowsOrError = (content: string | Buffer) =>
    readRows(content).catch((error) => [error.code, error.message]);
  await fc.assert(
    fc.property(fc.array(fragment, { maxLength: 12 }), async (fragments) => {
      const text = `${lead}${fragments.join("")}\nx,y,z\n`;
      // UTF-16 never reaches the kernel.
      expect(await readRowsOrError(text)).toEqual(
        await readRowsOrError(Buffer.from(`\ufeff${text}`, "utf16le")),
      );
    }),
    { seed: 7, numRuns: 400 },
  );
});

const manyRows = Array.from({ length: 150_000 }, (_, i) => [
  `id${(i % 50_000) * 7}`,
  `é${i % 300}`,
  "n".repeat(1 + (i % 40)),
]);
const manyText = `a,b,c\n${manyRows.map((row) => `${row.join()}\n`).join("")}`;

test.each([1, 3])("many rows and distinct values on %i threads", async (threads) => {
  expect((await readRows(manyText, threads)).join("\n")).toBe(
    manyRows.map((row, i) => [i + 2, ...row]).join("\n"),
  );
});

test("threads change neither rows nor errors, even when cut inside a quoted cell", async () => {
  const straddling = `${lead}x,"${"1,2,3\n".repeat(5000)}",z\n${lead}`;
  expect(await readRows(straddling, 2)).toEqual(await readRows(straddling));
  await expect(readRows(`${manyText}1,2\n1,2,3\n`, 3)).rejects.toThrow(
    /line 150002, column c: the row has 2 cells/,
  );
});

test.each([
  ["1,2,3,4\n", /line 132: the row has 4 cells, but the header has 3.*needs quotation marks/],
  ['1,"2"x,"3"\n', /line 132: a quoted cell goes on/],
  ['1,"2,3\n4,5,6\n', /line 132: a quotation mark opens a cell that never closes/],
  [`1,"${"2,3\n".repeat(300_000)}`, /row at line 132 .* is past the limit/],
])("rejects malformed text %#", async (rest, message) => {
  await expect(readRows(Buffer.from(lead + rest, "latin1"))).rejects.toThrow(message);
});

test("detects truncation from a last number that lost a digit", async () => {
  const text = `a,b,c\n${Array.from({ length: 50 }, (_, i) => `x,y,${400 + i}`).join("\n")}`;
  expect(await readRows(text)).toHaveLength(50);
  await expect(readRows(text.slice(0, -1))).rejects.toThrow(
    /line 51, column c: .*cut off inside its last cell/,
  );
});
