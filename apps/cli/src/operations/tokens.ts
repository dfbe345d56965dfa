import { graphql } from "@chalkline/api-client";
import { executeOperation, withStoreClient } from "../store/client.ts";
import type { StoreFlags } from "../store/options.ts";

const ISSUE = graphql(`
  mutation IssueToken($email: String, $days: Float, $label: String) {
    issueToken(email: $email, days: $days, label: $label) {
      jwt
    }
  }
`);

const LIST = graphql(`
  query ApiTokens($email: String) {
    apiTokens(email: $email) {
      id
      expiresAt
      label
    }
  }
`);

const REVOKE = graphql(`
  mutation RevokeToken($id: ID!) {
    revokeToken(id: $id) {
      id
    }
  }
`);

const ROTATE_KEY = graphql(`
  mutation RotateSigningKey($retireOld: Boolean!) {
    keyId: rotateSigningKey(retireOld: $retireOld)
  }
`);

export async function issueToken(
  email: string,
  flags: StoreFlags & { days?: number; label?: string },
): Promise<void> {
  const variables = { email, days: flags.days, label: flags.label };
  const result = await withStoreClient(flags, (client) => executeOperation(client, ISSUE, variables));
  console.log(result.issueToken.jwt);
}

export async function listTokens(email: string, flags: StoreFlags): Promise<void> {
  const { apiTokens } = await withStoreClient(flags, (client) => executeOperation(client, LIST, { email }));
  for (const { id, expiresAt, label } of apiTokens) console.log([id, expiresAt, label].join("\t").trimEnd());
}

export async function revokeToken(id: string, flags: StoreFlags): Promise<void> {
  await withStoreClient(flags, (client) => executeOperation(client, REVOKE, { id }));
  console.log(`Revoked ${id}.`);
}

export async function rotateSigningKey(flags: StoreFlags & { retireOld?: boolean }): Promise<void> {
  const variables = { retireOld: flags.retireOld ?? false };
  const { keyId } = await withStoreClient(flags, (client) => executeOperation(client, ROTATE_KEY, variables));
  console.log(`Now signing with key ${keyId}.`);
}
