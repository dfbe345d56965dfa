import { buildCsvColumns, ChalklineError, findModel } from "@chalkline/estimation/internal";
import { generateCsvChunks, type OutputCell, buildOutputTable } from "@chalkline/intake/internal";
import { formatEstimateId } from "../../core/access/estimate-id.ts";
import { serveDownload } from "../../core/api/download.ts";
import type { Download } from "../../core/api/module.ts";
import type { Estimate, Run } from "../../platform/database/prisma.ts";
import { isSimulated } from "../datasets/index.ts";
import { loadSummary } from "../runs/index.ts";

/** The columns of `chalkline estimate` come first, in its order. */
function buildColumns(
  { name: model, subject }: Run,
  labels: string,
): Record<string, (row: Estimate) => OutputCell> {
  return {
    ...buildCsvColumns(findModel(model).addedColumns),
    labels: () => labels,
    unit_name: ({ unitName }) => unitName,
    last_year: ({ lastYear }) => lastYear,
    school_ids: ({ schoolIds }) => schoolIds.join(";"),
    id: formatEstimateId,
    subject: () => subject,
  };
}

async function* streamCsv(
  batches: AsyncIterable<Estimate[]>,
  run: Run,
  labels: readonly string[],
): AsyncGenerator<string> {
  const columns = buildColumns(run, labels.join("; "));
  yield* generateCsvChunks(buildOutputTable([], columns));
  for await (const rows of batches)
    yield* generateCsvChunks(buildOutputTable(rows, columns), { header: false });
}

export const estimatesDownload: Download = {
  path: "runs/:id/estimates.csv",
  open: (request) =>
    serveDownload(request, "estimate:read", async (context) => {
      const { scope, reads } = context;
      const run = await scope.getRun(request.params.id);
      const summary = await loadSummary(context, run);
      if (!summary) throw new ChalklineError("NOT_FOUND", "That run is not a finished model run.");
      const estimates = (await scope.selectListedEstimates(run.id)).where({ rated: true });
      if (scope.rowPolicy.isRestricted) await estimates.listRows();
      else reads.recordWholeRun(run.id);
      return {
        filename: `${(await isSimulated(context, run)) ? "simulated-" : ""}${run.name}-${run.subject?.replace(/[^a-z0-9]+/gi, "-")}-${run.id}.csv`,
        contentType: "text/csv",
        body: streamCsv(estimates.streamBatches(), run, summary.labels),
      };
    }),
};
