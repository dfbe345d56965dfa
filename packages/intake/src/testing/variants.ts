import { gzipSync } from "node:zlib";
import { parquetWriteBuffer } from "hyparquet-writer";
import writeExcelFile from "write-excel-file/node";
import { type Content, formatCsv, renameFields, type Row } from "./table-files.ts";

type Variant = (rows: Row[]) => Content | Promise<Content>;

const rewrite =
  (field: string, spell: (value: string, i: number) => string) =>
  (rows: Row[]): Row[] =>
    rows.map((row, i) => ({ ...row, [field]: spell(row[field], i) }));

const pickCyclically = (forms: string[], i: number) => forms[i % forms.length];
const NUMERIC = ["year", "grade", "score"];
const getTypedCell = (row: Row, field: string) =>
  row[field] === "" ? null : NUMERIC.includes(field) ? Number(row[field]) : row[field];

const spellYears = rewrite("year", (year, i) => {
  const start = Number(year) - 1;
  return pickCyclically(
    [`${start}-${year.slice(2)}`, `${start}_${year}`, `SY${year}`, `${start}/${year}`],
    i,
  );
});
const spellGrades = rewrite("grade", (grade, i) =>
  grade === "0"
    ? pickCyclically(["K", "KG", "k"], i)
    : pickCyclically([`0${grade}`, ["1st", "2nd", "3rd"][+grade - 1]], i),
);
const spellFlags = rewrite("frl", (flag, i) =>
  pickCyclically(flag === "yes" ? ["Y", "yes", "TRUE", "1"] : ["N", "no", "FALSE", "0"], i),
);
const spellSubjects = rewrite("subject", (subject, i) =>
  pickCyclically(subject === "math" ? ["MATHEMATICS", "Math"] : ["READING", "ELA", "Reading"], i),
);
const spellMissing = rewrite("score", (score, i) => score || pickCyclically(["NA", "."], i));
const useDecimalCommas = rewrite("score", (score) => score.replace(".", ","));
const capitaliseHeaders = (rows: Row[]) =>
  rows.map((row) =>
    renameFields(row, (name) => name.replaceAll("_", " ").replace(/\b\w/g, (c) => c.toUpperCase())),
  );
const repeat = (rows: Row[]) => [...rows, ...rows.filter((_, i) => i % 7 === 0)];
const shuffle = (rows: Row[]) =>
  rows
    .map((row, i) => ({ row, key: Math.imul(i, 0x9e3779b1) }))
    .sort((a, b) => a.key - b.key)
    .map(({ row }) => row);
const encodeUtf16 = (text: string) => Buffer.from(`\ufeff${text}`, "utf16le");

/** Ways in which people save one score file. Each must give the clean file's estimates. */
export const VARIANTS: Record<string, Variant> = {
  "a byte-order mark": (rows) => `\ufeff${formatCsv(rows)}`,
  CRLF: (rows) => formatCsv(rows, { newline: "\r\n" }),
  "carriage returns alone": (rows) => formatCsv(rows, { newline: "\r" }),
  "no final line break": (rows) => formatCsv(rows).trimEnd(),
  "every cell quoted": (rows) => formatCsv(rows, { quotes: true, newline: "\r\n" }),
  "Excel's Unicode text": (rows) => encodeUtf16(formatCsv(rows, { delimiter: "\t", newline: "\r\n" })),
  "gzipped TSV": (rows) => gzipSync(formatCsv(rows, { delimiter: "\t" })),
  "semicolons with decimal commas": (rows) => formatCsv(useDecimalCommas(rows), { delimiter: ";" }),
  "a title above the header": (rows) =>
    `Spring results, by student\nExported 3 June,,,\n\n${formatCsv(rows)}`,
  "empty rows": (rows) => `${formatCsv(rows).replace(/(?:.*\n){150}/g, "$&\n,,,,,,,,,,\n")}\n\n`,
  "headers in another case, with spaces": capitaliseHeaders,
  "years as 2022-23, 2022_2023 and SY2023": spellYears,
  "grades as K, KG, 03 and 3rd": spellGrades,
  "Y, yes, TRUE and 1 in one column": spellFlags,
  "subjects under other names": spellSubjects,
  "NA and . as missing": spellMissing,
  "exactly repeated rows": repeat,
  "any row order": shuffle,
  xlsx: (rows) => {
    const headers = Object.keys(rows[0]);
    const cells = rows.map((row) => headers.map((field) => getTypedCell(row, field)));
    return writeExcelFile([["Spring results"], [], headers, ...cells]).toBuffer();
  },
  Parquet: (rows) => {
    const columnData = Object.keys(rows[0]).map((name) => ({
      name,
      data: rows.map((row) => getTypedCell(row, name)),
    }));
    return new Uint8Array(parquetWriteBuffer({ columnData, rowGroupSize: 1000 }));
  },
  "all of it at once": (rows) => {
    const changes = [
      repeat,
      shuffle,
      spellYears,
      spellGrades,
      spellFlags,
      spellSubjects,
      useDecimalCommas,
      spellMissing,
    ];
    const changed = capitaliseHeaders(changes.reduce((so, change) => change(so), rows));
    return encodeUtf16(`Results\r\n\r\n${formatCsv(changed, { delimiter: ";", newline: "\r\n" })}`);
  },
};
