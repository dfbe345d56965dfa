import {
  generateCsvChunks,
  type PanelFile,
  previewFile,
  type ReadOptions,
  buildSetAsideTable,
} from "@chalkline/intake/internal";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { serveTask } from "../../platform/subprocess/serve.ts";
import { loadPanel, type PanelFileAddress } from "./panel-file.ts";

export type InspectTask =
  | { readonly preview: PanelFile; readonly encoding: ReadOptions["encoding"] }
  | { readonly setAside: PanelFileAddress; readonly directory: string };

serveTask(async (task: InspectTask) => {
  if ("preview" in task) return previewFile(task.preview, task.encoding);
  const panel = await loadPanel(new ColumnFiles(task.directory), task.setAside);
  return [...generateCsvChunks(buildSetAsideTable(panel))];
});
