import { loadAllEstimates, type District, waitForJob } from "./district.ts";
import type { TestClient } from "./app.ts";

type Client = Pick<TestClient, "request" | "raw">;

const STUDENTS = `query ($id: ID!) {
  estimate(id: $id) { explanation { counted(first: 1000) { nodes { studentId schoolId share actual { year subject score } } } } }
}`;

export const REQUEST = `mutation ($estimateId: ID!, $change: RowCorrectionInput!, $reason: String! = "It was mistyped.") {
  requestCorrection(estimateId: $estimateId, change: $change, reason: $reason) { id }
}`;
export const ACCEPT = `mutation ($ids: [ID!]!) {
  acceptCorrections(ids: $ids, reason: "Checked against the paper.") { decision { newDatasetId } newRuns { id job { id } } }
}`;
export const DECLINE = `mutation ($id: ID!) { declineCorrection(id: $id, reason: "The score is right.") { state } }`;

/** Those with one teacher come first, so that a change to the first student affects no co-teacher. */
export async function loadCountedStudents(client: Client, id: string) {
  const { nodes } = (await client.request(STUDENTS, { id })).estimate.explanation.counted;
  return nodes.toSorted((a: { share: number }, b: { share: number }) => b.share - a.share);
}

/** One of a run's estimates with a value, its students, and a change that adds 60 points to the score of any of them. */
export async function pickDisputedEstimate({ app }: District, runId: string, filter = "", index = 0) {
  const fields = "id unitId span year grade schoolIds estimate";
  const estimates = await loadAllEstimates(
    app.operator,
    `runId: "${runId}", filter: { minEstimate: -9 ${filter} }`,
    fields,
  );
  const estimate = estimates[index];
  const students = await loadCountedStudents(app.operator, estimate.id);
  const buildScoreIncrease = (student = 0) => {
    const { studentId, actual } = students[student];
    return { kind: "SCORE", studentId, ...actual, score: actual.score + 60 };
  };
  return { estimate, students, raise: buildScoreIncrease };
}

export async function submitCorrection(
  client: Client,
  estimateId: string,
  change: object,
  reason?: string,
): Promise<string> {
  return (await client.request(REQUEST, { estimateId, change, reason })).requestCorrection.id;
}

/** Accepts the corrections, and checks that the jobs of the new runs have succeeded. */
export async function acceptAndWait(
  client: Client,
  ids: string[],
): Promise<{ datasetId: string; runIds: string[] }> {
  const [{ decision, newRuns }] = (await client.request(ACCEPT, { ids })).acceptCorrections;
  const runIds = [];
  for (const { id, job } of newRuns) {
    const { state, errorMessage } = await waitForJob(client, job.id);
    if (state !== "SUCCEEDED") throw new Error(errorMessage);
    runIds.push(id);
  }
  return { datasetId: decision.newDatasetId, runIds };
}

export const publishRun = (client: Client, id: string) =>
  client.request("mutation ($id: ID!) { publishRun(id: $id) { id } }", { id });
