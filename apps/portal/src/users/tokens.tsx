import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { ActionForm } from "../components/action-form.tsx";
import { Table } from "../components/table.tsx";
import { revokeToken } from "./actions.ts";

const TOKENS = graphql(`
  query ApiTokens($email: String) {
    apiTokens(email: $email) {
      id
      label
      createdAt
      expiresAt
    }
  }
`);

/** The viewer's own tokens or, for an admin, another user's. */
export async function Tokens({ email }: { email?: string }): Promise<ReactNode> {
  const { apiTokens } = await executeQuery(TOKENS, { email });
  return (
    <Table
      title="Tokens in force"
      rows={apiTokens}
      empty={<p className="muted">No token is in force.</p>}
      columns={[
        { header: "For", value: ({ label }) => label ?? "Not stated" },
        { header: "Issued", time: ({ createdAt }) => createdAt, priority: "secondary" },
        { header: "Ends", time: ({ expiresAt }) => expiresAt, priority: "secondary" },
        {
          header: "End it now",
          cell: ({ id }) => (
            <ActionForm key={id} action={revokeToken} submit="Revoke" variant="danger" values={{ id }} />
          ),
        },
      ]}
    />
  );
}
