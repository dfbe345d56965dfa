import type { Correction as RowCorrection } from "@chalkline/intake/internal";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { serveTask } from "../../platform/subprocess/serve.ts";
import { loadPanel, type PanelFileAddress } from "../datasets/worker-api.ts";
import { checkChange } from "./check-change.ts";

export interface CheckTask {
  readonly directory: string;
  readonly dataset: PanelFileAddress;
  readonly change: RowCorrection;
  readonly schoolIds: readonly string[] | null;
}

serveTask<CheckTask, null>(async ({ directory, dataset, change, schoolIds }) => {
  checkChange(await loadPanel(new ColumnFiles(directory), dataset), change, schoolIds);
  return null;
});
