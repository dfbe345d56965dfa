import { notFound, redirect } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../../../api/client.ts";
import { graphql } from "../../../api/graphql.ts";
import { requireViewer } from "../../../api/viewer.ts";
import { ButtonLink } from "../../../components/layout.tsx";
import { ImportPage } from "../../../importing/steps.tsx";
import { JOB, JobProgress, isActive } from "../../../runs/job-progress.tsx";
import { buildPath, buildQueryString, parseRouteParams, type RouteProps } from "../../../text/url.ts";

const IMPORT_JOB = graphql(
  `
    query ImportJob($id: ID!) {
      job(id: $id) {
        ...JobStatus
        errorCode
        dataset {
          id
        }
      }
    }
  `,
  [JOB],
);

export default async function ImportProgressPage(props: RouteProps<"id">): Promise<ReactNode> {
  await requireViewer("dataset:import");
  const { id } = await parseRouteParams(props);
  const job = (await executeQuery(IMPORT_JOB, { id })).job ?? notFound();
  if (job.dataset) redirect(buildPath`/datasets/${job.dataset.id}`);
  // The uploads are kept after these errors, which another setting may resolve.
  if (job.errorCode === "INVALID_INPUT" || job.errorCode === "CONFLICT")
    redirect(`/datasets/new/columns${buildQueryString({ retry: id })}`);
  return (
    <ImportPage
      step="Check and store"
      description="Every row is checked. The quality report opens when that is done."
    >
      <JobProgress job={job} />
      {!isActive(job) && (
        <p>
          <ButtonLink href="/datasets/new" primary>
            Upload files again
          </ButtonLink>
        </p>
      )}
    </ImportPage>
  );
}
