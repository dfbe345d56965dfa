import { isIdentifyingColumn } from "@chalkline/estimation/internal";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { serveTask } from "../../platform/subprocess/serve.ts";
import { loadPanel, type PanelFileAddress } from "../datasets/worker-api.ts";

export interface IdColumnsTask {
  readonly directory: string;
  readonly dataset: PanelFileAddress;
  readonly names: readonly string[];
}

serveTask(async ({ directory, dataset, names }: IdColumnsTask): Promise<string[]> => {
  const panel = await loadPanel(new ColumnFiles(directory), dataset);
  return names.filter((name) => isIdentifyingColumn(panel, name));
});
