import { ChalklineError } from "@chalkline/estimation/internal";

const MEGABYTE = 2 ** 20;

/** What intake accepts. Each stands well above a large state's files. */
export const LIMITS = {
  files: 1000,
  fileBytes: 4096 * MEGABYTE,
  unpackedBytes: 4096 * MEGABYTE,
  /** Real tables shrink some 5 to 40 times. */
  compressionRatio: 250,
  /** Below this size, any ratio passes. */
  freelyUnpackedBytes: 4 * MEGABYTE,
  /** A workbook is read whole, unlike the other formats. */
  workbookUnpackedBytes: 500 * MEGABYTE,
  workbookCells: 50_000_000,
  rows: 100_000_000,
  /** As many as a worksheet can have. */
  columns: 16_384,
  rowCharacters: MEGABYTE,
  cellCharacters: 500,
  distinctValues: 16_000_000,
  subjects: 255,
  corrections: 1000,
  /** In a OneRoster export, pairs of enrolment and teacher for one student, year and subject. */
  teachersOfStudent: 200,
} as const;

export function createLimitError(fileName: string, subject: string, limit: string): ChalklineError {
  return new ChalklineError("LIMIT_EXCEEDED", `${fileName}: ${subject} is past the limit of ${limit}.`);
}

export function checkCount(fileName: string, noun: string, count: number, limit: number): void {
  if (count > limit) throw createLimitError(fileName, `the number of ${noun}`, limit.toLocaleString("en-US"));
}

export function checkSize(fileName: string, subject: string, bytes: number, limit: number): void {
  if (bytes > limit)
    throw createLimitError(fileName, subject, `${(limit / MEGABYTE).toLocaleString("en-US")} MB`);
}

export function checkUnpackedSize(fileName: string, packed: number, unpacked: number, limit: number): void {
  checkSize(fileName, "the unpacked size", unpacked, limit);
  if (unpacked > Math.max(LIMITS.freelyUnpackedBytes, packed * LIMITS.compressionRatio)) {
    throw createLimitError(fileName, "the unpacked size", `${LIMITS.compressionRatio} times the packed size`);
  }
}
