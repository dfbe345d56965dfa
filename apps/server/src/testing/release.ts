import type { TestClient } from "./app.ts";
import { waitForJob } from "./district.ts";

type Client = Pick<TestClient, "request">;

const FIELDS = `id state plan runs { id name subject variant digest }
  entries { model subject variant reason checks { name passed } }`;

export async function loadRelease(client: Client, id: string) {
  return (await client.request(`query ($id: ID!) { release(id: $id) { ${FIELDS} } }`, { id })).release;
}

/** Creates a release and waits for its job. Without `plan` it takes the saved one. */
export async function prepareRelease(client: Client, datasetId: string, plan?: object, name = "Results") {
  const { createRelease } = await client.request(
    `mutation ($datasetId: ID!, $name: String!, $plan: JSONObject) {
      createRelease(datasetId: $datasetId, name: $name, plan: $plan) { id job { id } }
    }`,
    { datasetId, name, plan },
  );
  const { state, errorMessage } = await waitForJob(client, createRelease.job.id);
  if (state !== "SUCCEEDED") throw new Error(errorMessage);
  return loadRelease(client, createRelease.id);
}

export const publishRelease = (client: Client, id: string) =>
  client.request("mutation ($id: ID!) { publishRelease(id: $id) { id } }", { id });

export async function publishNewRelease(client: Client, datasetId: string, plan?: object, name?: string) {
  const release = await prepareRelease(client, datasetId, plan, name);
  await publishRelease(client, release.id);
  return release;
}
