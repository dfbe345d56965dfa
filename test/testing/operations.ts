import type { Client } from "./site.ts";

export const MODEL_FLAGS = ["--model", "teacher-hlm", "--subject", "math"];

/** Gives the job's id. */
export async function startImport(client: Client, scores: string): Promise<string> {
  const input = { files: [{ role: "SCORES", uploadId: await client.upload(scores) }] };
  const mutation = "mutation ($input: ImportInput!) { importDataset(input: $input) { id } }";
  return (await client.request(mutation, { input })).importDataset.id;
}

/** Gives the job's id. */
export async function startRun(
  client: Client,
  datasetId: string,
  name = "teacher-hlm",
  subject = "math",
): Promise<string> {
  const { run } = await client.request(
    `mutation ($datasetId: ID!, $name: String!) {
      run: startRunByName(datasetId: $datasetId, name: $name, settings: { subject: "${subject}" }) { job { id } }
    }`,
    { datasetId, name },
  );
  return run.job.id;
}

export async function publishRun(client: Client, id: string) {
  await client.request("mutation ($id: ID!) { publishRun(id: $id) { id } }", { id });
}

export async function getJob(client: Client, id: string, waitSeconds = 0) {
  const { job } = await client.request(
    `query ($id: ID!, $waitSeconds: Float) {
      job(id: $id, waitSeconds: $waitSeconds) { state errorCode errorMessage finishedAt dataset { id digest } run { id digest } }
    }`,
    { id, waitSeconds },
  );
  return job;
}

export async function waitForJob(client: Client, id: string) {
  for (;;) {
    const job = await getJob(client, id, 10);
    if (job.finishedAt) return job;
  }
}

/** The dataset or run that a job made. Throws if the job fails. */
export async function waitForJobOutput(
  client: Client,
  id: string | Promise<string>,
): Promise<{ id: string; digest: string }> {
  const job = await waitForJob(client, await id);
  if (job.state !== "SUCCEEDED") throw new Error(job.errorMessage);
  return job.run ?? job.dataset;
}

export async function countEvents(client: Client, filter: object): Promise<number> {
  const query = "query ($filter: AuditFilter) { auditEvents(filter: $filter) { totalCount } }";
  return (await client.request(query, { filter })).auditEvents.totalCount;
}

export async function countEstimates(client: Client, runId: string): Promise<number> {
  const query = "query ($runId: ID!) { estimates(runId: $runId) { totalCount } }";
  return (await client.request(query, { runId })).estimates.totalCount;
}
