import { formatIdentifier, formatList } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Badge } from "../components/content.tsx";
import { Card } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";
import { FairnessLink } from "../review/fairness.tsx";
import { formatRunName } from "../runs/status.tsx";
import { buildPath } from "../text/url.ts";

export const RELEASE_ENTRY = graphql(`
  fragment ReleaseEntryFields on ReleaseEntry {
    title
    subject
    variant
    reason
    run {
      id
    }
    checks {
      name
      passed
      detail
    }
  }
`);

type Entry = ResultOf<typeof RELEASE_ENTRY>;

function formatEntryName(entry: Entry): string {
  return [formatRunName(entry), entry.variant].filter(Boolean).join(", ");
}

function describeFailures({ checks }: Entry): string {
  return checks.flatMap(({ passed, detail }) => (passed ? [] : detail)).join(" ");
}

export function ReleaseEntries({ entries }: { entries: readonly Entry[] }): ReactNode {
  const rated = entries.flatMap((entry) => (entry.run ? { ...entry, runId: entry.run.id } : []));
  const unrated = entries.filter(({ run }) => run === null);
  const checkNames = new Set(
    rated.flatMap(({ checks }) => checks.map(({ name }) => formatIdentifier(name).toLowerCase())),
  );
  return (
    <>
      <Card
        title="Runs and checks"
        description={`Each run was computed twice, in separate processes. The checks are ${formatList([...checkNames])}. A fairness gap does not stop publication.`}
      >
        <Table
          title="Runs"
          rows={rated}
          columns={[
            {
              header: "Run",
              value: formatEntryName,
              cell: (entry) => <a href={buildPath`/runs/${entry.runId}`}>{formatEntryName(entry)}</a>,
            },
            {
              header: "Checks",
              value: (entry) => describeFailures(entry) || "Passed",
              cell: (entry) =>
                describeFailures(entry) ? (
                  <>
                    <Badge tone="problem">Failed</Badge> {describeFailures(entry)}
                  </>
                ) : (
                  <Badge tone="good">Passed</Badge>
                ),
            },
            { header: "Fairness", cell: ({ runId }) => <FairnessLink runId={runId} /> },
          ]}
        />
      </Card>
      {unrated.length > 0 && (
        <Card
          title="Not rated"
          description="The data cannot support these. The release goes ahead without them."
        >
          <Table
            title="Not rated"
            rows={unrated}
            columns={[
              { header: "Run", value: formatEntryName },
              { header: "Why", value: ({ reason }) => reason },
            ]}
          />
        </Card>
      )}
    </>
  );
}
