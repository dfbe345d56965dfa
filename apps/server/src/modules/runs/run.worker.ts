import { toCanonicalJson } from "@chalkline/ledger/internal";
import { ColumnFiles } from "../../platform/files/column-files.ts";
import { serveTask } from "../../platform/subprocess/serve.ts";
import { computeRun, type FinishedRun, type RunTask } from "./compute.ts";
import { hasResultFile, removePersonalRows } from "./study-personal-rows.ts";

serveTask<RunTask, FinishedRun>(async (task, onProgress) => {
  const finished = await computeRun(task, onProgress);
  if (!task.dataset || !hasResultFile(task.run)) return finished;
  const whole: unknown = JSON.parse(finished.result.result);
  await new ColumnFiles(task.directory).write(task.dataset.keyId, Buffer.from(toCanonicalJson(whole)));
  return {
    ...finished,
    result: { ...finished.result, result: JSON.stringify(removePersonalRows(whole, [])) },
  };
});
