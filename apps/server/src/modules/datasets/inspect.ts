import type { FilePreview, ReadOptions } from "@chalkline/intake/internal";
import { serveDownload } from "../../core/api/download.ts";
import type { Download } from "../../core/api/module.ts";
import type { Store } from "../../platform/store/store.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import { resolvePanelFile, type UploadedFile } from "./import-job.ts";
import type { InspectTask } from "./inspect.worker.ts";

function runInspectTask<Output>(task: InspectTask): Promise<Output> {
  return runInSubprocess(new URL("./inspect.worker.js", import.meta.url), task);
}

/** Off the request thread, since even the first rows of a workbook can take long to reach. */
export async function previewUpload(
  store: Store,
  file: UploadedFile,
  encoding: ReadOptions["encoding"],
): Promise<FilePreview> {
  return runInspectTask({ preview: await resolvePanelFile(store, file), encoding });
}

export const setAsideDownload: Download = {
  path: "datasets/:id/set-aside.csv",
  open: (request) =>
    serveDownload(request, "dataset:import", async ({ scope, reads, store }) => {
      const { id, keyId, panelDigest } = await scope.getDataset(request.params.id);
      const body = await runInspectTask<string[]>({
        setAside: { keyId, panelDigest },
        directory: store.directory,
      });
      reads.recordWholeDataset(id);
      return { filename: `set-aside-${id}.csv`, contentType: "text/csv", body };
    }),
};

export const qualityDownload: Download = {
  path: "datasets/:id/quality.json",
  open: (request) =>
    serveDownload(request, "dataset:read", async ({ scope }) => {
      const { id, quality } = await scope.getDataset(request.params.id);
      return { filename: `quality-${id}.json`, contentType: "application/json", body: [quality] };
    }),
};
