import { ChalklineError } from "@chalkline/estimation/internal";
import type { OutputFormat } from "@chalkline/intake/internal";
import { serveDownload } from "../../core/api/download.ts";
import type { Download } from "../../core/api/module.ts";
import { loadVerifiedDataset } from "../datasets/index.ts";
import { loadSummary, loadVerifiedModelRun } from "../runs/index.ts";
import { streamTable } from "./stream-table.ts";

export function createSampleDownload(format: OutputFormat): Download {
  return {
    path: `runs/:id/sample.${format}`,
    open: (request) =>
      serveDownload(request, "run:inspect", async (context) => {
        const { store, scope, reads } = context;
        const requested = await scope.getRun(request.params.id);
        if (!(await loadSummary(context, requested)))
          throw new ChalklineError("NOT_FOUND", "That run is not a finished model run.");
        const { run, finished } = await loadVerifiedModelRun(store, requested.id);
        const dataset = await loadVerifiedDataset(store, finished.datasetId);
        reads.recordWholeRun(run.id);
        reads.recordWholeDataset(dataset.id);
        const { seesStudentIds, seesTeacherNames } = scope.rowPolicy;
        return streamTable(
          {
            kind: "sample",
            directory: store.directory,
            pseudonymKey: store.keys.pseudonym,
            dataset,
            run,
            seesStudentIds,
            seesTeacherNames,
          },
          format,
          `${dataset.simulated ? "simulated " : ""}sample ${run.name} ${run.subject} ${run.id}`,
        );
      }),
  };
}
