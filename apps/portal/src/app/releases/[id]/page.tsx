import { formatTimestamp } from "@chalkline/reports/format";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../../../api/client.ts";
import { graphql } from "../../../api/graphql.ts";
import { hasPermission } from "../../../api/viewer.ts";
import { ActionForm } from "../../../components/action-form.tsx";
import { Facts } from "../../../components/content.tsx";
import { ButtonLink, Card, DownloadLink, Page } from "../../../components/layout.tsx";
import { enterView } from "../../../releases/actions.ts";
import { DraftCard, PreviewCard, PublishedControls } from "../../../releases/controls.tsx";
import { RELEASE_ENTRY, ReleaseEntries } from "../../../releases/entries.tsx";
import { AMENDMENT, RELEASE_EVENT, ReleaseHistory } from "../../../releases/history.tsx";
import type { Plan } from "../../../releases/plan.ts";
import { describeAppeals, RELEASE_SUMMARY, ReleaseBadge } from "../../../releases/summary.tsx";
import { SimulatedBadge } from "../../../reports/labels.tsx";
import { JOB, JobProgress } from "../../../runs/job-progress.tsx";
import { describeSettings } from "../../../settings/describe.ts";
import { formatDatasetName } from "../../../text/dataset-names.ts";
import { buildPath, parseRouteParams, type RouteProps } from "../../../text/url.ts";

const RELEASE = graphql(
  `
    query ReleasePage($id: ID!, $canInspect: Boolean!, $canReadNotes: Boolean!) {
      release(id: $id) {
        ...ReleaseSummary
        runs {
          simulated
        }
        dataset @include(if: $canInspect) {
          id
          name
          version
        }
        plan @include(if: $canInspect)
        job @include(if: $canInspect) {
          ...JobStatus
        }
        entries @include(if: $canInspect) {
          ...ReleaseEntryFields
        }
        amendments @include(if: $canInspect) {
          ...AmendmentFields
        }
        history @include(if: $canReadNotes) {
          ...ReleaseEventFields
        }
      }
      signOffRequired @include(if: $canReadNotes)
    }
  `,
  [RELEASE_SUMMARY, JOB, RELEASE_ENTRY, AMENDMENT, RELEASE_EVENT],
);

export default async function ReleasePage(props: RouteProps<"id">): Promise<ReactNode> {
  const { id } = await parseRouteParams(props);
  const [canInspect, canReadNotes, canPublish] = await Promise.all(
    ["run:inspect", "note:read", "run:publish"].map(hasPermission),
  );
  const response = await executeQuery(RELEASE, { id, canInspect, canReadNotes });
  const release = response.release ?? notFound();
  const { state, publishedAt, dataset, job, entries, history, amendments } = release;
  const settingsText = describeSettings((release.plan as Plan | null | undefined)?.settings ?? {});
  const isVisibleToSchools = state === "PUBLISHED" || state === "SUPERSEDED";
  return (
    <Page
      title={release.name}
      description={
        dataset && (
          <>
            From <a href={buildPath`/datasets/${dataset.id}`}>{formatDatasetName(dataset)}</a>
            {settingsText && `, with ${settingsText}`}.
          </>
        )
      }
      parents={[{ label: "Releases", href: "/releases" }]}
      actions={
        <>
          <SimulatedBadge runs={release.runs} />
          <ReleaseBadge state={state} />
        </>
      }
    >
      {job && <JobProgress job={job} />}
      {publishedAt !== null && (
        <Card
          title="Publication"
          actions={
            state === "PUBLISHED" &&
            !canInspect && (
              <ButtonLink href="/" primary>
                See the results
              </ButtonLink>
            )
          }
        >
          <Facts
            items={[
              { label: "Published", value: formatTimestamp(publishedAt) },
              { label: "Appeals", value: describeAppeals(release) },
            ]}
          />
          {state === "SUPERSEDED" && (
            <ActionForm action={enterView} submit="Read this release" variant="primary" values={{ id }} />
          )}
          <ReleaseHistory events={history ?? []} amendments={amendments ?? []} />
          {canPublish && isVisibleToSchools && <PublishedControls id={id} />}
        </Card>
      )}
      {(isVisibleToSchools || state === "DRAFT") && (
        <Card
          title="PDF reports"
          description="One for each district, school and teacher that you may see. Each is also on its own page."
        >
          <div className="row">
            <DownloadLink href={buildPath`/downloads/releases/${id}/reports.tar`}>
              All PDF reports, as a tar archive
            </DownloadLink>
          </div>
        </Card>
      )}
      {canPublish && isVisibleToSchools && entries && entries.length > 0 && (
        <Card
          title="Public file"
          description="Districts, schools and student groups, for report cards. Groups under 10 students are suppressed."
        >
          <div className="row">
            <DownloadLink href={buildPath`/downloads/releases/${id}/public.csv`}>
              Public file, CSV
            </DownloadLink>
            <DownloadLink href={buildPath`/downloads/releases/${id}/public.parquet`}>
              Public file, Parquet
            </DownloadLink>
          </div>
        </Card>
      )}
      {entries && entries.length > 0 && <ReleaseEntries entries={entries} />}
      {canPublish && (isVisibleToSchools || state === "DRAFT") && <PreviewCard id={id} />}
      {state === "DRAFT" && canReadNotes && (
        <DraftCard
          id={id}
          signOff={history?.find(({ change }) => change === "SIGNED_OFF")}
          signOffRequired={response.signOffRequired ?? false}
        />
      )}
    </Page>
  );
}
