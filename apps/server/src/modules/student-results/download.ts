import { serveDownload } from "../../core/api/download.ts";
import type { Download } from "../../core/api/module.ts";
import { readStudentResults } from "./read.ts";

/** It holds every student's real id, so it is for those who import the student rows. */
export const studentsDownload: Download = {
  path: "runs/:id/students.csv",
  open: (request) =>
    serveDownload(request, "dataset:import", async (context) => {
      const run = await context.scope.getRun(request.params.id);
      const body = await readStudentResults<string[]>(context, run, null);
      context.reads.recordWholeDataset(run.datasetId ?? "");
      return { filename: `students-${run.id}.csv`, contentType: "text/csv", body };
    }),
};
