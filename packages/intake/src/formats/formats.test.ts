import { truncateSync } from "node:fs";
import { ChalklineError } from "@chalkline/estimation/internal";
import * as fc from "fast-check";
import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, test } from "vitest";
import writeExcelFile from "write-excel-file/node";
import { LIMITS } from "../diagnostics/limits.ts";
import { loadPanel, readPanel } from "../read-panel.ts";
import { CLEAN_SCORES } from "../testing/clean-scores.ts";
import {
  type Content,
  writeInputFiles,
  createTempDirectory,
  readUsableRows,
} from "../testing/table-files.ts";
import { VARIANTS } from "../testing/variants.ts";

const HEADER = ["student_id", "year", "grade", "subject", "score", "school_id"];
const ROW = ["0010", 2023, 4, "math", 0.1, 7];
const load = (scores: Content, sheet?: string) =>
  loadPanel([{ ...writeInputFiles({ scores })[0], mapping: sheet ? { sheet } : null }]);

describe("workbooks", () => {
  const buildWorkbook = (sheets: Record<string, (string | number)[][]>) =>
    writeExcelFile(Object.entries(sheets).map(([sheet, data]) => ({ sheet, data }))).toBuffer();

  test("the one sheet with a table is read, and lines are its row numbers", async () => {
    const { panel } = await load(
      await buildWorkbook({ Notes: [["About"], ["this"], ["file"]], Data: [["Title"], HEADER, ROW] }),
    );
    expect(Object.values(readUsableRows(panel)[0])).toEqual(["0010", "2023", "math", "4", "0.1", "7"]);
    expect(panel.scores.line[0]).toBe(3);
  });

  test("of two such sheets, one must be named", async () => {
    const both = await buildWorkbook({ 2022: [HEADER, ROW.with(1, 2022)], 2023: [HEADER, ROW] });
    await expect(load(both)).rejects.toThrow(/several sheets .*"2022", "2023"/);
    expect((await load(both, "2023")).panel.scores.year[0]).toBe(2023);
  });

  test("an id too long for a spreadsheet's numbers is rejected", async () => {
    await expect(
      load(await buildWorkbook({ Data: [HEADER, ROW.with(0, 1234567890123450000)] })),
    ).rejects.toThrow(/scientific/);
  });

  test("one distant cell is rejected before the sheet is filled in", async () => {
    const parts = unzipSync(await buildWorkbook({ Data: [HEADER, ROW] }));
    const sheet = "xl/worksheets/sheet1.xml";
    const distantCell = '<row r="1000000"><c r="ZZ1000000"><v>1</v></c></row></sheetData>';
    parts[sheet] = strToU8(strFromU8(parts[sheet]).replace("</sheetData>", distantCell));
    await expect(load(zipSync(parts))).rejects.toThrow(/number of cells is past the limit/);
  });
});

test("Parquet's long integers, single floats and timestamps keep their meaning", async () => {
  const columnData = [
    { name: "student_id", data: [12345678901234567n], type: "INT64" as const },
    { name: "score", data: [0.1], type: "FLOAT" as const },
    { name: "test_date", data: [new Date("2023-04-28")], type: "TIMESTAMP" as const },
    ...[1, 2, 3, 5].map((i) => ({ name: HEADER[i], data: [ROW[i]] })),
  ];
  const { panel } = await load(new Uint8Array(parquetWriteBuffer({ columnData })));
  expect(readUsableRows(panel)[0]).toMatchObject({
    student_id: "12345678901234567",
    score: "0.1",
    test_date: "2023-04-28",
  });
});

test.each<[string, Content, RegExp]>([
  ["an empty file", "", /the file is empty/],
  ["a header alone", `${HEADER}\n`, /no rows below the header/],
  ["an old Excel file", Buffer.from("d0cf11e0a1b11ae1", "hex"), /old or password-protected Excel file/],
  ["another archive", zipSync({ "scores.csv": strToU8("a") }), /zip archive but no Excel workbook/],
  [
    "an archive that unpacks too far",
    zipSync({ "xl/workbook.xml": new Uint8Array(2 ** 25) }),
    /unpacked size is past/,
  ],
  ["a row with no end", "a".repeat(3 * LIMITS.rowCharacters), /row at line 1 .*past the limit/],
  [
    "a very long cell",
    `${HEADER}\n${ROW.with(0, "1".repeat(501))}\n`,
    /line 2, column student_id: .*limit of 500/,
  ],
])("rejects %s", (_, content, message) => expect(load(content)).rejects.toThrow(message));

test("a file past the size limit is rejected unread", async () => {
  const files = writeInputFiles({ scores: CLEAN_SCORES });
  truncateSync(files[0].path, LIMITS.fileBytes + 1);
  await expect(loadPanel(files)).rejects.toThrow(/size is past the limit of 4,096 MB/);
});

test("a wrong path is named", async () => {
  await expect(loadPanel([{ role: "scores", path: `${createTempDirectory()}/a.csv` }])).rejects.toThrow(
    "a.csv: there is no such file",
  );
  await expect(loadPanel([{ role: "scores", path: createTempDirectory() }])).rejects.toThrow(
    /it is a folder/,
  );
});

test.each(["CRLF", "Excel's Unicode text", "gzipped TSV", "xlsx", "Parquet"])(
  "damaged %s is read or rejected, and never crashes",
  async (name) => {
    const whole = Buffer.from((await VARIANTS[name](CLEAN_SCORES.slice(0, 80))) as Uint8Array);
    const damage = fc.array(fc.tuple(fc.nat(whole.length - 1), fc.nat(255)), { minLength: 1, maxLength: 4 });
    let rejectedCount = 0;
    await fc.assert(
      fc.property(damage, async (changes) => {
        const scores = Buffer.from(whole);
        for (const [at, byte] of changes) scores[at] = byte;
        await readPanel(writeInputFiles({ scores })).catch((error) => {
          expect(error).toBeInstanceOf(ChalklineError);
          rejectedCount++;
        });
      }),
      { seed: 7, numRuns: 100 },
    );
    expect(rejectedCount).toBeGreaterThan(10);
  },
);
