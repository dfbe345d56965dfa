import { formatCount } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { ActionForm } from "../components/action-form.tsx";
import { Stats } from "../components/content.tsx";
import { CheckField } from "../components/fields.tsx";
import { Card } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";
import { sendInvitations } from "./bulk-actions.ts";

const SITE = graphql(`
  query Site {
    site {
      sendsMail
    }
  }
`);

const MAIL_STATUS = graphql(`
  query MailStatus {
    mailStatus {
      pending
      sent
      failed
      errors {
        email
        error
        willRetry
      }
    }
  }
`);

export async function isMailEnabled(): Promise<boolean> {
  return (await executeQuery(SITE, {})).site.sendsMail;
}

async function MailStatus(): Promise<ReactNode> {
  const { pending, sent, failed, errors } = (await executeQuery(MAIL_STATUS, {})).mailStatus;
  return (
    <Card title="Email so far" description="Invitations and notices.">
      <Stats
        items={[
          { label: "Sent", value: formatCount(sent) },
          { label: "Waiting", value: formatCount(pending) },
          { label: "Failed", value: formatCount(failed) },
        ]}
      />
      {errors.length > 0 && (
        <Table
          title="Email errors"
          rows={errors}
          columns={[
            { header: "Address", value: ({ email }) => email },
            { header: "Error", value: ({ error }) => error },
            { header: "Will be tried again", value: ({ willRetry }) => (willRetry ? "Yes" : "No") },
          ]}
        />
      )}
    </Card>
  );
}

export async function Invitations({ title }: { title: string }): Promise<ReactNode> {
  const sendsMail = await isMailEnabled();
  return (
    <>
      <Card
        title={title}
        description={`Everyone who has never signed in gets a link that works once. ${sendsMail ? "It goes by email." : "This server sends no email, so you get the links as a file."}`}
      >
        <ActionForm action={sendInvitations} submit={sendsMail ? "Send invitations" : "Make the links"}>
          <CheckField name="renew" label="Also replace earlier links that are still valid." />
        </ActionForm>
      </Card>
      {sendsMail && (await hasPermission("user:manage")) && <MailStatus />}
    </>
  );
}
