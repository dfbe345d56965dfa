import { formatTimestamp } from "@chalkline/reports/format";
import { notFound, redirect } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { hasPermission, requireViewer } from "../api/viewer.ts";
import { formatDatasetName } from "../text/dataset-names.ts";
import { Page, Tabs } from "../components/layout.tsx";
import { SimulatedBadge } from "../reports/labels.tsx";
import { buildPath } from "../text/url.ts";
import { JOB, JobProgress } from "./job-progress.tsx";
import { StartAgainLink } from "./start-again.tsx";
import { RUN_STATUS, RunBadge, getRunHref, formatRunName } from "./status.tsx";

const RUN_FRAME = graphql(
  `
    query RunFrame($id: ID!, $central: Boolean!) {
      run(id: $id) {
        ...RunStatus
        simulated
        createdAt
        lineage {
          dataset {
            name
            version
          }
        }
        job @include(if: $central) {
          ...JobStatus
        }
      }
    }
  `,
  [RUN_STATUS, JOB],
);

const TABS = {
  summary: { label: "Summary", suffix: "" },
  estimates: { label: "Estimates", suffix: "/estimates" },
  fit: { label: "Fit", suffix: "/fit" },
  lineage: { label: "Lineage", suffix: "/lineage" },
};

interface RunPageProps {
  readonly id: string;
  readonly tab: keyof typeof TABS;
  /** Shown once the run has finished. */
  readonly children: ReactNode;
}

/** The frame of a model run's tabs. Principals and teachers reach its lineage alone. */
export async function RunPage({ id, tab, children }: RunPageProps): Promise<ReactNode> {
  if (tab !== "lineage") await requireViewer("run:inspect");
  const central = await hasPermission("run:inspect");
  const run = (await executeQuery(RUN_FRAME, { id, central })).run ?? notFound();
  if (run.kind === "STUDY") redirect(getRunHref(run));
  const { dataset } = run.lineage;
  const links = Object.entries(TABS).map(([name, { label, suffix }]) => ({
    label,
    href: buildPath`/runs/${id}` + suffix,
    current: name === tab,
  }));
  return (
    <Page
      title={formatRunName(run)}
      description={`${dataset && formatDatasetName(dataset)}. Started ${formatTimestamp(run.createdAt)}.`}
      parents={central ? [{ label: "Runs", href: "/runs" }] : []}
      actions={
        <>
          <SimulatedBadge runs={[run]} />
          <RunBadge run={run} />
          <StartAgainLink run={run} />
        </>
      }
    >
      {run.state === "SUCCEEDED" ? (
        <>
          {central && <Tabs label="Run" links={links} />}
          {children}
        </>
      ) : (
        run.job && <JobProgress job={run.job} />
      )}
    </Page>
  );
}
