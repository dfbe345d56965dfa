import {
  applyLaterCorrections,
  extendPanel,
  formatCorrectionFileName,
  type PanelFile,
  readPanel,
  type ReadOptionsInput,
} from "@chalkline/intake/internal";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { serveTask } from "../../platform/subprocess/serve.ts";
import { buildUnitRows } from "./unit-rows.ts";
import { loadPanel, type PanelFileAddress } from "./panel-file.ts";
import { type DatasetTarget, prepareDataset, type PreparedDataset } from "./prepare.ts";
import { rejectUnconfirmedCodes, type StoredCodes } from "./shared-codes.ts";

export interface ImportTask extends Omit<DatasetTarget, "columns"> {
  readonly directory: string;
  readonly files: readonly PanelFile[];
  readonly options: ReadOptionsInput;
  readonly replace: boolean;
  /** Null if the request says whether ids are statewide or local. */
  readonly storedCodes: StoredCodes | null;
  /** The version whose corrections are applied again, where the parent is an earlier one. */
  readonly laterVersion: (PanelFileAddress & { readonly version: number }) | null;
}

serveTask<ImportTask, PreparedDataset>(async (task, onProgress) => {
  const { directory, files, options, replace, laterVersion, storedCodes, ...target } = task;
  const columns = new ColumnFiles(directory);
  const parentPanel = target.parent && (await loadPanel(columns, target.parent));
  let content = await (parentPanel
    ? extendPanel(parentPanel, files, options, { replace, onProgress })
    : readPanel(files, options, onProgress));
  if (laterVersion) {
    const name = formatCorrectionFileName(laterVersion.version + 1);
    content = applyLaterCorrections(content, await loadPanel(columns, laterVersion), name);
  }
  onProgress({ message: "Storing the dataset" });
  const prepared = await prepareDataset(content, { ...target, columns });
  if (storedCodes) {
    const parentKeys = new Set(
      parentPanel && buildUnitRows(parentPanel, target.pseudonymKey).map(({ key }) => key),
    );
    const newUnits = prepared.units.filter(({ key }) => !parentKeys.has(key));
    await rejectUnconfirmedCodes(content.panel, newUnits, storedCodes, columns);
  }
  return prepared;
});
