import assert from "node:assert";
import { graphql, type ResultOf, type TadaDocumentNode } from "@chalkline/api-client";
import { ChalklineError, type ErrorCode } from "@chalkline/estimation/internal";
import { createProgressReporter } from "../output/print.ts";
import { executeOperation, type StoreClient } from "./client.ts";

const LONG_POLL_SECONDS = 0.6;

export const JOB_PROGRESS = graphql(`
  fragment JobProgress on Job {
    state
    progressMessage
    progressFraction
    errorCode
    errorMessage
  }
`);

/** Polls `query` and prints progress. Returns the job once it succeeds, and throws if it fails or is cancelled. */
export async function waitForJob<Job extends ResultOf<typeof JOB_PROGRESS>>(
  client: StoreClient,
  query: TadaDocumentNode<{ job: Job | null }, { id: string; waitSeconds: number }>,
  id: string,
): Promise<Job> {
  const reportProgress = createProgressReporter();
  for (;;) {
    const { job } = await executeOperation(client, query, { id, waitSeconds: LONG_POLL_SECONDS });
    assert(job, `Job ${id} does not exist`);
    if (job.state === "SUCCEEDED") return job;
    if (job.errorMessage !== null)
      throw new ChalklineError((job.errorCode ?? "CONFLICT") as ErrorCode, job.errorMessage);
    const message = job.progressMessage ?? (job.state === "QUEUED" ? "Waiting for a worker" : "Starting");
    reportProgress({ phase: "fit", message, fraction: job.progressFraction ?? undefined });
  }
}
