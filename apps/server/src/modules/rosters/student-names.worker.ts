import { readTextRows } from "@chalkline/intake/internal";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { readEncryptedJson, writeEncryptedJson } from "../../platform/files/encrypted-json.ts";
import { serveTask } from "../../platform/subprocess/serve.ts";
import type { NamesFile, SchoolEntry, SchoolFile } from "./files.ts";

const MAX_ROWS = 5_000_000;

export interface NamesTask {
  readonly directory: string;
  readonly keyId: string;
  readonly upload: { readonly path: string; readonly name: string };
  readonly schools: readonly SchoolEntry[];
}

export interface StoredNames {
  readonly studentCount: number;
  readonly files: readonly { readonly schoolId: string; readonly file: string }[];
}

serveTask<NamesTask, StoredNames>(async ({ directory, keyId, upload, schools }) => {
  const columns = new ColumnFiles(directory);
  const rows = await readTextRows({
    ...upload,
    required: ["student_id", "student_name"],
    optional: [],
    maxRows: MAX_ROWS,
  });
  const namesById = new Map(rows.map(({ cells }) => [cells.student_id, cells.student_name]));
  const namedIds = new Set<string>();
  const files = [];
  for (const { schoolId, file } of schools) {
    const { records } = await readEncryptedJson<SchoolFile>(columns, keyId, file);
    const names = [...new Set(records.map(({ studentId }) => studentId))].flatMap((studentId) => {
      const name = namesById.get(studentId);
      return name ? [[studentId, name] as const] : [];
    });
    if (names.length === 0) continue;
    for (const [studentId] of names) namedIds.add(studentId);
    files.push({ schoolId, file: await writeEncryptedJson(columns, keyId, { names } satisfies NamesFile) });
  }
  return { studentCount: namedIds.size, files };
});
