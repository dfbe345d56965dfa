import { deserialize, serialize } from "node:v8";
import type { StudentResults } from "@chalkline/estimation/internal";
import { TOLERANCE } from "@chalkline/ledger/internal";
import type { ColumnFiles } from "../../platform/files/column-files.ts";

/** Stores `students` under the dataset's key, and returns the file's address. V8's format is backward-compatible. */
export function writeStudentFile(
  files: ColumnFiles,
  keyId: string,
  students: StudentResults,
): Promise<string> {
  return files.write(keyId, serialize(students));
}

export async function readStudentFile(
  files: ColumnFiles,
  keyId: string,
  address: string,
): Promise<StudentResults> {
  return deserialize(await files.read(keyId, address)) as StudentResults;
}

/** Whether `recomputed` has the rows of `stored`, and each of its columns within `TOLERANCE`. */
export function areStudentResultsEqual(
  stored: StudentResults,
  recomputed: StudentResults | undefined,
): boolean {
  const areClose = (a: Int32Array | Float64Array, b: ArrayLike<number> | undefined): boolean =>
    a.length === b?.length &&
    a.every((value, i) => Object.is(value, b[i]) || Math.abs(value - b[i]) <= TOLERANCE);
  return (
    areClose(stored.rows, recomputed?.rows) &&
    Object.entries(stored.columns).every(([name, column]) => areClose(column, recomputed?.columns[name]))
  );
}
