import { fitModel } from "@chalkline/estimation/internal";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { serveTask } from "../../platform/subprocess/serve.ts";
import { loadPanel } from "../datasets/worker-api.ts";
import { writeExplanationFile } from "../runs/worker-api.ts";
import type { RunToFit } from "./messages.ts";

serveTask(async ({ directory, dataset, runId, model, settings }: RunToFit) => {
  const files = new ColumnFiles(directory);
  await writeExplanationFile(
    files,
    dataset.keyId,
    runId,
    fitModel(model, await loadPanel(files, dataset), settings),
  );
});
