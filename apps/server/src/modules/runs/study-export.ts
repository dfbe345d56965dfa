import { ChalklineError } from "@chalkline/estimation/internal";
import { serveDownload } from "../../core/api/download.ts";
import type { Download } from "../../core/api/module.ts";
import { loadStudyResult } from "./study-resolver.ts";

export const studyDownload: Download = {
  path: "runs/:id/result.json",
  open: (request) =>
    serveDownload(request, "run:inspect", async (context) => {
      const run = await context.scope.getRun(request.params.id);
      const result = await loadStudyResult(context, run);
      if (!result) throw new ChalklineError("NOT_FOUND", "That run is not a finished study.");
      const body = [JSON.stringify(result)];
      return { filename: `${run.name}-${run.id}.json`, contentType: "application/json", body };
    }),
};
