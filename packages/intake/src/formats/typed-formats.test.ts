import { strFromU8, strToU8, unzipSync, zipSync } from "fflate";
import type { SchemaElement } from "hyparquet";
import { parquetWriteBuffer } from "hyparquet-writer";
import { describe, expect, test } from "vitest";
import writeExcelFile from "write-excel-file/node";
import { loadPanel } from "../read-panel.ts";
import { readUsableRows, writeInputFiles } from "../testing/table-files.ts";

const HEADER = ["student_id", "year", "grade", "subject", "score", "school_id", "teacher_id", "notes"];

async function readColumn(scores: Uint8Array, field: string) {
  return readUsableRows((await loadPanel(writeInputFiles({ scores }))).panel).map((row) => row[field]);
}

describe("a workbook's", () => {
  async function buildWorkbook(teachers: unknown[], editXml = (xml: string) => xml) {
    const rows = teachers.map((teacher, index) => [`s${index}`, 2023, 4, "math", 500, 7, teacher, "x"]);
    const parts = unzipSync(
      await writeExcelFile([{ sheet: "A & B", data: [HEADER, ...rows] as string[][] }]).toBuffer(),
    );
    const path = "xl/worksheets/sheet1.xml";
    return zipSync({ ...parts, [path]: strToU8(editXml(strFromU8(parts[path]))) });
  }
  const replaceCell = (address: string, rest: string) => (xml: string) =>
    xml.replace(new RegExp(`<c r="${address}".*?</c>`), `<c r="${address}"${rest}</c>`);
  const mergeCells = (range: string) => (xml: string) =>
    xml.replace("</sheetData>", `</sheetData><mergeCells><mergeCell ref="${range}"/></mergeCells>`);

  test("ids are read as their number formats show them", async () => {
    const formats = ["0000", '"T"000', "000\\-00", "00", "0", "0.00", "#,##0"];
    const cells = formats.map((format) => ({ value: 123, type: Number, format }));
    expect(await readColumn(await buildWorkbook(cells), "teacher_id")).toEqual([
      "0123",
      "T123",
      "001-23",
      "123",
      "123",
      "123",
      "123",
    ]);
  });

  test("cells merged down a column all have the value, and cells merged across columns are rejected", async () => {
    expect(
      await readColumn(await buildWorkbook(["t1", null, null, null], mergeCells("G2:G4")), "teacher_id"),
    ).toEqual(["t1", "t1", "t1", ""]);
    await expect(readColumn(await buildWorkbook([null], mergeCells("F2:G2")), "score")).rejects.toThrow(
      /line 2, column teacher_id: the cell is merged/,
    );
  });

  test.each([
    [' t="e"><f>A0</f><v>#REF!</v>', /line 3, column score: the cell shows the error #REF!/],
    ["><f>1+1</f>", /line 3, column score: .*no saved result/],
    ["><f>1+1</f><v></v>", /line 3, column score: .*no saved result/],
  ])("cell %s is rejected, but only in a column that is read", async (cell, message) => {
    await expect(readColumn(await buildWorkbook([1, 2], replaceCell("E3", cell)), "score")).rejects.toThrow(
      message,
    );
    expect(await readColumn(await buildWorkbook([1, 2], replaceCell("H3", cell)), "score")).toEqual([
      "500",
      "500",
    ]);
  });

  test.each([
    [' t="e"><v>#N/A</v>', ""],
    [' t="str"><f>""</f><v></v>', ""],
    ["><f>1+1</f><v>2</v>", "2"],
  ])("cell %s is read", async (cell, expected) => {
    expect(await readColumn(await buildWorkbook([1], replaceCell("E2", cell)), "score")).toEqual([expected]);
  });
});

describe("a Parquet file's", () => {
  function buildParquet(
    elements: SchemaElement[],
    data: unknown[],
    kvMetadata?: { key: string; value: string }[],
  ) {
    const row = ["s", "2023", "4", "math", "500", "7"];
    const columnData = row.map((value, index) => ({
      name: HEADER[index],
      data: data.map((_, rowIndex) => (index === 0 ? `s${rowIndex}` : value)),
    }));
    const schema: SchemaElement[] = [
      { name: "root", num_children: row.length + 1 },
      ...columnData.map(({ name }) => ({
        name,
        type: "BYTE_ARRAY" as const,
        converted_type: "UTF8" as const,
        repetition_type: "REQUIRED" as const,
      })),
      ...elements,
    ];
    return new Uint8Array(
      parquetWriteBuffer({
        schema,
        kvMetadata,
        columnData: [...columnData, { name: elements[0].name, data }],
      }),
    );
  }
  const TEACHER = { name: "teacher_id", repetition_type: "OPTIONAL" } as const;

  test("list column is rejected by name", async () => {
    const file = buildParquet(
      [
        { ...TEACHER, converted_type: "LIST", num_children: 1 },
        { name: "list", repetition_type: "REPEATED", num_children: 1 },
        { name: "element", repetition_type: "OPTIONAL", type: "INT32" },
      ],
      [[1], [2, 3]],
    );
    await expect(readColumn(file, "teacher_id")).rejects.toThrow(/column teacher_id: it holds lists/);
  });

  test.each(["FIXED_LEN_BYTE_ARRAY", "BYTE_ARRAY"] as const)(
    "unannotated %s is text, or is rejected",
    async (type) => {
      const elements = [{ ...TEACHER, type, type_length: 3 }];
      const texts = buildParquet(elements, [strToU8("T01"), strToU8("T2\0"), null]);
      expect(await readColumn(texts, "teacher_id")).toEqual(["T01", "T2", ""]);
      await expect(
        readColumn(buildParquet(elements, [new Uint8Array([255, 254, 1])]), "teacher_id"),
      ).rejects.toThrow(/line 2, column teacher_id: the value is binary/);
    },
  );

  test("decimals keep every digit", async () => {
    const decimal = { ...TEACHER, converted_type: "DECIMAL" } as const;
    const ids = [12345678901234567890n, 12345678901234567891n];
    const wide = {
      ...decimal,
      type: "FIXED_LEN_BYTE_ARRAY",
      type_length: 16,
      precision: 38,
      scale: 0,
    } as const;
    expect(await readColumn(buildParquet([wide], ids), "teacher_id")).toEqual(ids.map(String));
    const scaled = { ...decimal, type: "INT32", precision: 9, scale: 2 } as const;
    expect(await readColumn(buildParquet([scaled], [12, -0.05, 1.5, null]), "teacher_id")).toEqual([
      "12",
      "-0.05",
      "1.5",
      "",
    ]);
  });

  test("single-float id that may have lost digits is rejected", async () => {
    await expect(
      readColumn(buildParquet([{ ...TEACHER, type: "FLOAT" }], [123456789]), "teacher_id"),
    ).rejects.toThrow(/loses digits/);
  });

  test("timestamps have the date of the zone that the file names", async () => {
    const logical_type = { type: "TIMESTAMP", unit: "MILLIS", isAdjustedToUTC: true } as const;
    const element = {
      ...TEACHER,
      name: "test_date",
      type: "INT64",
      converted_type: "TIMESTAMP_MILLIS",
      logical_type,
    } as const;
    const arrowSchema = { key: "ARROW:schema", value: btoa("\x0f\0\0\0America/Chicago\0") };
    const file = buildParquet([element], [new Date("2023-04-29T01:00Z")], [arrowSchema]);
    expect(await readColumn(file, "test_date")).toEqual(["2023-04-28"]);
  });
});
