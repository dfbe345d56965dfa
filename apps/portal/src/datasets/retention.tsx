import { formatIdentifier, formatList } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { ActionForm } from "../components/action-form.tsx";
import { CheckField, InputField } from "../components/fields.tsx";
import { Card } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";
import { formatDatasetName } from "../text/dataset-names.ts";
import { buildPath } from "../text/url.ts";
import { destroyDataset, holdDataset, releaseDataset } from "./retention-actions.ts";

export const RETENTION = graphql(`
  fragment DatasetRetention on Dataset {
    id
    retention {
      held
      destroyed
      history {
        change
        reason
        time
        author
      }
    }
    versions {
      id
      name
      version
      createdAt
      retention {
        held
        destroyed
      }
    }
  }
`);

type DatasetRetention = ResultOf<typeof RETENTION>;
type Version = DatasetRetention["versions"][number];

export function formatRetention({ held, destroyed }: Version["retention"]): string {
  return destroyed ? "Destroyed" : held ? "Under a legal hold" : "Kept";
}

function formatVersions(versions: readonly Version[]): string {
  const numbers = versions.map(({ version }) => String(version)).toReversed();
  return `${numbers.length === 1 ? "version" : "versions"} ${formatList(numbers)}`;
}

function describeRetention({ retention, versions }: DatasetRetention): string {
  const kept = versions.filter((version) => !version.retention.destroyed);
  const held = versions.filter((version) => version.retention.held);
  if (kept.length === 0)
    return "The student rows were destroyed. Estimates and the log remain, but cannot be recomputed.";
  if (retention.destroyed)
    return `This version's copy of the student rows is gone, but they can still be read in ${formatVersions(kept)}.`;
  return held.length > 0
    ? `A legal hold keeps the student rows of every version from being destroyed. It is on ${formatVersions(held)}.`
    : "The student rows are kept, encrypted.";
}

function ReasonField(): ReactNode {
  return <InputField label="Why" name="reason" required hint="It is kept for good, so name no student." />;
}

function RetentionForms({ dataset: { id, retention, versions } }: { dataset: DatasetRetention }): ReactNode {
  const { held, destroyed } = retention;
  const kept = versions.filter((version) => !version.retention.destroyed);
  return (
    <div className="stack tight">
      {!destroyed && (
        <details>
          <summary>{held ? "Lift the legal hold" : "Place a legal hold"}</summary>
          <ActionForm
            key={String(held)}
            action={held ? releaseDataset : holdDataset}
            submit={held ? "Lift the hold" : "Place the hold"}
            values={{ id }}
          >
            <ReasonField />
          </ActionForm>
        </details>
      )}
      {kept.length > 0 && !versions.some((version) => version.retention.held) && (
        <details>
          <summary>Destroy the student rows</summary>
          <ActionForm action={destroyDataset} submit="Destroy for good" variant="danger" values={{ id }}>
            <ReasonField />
            <CheckField
              required
              label={`I understand that this destroys the student rows of ${formatVersions(kept)}, that it cannot be undone, and that their estimates can then no longer be explained or recomputed.`}
            />
          </ActionForm>
        </details>
      )}
    </div>
  );
}

export async function Retention({ dataset }: { dataset: DatasetRetention }): Promise<ReactNode> {
  const { retention, versions } = dataset;
  return (
    <Card title="Retention" description={describeRetention(dataset)}>
      {versions.length > 1 && (
        <Table
          title="Versions"
          rows={versions}
          columns={[
            {
              header: "Version",
              value: formatDatasetName,
              cell: (row) => <a href={buildPath`/datasets/${row.id}`}>{formatDatasetName(row)}</a>,
            },
            { header: "Student rows", value: (row) => formatRetention(row.retention) },
            { header: "Stored", time: ({ createdAt }) => createdAt, priority: "secondary" },
          ]}
        />
      )}
      {retention.history.length > 0 && (
        <Table
          title="Retention history"
          rows={retention.history}
          columns={[
            { header: "Event", value: ({ change }) => formatIdentifier(change) },
            { header: "Why", value: ({ reason }) => reason },
            { header: "When", time: ({ time }) => time },
            { header: "By", value: ({ author }) => author, priority: "secondary" },
          ]}
        />
      )}
      {(await hasPermission("dataset:retain")) && <RetentionForms dataset={dataset} />}
    </Card>
  );
}
