import type { Client } from "../../testing/site.ts";

/** What users can read of a small store, which must be the same however it is later opened or moved. */
export function queryStoredValues(client: Client) {
  return client.request(`{
    users { nodes { email role schoolIds } }
    datasets { nodes { id digest } }
    runs(published: true, first: 5) {
      nodes {
        id name digest createdAt
        estimates(first: 1000) { nodes { id unitId year estimate se percentile } }
      }
    }
  }`);
}
