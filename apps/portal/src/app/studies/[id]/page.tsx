import { capitalise, formatTimestamp } from "@chalkline/reports/format";
import { notFound, redirect } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../../../api/client.ts";
import { graphql } from "../../../api/graphql.ts";
import { requireViewer } from "../../../api/viewer.ts";
import { formatDatasetName } from "../../../text/dataset-names.ts";
import { DownloadLink, Page, Tabs } from "../../../components/layout.tsx";
import { SimulatedBadge } from "../../../reports/labels.tsx";
import { Findings } from "../../../research/studies/findings.tsx";
import { ResultTables } from "../../../research/studies/result-tables.tsx";
import { Evidence } from "../../../review/evidence.tsx";
import { JOB, JobProgress } from "../../../runs/job-progress.tsx";
import { RunLineage } from "../../../runs/lineage.tsx";
import { StartAgainLink } from "../../../runs/start-again.tsx";
import { RUN_STATUS, getRunHref, formatRunName } from "../../../runs/status.tsx";
import { parseRouteParams, buildQueryString, type RouteProps } from "../../../text/url.ts";

const STUDY_FRAME = graphql(
  `
    query StudyFrame($id: ID!) {
      run(id: $id) {
        ...RunStatus
        simulated
        createdAt
        downloadPath
        dataset {
          name
          version
        }
        job {
          ...JobStatus
        }
      }
    }
  `,
  [RUN_STATUS, JOB],
);

const VIEWS = ["findings", "tables", "lineage"] as const;

export default async function StudyPage(props: RouteProps<"id">): Promise<ReactNode> {
  await requireViewer("run:inspect");
  const { id, query } = await parseRouteParams(props);
  const run = (await executeQuery(STUDY_FRAME, { id })).run ?? notFound();
  if (run.kind !== "STUDY") redirect(getRunHref(run));
  const view = VIEWS.find((name) => name === query.view) ?? "findings";
  const finished = run.state === "SUCCEEDED";
  return (
    <Page
      title={formatRunName(run)}
      description={`${run.dataset ? `${formatDatasetName(run.dataset)}. ` : ""}Started ${formatTimestamp(run.createdAt)}.`}
      parents={[{ label: "Studies", href: "/studies" }]}
      actions={
        <>
          <SimulatedBadge runs={[run]} />
          <StartAgainLink run={run} />
          {finished && <DownloadLink href={run.downloadPath}>Download JSON</DownloadLink>}
        </>
      }
    >
      {finished ? (
        <>
          <Tabs
            label="Study"
            links={VIEWS.map((name) => ({
              label: capitalise(name),
              href: buildQueryString({ view: name }),
              current: name === view,
            }))}
          />
          {view === "findings" && <Findings runId={id} query={query} />}
          {view === "tables" && <ResultTables runId={id} />}
          {view === "lineage" && (
            <>
              <RunLineage id={id} />
              <Evidence runId={id} />
            </>
          )}
        </>
      ) : (
        run.job && <JobProgress job={run.job} />
      )}
    </Page>
  );
}
