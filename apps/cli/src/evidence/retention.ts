import { graphql } from "@chalkline/api-client";
import { executeOperation, withStoreClient } from "../store/client.ts";
import { toEnumValue } from "../store/enum-values.ts";
import type { StoreFlags } from "../store/options.ts";

export interface RetentionFlags extends StoreFlags {
  readonly reason: string;
  readonly versions?: "all" | "this";
}

const HOLD = graphql(`
  mutation HoldDataset($id: ID!, $reason: String!) {
    holdDataset(id: $id, reason: $reason) {
      id
    }
  }
`);

const RELEASE = graphql(`
  mutation ReleaseDataset($id: ID!, $reason: String!) {
    releaseDataset(id: $id, reason: $reason) {
      id
    }
  }
`);

const DESTROY = graphql(`
  mutation DestroyDataset($id: ID!, $reason: String!, $versions: VersionChoice) {
    destroyDataset(id: $id, reason: $reason, versions: $versions) {
      versions {
        id
        retention {
          destroyed
        }
      }
    }
  }
`);

export async function holdDataset(id: string, flags: RetentionFlags): Promise<void> {
  await withStoreClient(flags, (client) => executeOperation(client, HOLD, { id, reason: flags.reason }));
  console.log(`Dataset ${id} is under a legal hold.`);
}

export async function releaseDataset(id: string, flags: RetentionFlags): Promise<void> {
  await withStoreClient(flags, (client) => executeOperation(client, RELEASE, { id, reason: flags.reason }));
  console.log(`Dataset ${id} is no longer under a legal hold.`);
}

export async function destroyDataset(id: string, flags: RetentionFlags): Promise<void> {
  const variables = { id, reason: flags.reason, versions: flags.versions && toEnumValue(flags.versions) };
  const { versions } = (
    await withStoreClient(flags, (client) => executeOperation(client, DESTROY, variables))
  ).destroyDataset;
  for (const { id: versionId, retention } of versions) {
    console.log(
      retention.destroyed
        ? `Dataset ${versionId} can no longer be read. Its estimates remain.`
        : `Dataset ${versionId}, another version of it, still holds student rows.`,
    );
  }
}
