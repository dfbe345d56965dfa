import { graphql } from "@chalkline/api-client";
import { printJson } from "../output/print.ts";
import { executeOperation, withStoreClient } from "../store/client.ts";
import type { ReportFlags } from "../store/options.ts";

const PUBLISH = graphql(`
  mutation PublishRun($id: ID!) {
    publishRun(id: $id) {
      id
      digest
    }
  }
`);

export async function publishStoredRun(id: string, flags: ReportFlags): Promise<void> {
  const { publishRun } = await withStoreClient(flags, (client) => executeOperation(client, PUBLISH, { id }));
  if (flags.json) printJson(publishRun);
  else console.log(`Published run ${publishRun.id}.`);
}
