import { ColumnFiles } from "../../platform/files/column-files.ts";
import { writeEncryptedJson } from "../../platform/files/encrypted-json.ts";
import { serveTask } from "../../platform/subprocess/serve.ts";
import { loadPanel, type PanelFileAddress } from "../datasets/worker-api.ts";
import type { SchoolEntry, SchoolFile } from "./files.ts";
import { groupRecordsBySchool } from "./split-panel.ts";

export interface OpenTask {
  readonly directory: string;
  readonly dataset: PanelFileAddress;
  readonly year: number;
}

// Each school gets a file of its own, so that no later request loads the panel.
serveTask<OpenTask, SchoolEntry[]>(async ({ directory, dataset, year }) => {
  const columns = new ColumnFiles(directory);
  const entries: SchoolEntry[] = [];
  for (const [schoolId, records] of groupRecordsBySchool(await loadPanel(columns, dataset), year)) {
    const teacherIds = new Set(records.flatMap(({ links }) => links.map(({ teacherId }) => teacherId)));
    const file = await writeEncryptedJson(columns, dataset.keyId, { records } satisfies SchoolFile);
    entries.push({ schoolId, teacherIds: [...teacherIds].sort(), file });
  }
  return entries.sort((a, b) => a.schoolId.localeCompare(b.schoolId, "en", { numeric: true }));
});
