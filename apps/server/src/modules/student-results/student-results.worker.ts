import { buildStudentTable, generateCsvChunks } from "@chalkline/intake/internal";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { serveTask } from "../../platform/subprocess/serve.ts";
import { loadPanel, type PanelFileAddress } from "../datasets/worker-api.ts";
import { readStudentFile } from "../runs/worker-api.ts";
import { selectProjections, type UnitSelector } from "./select-projections.ts";

export interface StudentResultsTask {
  readonly directory: string;
  readonly dataset: PanelFileAddress;
  readonly studentFile: string;
  /** Null for the whole file, as CSV chunks. */
  readonly selector: UnitSelector | null;
}

serveTask(async ({ directory, dataset, studentFile, selector }: StudentResultsTask) => {
  const files = new ColumnFiles(directory);
  const panel = await loadPanel(files, dataset);
  const students = await readStudentFile(files, dataset.keyId, studentFile);
  return selector
    ? selectProjections(panel, students, selector)
    : [...generateCsvChunks(buildStudentTable(panel, students))];
});
