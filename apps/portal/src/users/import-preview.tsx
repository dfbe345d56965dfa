import { formatCount } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { tryOperation } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { ActionForm } from "../components/action-form.tsx";
import { Notice, Stats } from "../components/content.tsx";
import { Card } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";
import { buildDataUrl } from "../text/url.ts";
import { importUsers } from "./bulk-actions.ts";

const PREVIEW = graphql(`
  query PreviewUserImport($uploadId: ID!) {
    previewUserImport(uploadId: $uploadId) {
      added
      updated
      unchanged
      rejected
      unknownIds
      changes {
        email
        access
      }
      problems {
        line
        value
        reason
      }
      problemsCsv
    }
  }
`);

export async function ImportPreview({ uploadId }: { uploadId: string }): Promise<ReactNode> {
  const { data, problem } = await tryOperation(PREVIEW, { uploadId });
  if (!data) return <Notice tone="problem">{problem}</Notice>;
  const { added, updated, unchanged, rejected, unknownIds, changes, problems, problemsCsv } =
    data.previewUserImport;
  return (
    <Card
      title="2. Check what will change"
      description="Nobody is removed, and importing the same file again changes nothing."
    >
      <Stats
        items={[
          { label: "To add", value: formatCount(added) },
          { label: "To update", value: formatCount(updated) },
          { label: "Up to date", value: formatCount(unchanged) },
          { label: "Rejected rows", value: formatCount(rejected) },
          {
            label: "Ids in no dataset",
            value: formatCount(unknownIds),
            note: unknownIds > 0 && "Their users will see no results yet.",
          },
        ]}
      />
      {problems.length > 0 && (
        <Table
          title="Problems"
          rows={problems}
          columns={[
            { header: "Line", value: ({ line }) => line },
            { header: "Address or id", value: ({ value }) => value },
            { header: "Problem", value: ({ reason }) => reason },
          ]}
          footer={
            rejected + unknownIds > problems.length && `The first ${problems.length}. The file has them all.`
          }
          downloadHref={buildDataUrl("text/csv", `\ufeff${problemsCsv}`)}
        />
      )}
      {changes.length > 0 && (
        <Table
          title="Users to update"
          rows={changes}
          columns={[
            { header: "User to update", value: ({ email }) => email },
            { header: "New role and ids", value: ({ access }) => access },
          ]}
          footer={updated > changes.length && `The first ${changes.length}.`}
        />
      )}
      <ActionForm action={importUsers} submit="Import the accounts" variant="primary" values={{ uploadId }} />
    </Card>
  );
}
