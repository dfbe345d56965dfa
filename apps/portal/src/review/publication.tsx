import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { formatDatasetName } from "../text/dataset-names.ts";
import { ActionForm } from "../components/action-form.tsx";
import { Notice } from "../components/content.tsx";
import { CheckField, InputField } from "../components/fields.tsx";
import { ButtonLink, Card } from "../components/layout.tsx";
import { buildPath, buildQueryString } from "../text/url.ts";
import { publishRuns, signOff, withdrawRun } from "./actions.ts";
import { PUBLICATION, PublicationHistory } from "./publication-history.tsx";

const SERIES = graphql(`
  fragment Series on Run {
    id
    name
    subject
    variant
    dataset {
      familyId
      name
      version
    }
  }
`);

const RUN_PUBLICATION = graphql(
  `
    query RunPublication($id: ID!) {
      run(id: $id) {
        ...Series
        release {
          id
          name
        }
        publication {
          state
          supersededById
          ...PublicationRecord
        }
      }
      runs(published: true) {
        nodes {
          ...Series
        }
      }
      signOffRequired
    }
  `,
  [SERIES, PUBLICATION],
);

function Withdraw({ id }: { id: string }): ReactNode {
  return (
    <details>
      <summary>Withdraw this run</summary>
      <ActionForm action={withdrawRun} submit="Withdraw for good" variant="danger" values={{ id }}>
        <InputField
          label="Why it is withdrawn"
          name="reason"
          required
          hint="Schools lose it at once, and it cannot be published again. Schools read the reason, so name no student or teacher."
        />
      </ActionForm>
    </details>
  );
}

export async function PublicationCard({ id }: { id: string }): Promise<ReactNode> {
  const response = await executeQuery(RUN_PUBLICATION, { id });
  const { name, subject, variant, dataset, publication, release } = response.run ?? notFound();
  const { state, supersededById } = publication;
  const canPublish = await hasPermission("run:publish");
  const releaseLink = release && <a href={buildPath`/releases/${release.id}`}>{release.name}</a>;
  if (state === "DRAFT" && releaseLink)
    return (
      <Card title="Publication" description={<>This draft is published with the rest of {releaseLink}.</>} />
    );
  if (state !== "DRAFT") {
    return (
      <Card
        title="Publication"
        description={releaseLink && <>Part of {releaseLink}.</>}
        actions={state === "PUBLISHED" && <ButtonLink href="/search">See a school's report</ButtonLink>}
      >
        {supersededById && (
          <Notice tone="caution">
            <a href={buildPath`/runs/${supersededById}`}>A newer run</a> has replaced this one.{" "}
            <a href={`/runs/compare${buildQueryString({ before: id, after: supersededById })}`}>
              See what changed
            </a>
            .
          </Notice>
        )}
        <PublicationHistory publication={publication} />
        {canPublish && state !== "WITHDRAWN" && <Withdraw id={id} />}
      </Card>
    );
  }
  const publishedRuns = response.runs.nodes.filter(
    (run) => run.name === name && run.subject === subject && run.variant === variant,
  );
  const replaced = publishedRuns.find((run) => run.dataset?.familyId === dataset?.familyId);
  return (
    <Card
      title="Publication"
      description={`This is a draft, which no principal or teacher can see. Publishing first computes it again and checks its ratings.${response.signOffRequired ? " It also needs a reviewer's sign-off." : ""}`}
    >
      {replaced && (
        <Notice>
          It would replace <a href={buildPath`/runs/${replaced.id}`}>the published run</a>.{" "}
          <a href={`/runs/compare${buildQueryString({ before: replaced.id, after: id })}`}>
            See what would change
          </a>
          .
        </Notice>
      )}
      {canPublish && (
        <ActionForm action={publishRuns} submit="Publish to schools" variant="primary" values={{ ids: id }}>
          {publishedRuns.map(
            (run) =>
              run !== replaced &&
              run.dataset && (
                <CheckField
                  key={run.id}
                  name="supersedes"
                  value={run.id}
                  label={`Also replace the published run on ${formatDatasetName(run.dataset)}`}
                />
              ),
          )}
        </ActionForm>
      )}
      {(await hasPermission("run:review")) && (
        <ActionForm action={signOff} submit="Sign off" variant="primary" values={{ id }}>
          <InputField label="What you reviewed" name="text" />
        </ActionForm>
      )}
    </Card>
  );
}
