import { loadAllNodes } from "@chalkline/api-client";
import { formatPlural, formatSchoolYear } from "@chalkline/reports/format";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { ActionForm } from "../components/action-form.tsx";
import { Empty, Notice } from "../components/content.tsx";
import { createCsvResponse } from "../components/csv-response.ts";
import { CheckField } from "../components/fields.tsx";
import { Card } from "../components/layout.tsx";
import { PagedTable } from "../components/paged-table.tsx";
import type { Column } from "../components/table-data.ts";
import { isActive, JOB, JobProgress } from "../runs/job-progress.tsx";
import { formatDatasetName } from "../text/dataset-names.ts";
import { buildPath, type Query } from "../text/url.ts";
import { closeWindow } from "./actions.ts";
import { NamesUpload } from "./names-upload.tsx";
import type { RosterWindow } from "./queries.ts";
import { convertToPercent } from "./share-fields.ts";

interface ManagementProps {
  readonly window: RosterWindow;
  readonly query: Query;
}

const CLOSING_JOB = graphql(
  `
    query RosterClosingJob($id: ID!) {
      job(id: $id) {
        ...JobStatus
      }
    }
  `,
  [JOB],
);

const OUTCOME = graphql(`
  query RosterOutcome($id: ID!, $first: Int = 100, $after: String) {
    rosterWindow(id: $id) {
      year
      newDataset {
        id
        name
        version
      }
      changes(first: $first, after: $after) {
        totalCount
        pageInfo {
          hasNextPage
          endCursor
        }
        nodes {
          line
          studentId
          subject
          teacherId
          importedShare
          share
          changedBy
          changedAt
          approvedBy
          applied
        }
      }
    }
  }
`);

type LinkChange = NonNullable<ResultOf<typeof OUTCOME>["rosterWindow"]>["changes"]["nodes"][number];

const CHANGE_COLUMNS: readonly Column<LinkChange>[] = [
  { header: "Student", value: ({ studentId }) => studentId },
  { header: "Subject", value: ({ subject }) => subject },
  { header: "Teacher", value: ({ teacherId }) => teacherId },
  {
    header: "Before, %",
    value: ({ importedShare }) => convertToPercent(importedShare),
    numeric: true,
  },
  {
    header: "After, %",
    value: ({ share, applied }) => (applied ? convertToPercent(share) : "Not applied"),
    numeric: true,
  },
  { header: "Changed by", value: ({ changedBy }) => changedBy },
  { header: "Changed", time: ({ changedAt }) => changedAt, priority: "secondary" },
  { header: "Approved by", value: ({ approvedBy }) => approvedBy, priority: "secondary" },
  { header: "Line", value: ({ line }) => line, numeric: true, priority: "secondary" },
];

export async function downloadChangedLinks(id: string): Promise<Response> {
  let year = 0;
  const changes = await loadAllNodes(async (after) => {
    const window = (await executeQuery(OUTCOME, { id, after, first: 1000 })).rosterWindow ?? notFound();
    year = window.year;
    return window.changes;
  });
  return createCsvResponse(`${formatSchoolYear(year)} rosters: changed links`, CHANGE_COLUMNS, changes);
}

async function Outcome({ window: { id }, query }: ManagementProps): Promise<ReactNode> {
  const { newDataset, changes } =
    (await executeQuery(OUTCOME, { id, after: query.changesAfter })).rosterWindow ?? notFound();
  if (!newDataset) return <Notice>No link changed, so there is no new dataset version.</Notice>;
  return (
    <Card
      title="Changed links"
      description={
        <>
          They are in <a href={buildPath`/datasets/${newDataset.id}`}>{formatDatasetName(newDataset)}</a>.
        </>
      }
    >
      <PagedTable
        title="Changed links"
        page={changes}
        query={query}
        cursorName="changesAfter"
        empty={<Empty title="The student rows have been destroyed" />}
        columns={CHANGE_COLUMNS}
        downloadHref={buildPath`/rosters/${id}/changes.csv`}
      />
    </Card>
  );
}

/** An admin's controls for an open window, or the outcome of a closed one. */
export async function Management({ window, query }: ManagementProps): Promise<ReactNode> {
  if (window.state !== "OPEN") return window.state === "CLOSED" && <Outcome window={window} query={query} />;
  const job = query.job ? (await executeQuery(CLOSING_JOB, { id: query.job })).job : null;
  if (job && isActive(job)) return <JobProgress job={job} />;
  // The job committed after `window` was read.
  if (job?.state === "SUCCEEDED") return <Outcome window={window} query={query} />;
  const outstandingCount = window.schoolCount - window.approvedSchoolCount;
  return (
    <>
      {job && <JobProgress job={job} />}
      <Card
        title="Students' names"
        description="Optional. Names are encrypted with the dataset and destroyed with it. Only a student's own teachers and principal, and admins, see them."
      >
        <NamesUpload windowId={window.id} />
      </Card>
      <Card
        title="Close the window"
        description="The approved changes become one new version of the dataset."
      >
        <ActionForm action={closeWindow} submit="Close window" variant="primary" values={{ id: window.id }}>
          {outstandingCount > 0 && (
            <CheckField
              name="allowOutstanding"
              label={`Discard the edits of ${formatPlural(outstandingCount, "outstanding school")}`}
            />
          )}
        </ActionForm>
      </Card>
    </>
  );
}
