import { ChalklineError } from "@chalkline/estimation/internal";
import type { Context } from "../../core/access/context.ts";
import type { Run } from "../../platform/database/prisma.ts";
import { runWithConcurrencyLimit } from "../../platform/subprocess/concurrency-limit.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import { loadDataset, requireStudentRows } from "../datasets/index.ts";
import { loadOutcome } from "../runs/index.ts";
import type { StudentResultsTask } from "./student-results.worker.ts";

/** Reads the student file of a run that is in scope. Nothing is cached, so destroying the key ends all access. */
export async function readStudentResults<Output>(
  context: Context,
  run: Run,
  selector: StudentResultsTask["selector"],
): Promise<Output> {
  const { store } = context;
  const studentFile = (await loadOutcome(context, run.id))?.studentFile;
  const dataset = await loadDataset(context, run.datasetId ?? "");
  if (!studentFile || !dataset)
    throw new ChalklineError("INVALID_INPUT", `Run ${run.id} has no results for single students.`);
  await requireStudentRows(store.db, dataset.id);
  const { keyId, panelDigest } = dataset;
  const task = { directory: store.directory, dataset: { keyId, panelDigest }, studentFile, selector };
  return runWithConcurrencyLimit(() =>
    runInSubprocess<StudentResultsTask, Output>(
      new URL("./student-results.worker.js", import.meta.url),
      task,
    ),
  );
}
