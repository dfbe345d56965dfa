import type { ReactNode } from "react";
import { executeQuery } from "../../../api/client.ts";
import { graphql } from "../../../api/graphql.ts";
import { requireViewer } from "../../../api/viewer.ts";
import { ActionForm } from "../../../components/action-form.tsx";
import { Empty } from "../../../components/content.tsx";
import { InputField, SelectField } from "../../../components/fields.tsx";
import { ButtonLink, Card, Choices, Page } from "../../../components/layout.tsx";
import { loadDatasetOptions } from "../../../datasets/choices.ts";
import { createRelease } from "../../../releases/actions.ts";
import { PlanFields } from "../../../releases/plan-fields.tsx";
import type { Plan } from "../../../releases/plan.ts";
import { MODELS } from "../../../runs/models.ts";
import { buildQueryString, parseRouteParams, type Query, type RouteProps } from "../../../text/url.ts";

const SAVED_PLAN = graphql(`
  query SavedPlan($id: ID!) {
    dataset(id: $id) {
      savedPlan
    }
  }
`);

async function ReleaseForm({ query }: { query: Query }): Promise<ReactNode> {
  const families = Map.groupBy(await loadDatasetOptions(), ({ familyId }) => familyId);
  const versions = families.get(query.dataset ?? "") ?? families.values().next().value;
  if (!versions) {
    return (
      <Empty
        title="There is no dataset yet"
        action={<ButtonLink href="/datasets/new">Import files</ButtonLink>}
      />
    );
  }
  const [latest] = versions;
  const [{ models }, { dataset }] = await Promise.all([
    executeQuery(MODELS, {}),
    executeQuery(SAVED_PLAN, { id: latest.value }),
  ]);
  const savedPlan = (dataset?.savedPlan ?? {}) as Plan;
  const hasSavedPlan = savedPlan.models !== undefined || Object.keys(savedPlan.settings ?? {}).length > 0;
  const usesSavedPlan = hasSavedPlan && query.plan !== "default";
  const datasetLinks = [...families].map(([familyId, [{ name }]]) => ({
    label: name,
    href: buildQueryString({ dataset: familyId }),
    current: familyId === latest.familyId,
  }));
  const planLinks = [
    {
      label: "The last release's plan",
      href: buildQueryString(query, { plan: null }),
      current: usesSavedPlan,
    },
    {
      label: "The default plan",
      href: buildQueryString(query, { plan: "default" }),
      current: !usesSavedPlan,
    },
  ];
  return (
    <Card title="The plan" description="It is saved for the next release of this dataset.">
      <div className="row">
        <Choices label="Datasets" links={datasetLinks} />
        {hasSavedPlan && <Choices label="Start from" links={planLinks} />}
      </div>
      <ActionForm action={createRelease} submit="Start" variant="primary">
        <div className="fields">
          <InputField
            label="Name"
            name="name"
            required
            hint="Schools see it, so name the year, as in “2025–26 results”."
          />
          <SelectField label="Dataset" name="datasetId" options={versions} />
        </div>
        <PlanFields models={models} plan={usesSavedPlan ? savedPlan : {}} />
      </ActionForm>
    </Card>
  );
}

export default async function NewReleasePage(props: RouteProps): Promise<ReactNode> {
  await requireViewer("run:publish");
  return (
    <Page
      title="Prepare a release"
      description="Every run of the plan is computed and checked. Schools see nothing until you publish it."
      parents={[{ label: "Releases", href: "/releases" }]}
    >
      <ReleaseForm query={(await parseRouteParams(props)).query} />
    </Page>
  );
}
