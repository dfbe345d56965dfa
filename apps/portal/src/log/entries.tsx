import { formatIdentifier } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { tryOperation, executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Empty, Notice } from "../components/content.tsx";
import { Filters, InputField, SelectField, buildOptions } from "../components/fields.tsx";
import { Card, DownloadLink } from "../components/layout.tsx";
import { PagedTable } from "../components/paged-table.tsx";
import type { Column } from "../components/table-data.ts";
import { buildQueryString, type Query } from "../text/url.ts";
import { EntryDetails } from "./entry-details.tsx";

const ACTIONS = graphql(`
  query AuditActions {
    auditActions
  }
`);

const ENTRIES = graphql(`
  query LogEntries($filter: AuditFilter, $after: String) {
    auditEvents(filter: $filter, first: 50, after: $after) {
      totalCount
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        index
        time
        actor
        role
        purpose
        action
        fields
        seen
        subjects
        body
      }
    }
  }
`);

const COLUMNS: readonly Column<ResultOf<typeof ENTRIES>["auditEvents"]["nodes"][number]>[] = [
  { header: "Entry", value: ({ index }) => index },
  { header: "When", time: ({ time }) => time, priority: "secondary" },
  { header: "Who", value: ({ actor }) => actor ?? "Not signed in" },
  { header: "Role", value: ({ role }) => role, priority: "download" },
  { header: "Purpose", value: ({ purpose }) => purpose, priority: "download" },
  { header: "About", value: ({ subjects }) => subjects.join(" "), priority: "download" },
  {
    header: "What",
    value: ({ action }) => action,
    cell: ({ action, seen, fields, ...entry }) => (
      <details className="log-entry">
        <summary>
          {formatIdentifier(action)}
          {fields.length > 0 && (
            <span className="muted small">
              {" "}
              ·{" "}
              {(seen.length > 0 ? seen : fields.map((field) => formatIdentifier(field).toLowerCase())).join(
                "; ",
              )}
            </span>
          )}
        </summary>
        <EntryDetails {...entry} />
      </details>
    ),
  },
];

const DAY_MS = 86_400_000;

/** An invalid `date` is passed through unchanged, so that the server reports it. */
function getStartOfDay(date: string | undefined, daysLater = 0): string | undefined {
  const start = Date.parse(date ?? "") + daysLater * DAY_MS;
  return Number.isNaN(new Date(start).getTime()) ? date : new Date(start).toISOString();
}

export async function LogEntries({ query }: { query: Query }): Promise<ReactNode> {
  const { action, actor, teacherId, schoolId, runId, datasetId } = query;
  const filter = {
    action,
    actor,
    teacherId,
    schoolId,
    runId,
    datasetId,
    from: getStartOfDay(query.from),
    to: getStartOfDay(query.to, 1),
  };
  const [{ auditActions }, { data, problem }] = await Promise.all([
    executeQuery(ACTIONS, {}),
    tryOperation(ENTRIES, { filter, after: query.after }),
  ]);
  const renderFilterInput = (label: string, name: string, type = "text"): ReactNode => (
    <InputField label={label} name={name} type={type} defaultValue={query[name]} />
  );
  return (
    <Card
      title="Entries"
      description="Newest first. Open one for its details. The export has each entry in full."
      actions={
        <DownloadLink href={`/downloads/audit/log.jsonl${buildQueryString(filter)}`}>
          Export all that match
        </DownloadLink>
      }
    >
      <Filters>
        <SelectField
          label="Action"
          name="action"
          blank="Any"
          options={buildOptions(auditActions)}
          defaultValue={action}
        />
        {renderFilterInput("User's address", "actor")}
        {renderFilterInput("Teacher id", "teacherId")}
        {renderFilterInput("School id", "schoolId")}
        {renderFilterInput("Run id", "runId")}
        {renderFilterInput("Dataset id", "datasetId")}
        {renderFilterInput("From (UTC)", "from", "date")}
        {renderFilterInput("To (UTC)", "to", "date")}
      </Filters>
      {data ? (
        <PagedTable
          title="Log entries"
          page={data.auditEvents}
          query={query}
          columns={COLUMNS}
          empty={<Empty title="No entry matches these filters" />}
        />
      ) : (
        <Notice tone="problem">{problem}</Notice>
      )}
    </Card>
  );
}
