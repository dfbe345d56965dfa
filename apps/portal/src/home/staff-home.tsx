import { formatPlural } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { ActionForm } from "../components/action-form.tsx";
import { Empty, Notice } from "../components/content.tsx";
import { ButtonLink, Card, Page, Tiles } from "../components/layout.tsx";
import { requireSignOff } from "../review/actions.ts";
import { RUN_LIST, RunTable } from "../runs/run-table.tsx";
import { SearchForm } from "../search/search-form.tsx";
import type { Query } from "../text/url.ts";

const OVERVIEW = graphql(
  `
    query Overview($after: String, $admin: Boolean!) {
      datasets {
        totalCount
      }
      published: runs(published: true) {
        totalCount
      }
      users @include(if: $admin) {
        totalCount
      }
      signOffRequired
      pending: corrections(state: PENDING) @include(if: $admin) {
        totalCount
      }
      recent: runs(first: 10, after: $after) {
        ...RunList
      }
    }
  `,
  [RUN_LIST],
);

function SignOffRule({ required }: { required: boolean }): ReactNode {
  return (
    <Card
      title="Sign-off"
      description={
        required
          ? "A run is published only after a reviewer has signed it off."
          : "A run can be published without a reviewer's sign-off."
      }
    >
      <ActionForm
        action={requireSignOff}
        submit={required ? "Stop requiring it" : "Require a sign-off"}
        values={{ required: String(!required) }}
      />
    </Card>
  );
}

export async function StaffHome({ query }: { query: Query }): Promise<ReactNode> {
  const admin = await hasPermission("user:manage");
  const { datasets, published, users, pending, signOffRequired, recent } = await executeQuery(OVERVIEW, {
    after: query.after,
    admin,
  });
  return (
    <Page
      title="Overview"
      description={
        admin
          ? "The steps of a year, from your files to each school's report."
          : "Every figure can be explained, recomputed and traced to its source file."
      }
      actions={
        !admin &&
        (await hasPermission("run:start")) && (
          <>
            <ButtonLink href="/studies/new">Start a study</ButtonLink>
            <ButtonLink href="/runs/new" primary>
              Start a run
            </ButtonLink>
          </>
        )
      }
    >
      {pending && pending.totalCount > 0 && (
        <Notice tone="caution">
          <a href="/corrections?state=PENDING">{formatPlural(pending.totalCount, "correction")} to decide</a>
        </Notice>
      )}
      {users && (
        <Tiles
          tiles={[
            {
              label: "1. Upload files",
              href: "/datasets/new",
              description: `${formatPlural(datasets.totalCount, "dataset")} stored`,
            },
            {
              label: "2. Release results",
              href: "/releases",
              description: `${formatPlural(published.totalCount, "run")} published`,
            },
            {
              label: "3. Add users",
              href: "/users",
              description: `${formatPlural(users.totalCount, "user")} in all`,
            },
            {
              label: "4. Hear appeals",
              href: "/corrections",
              description: `${formatPlural(pending?.totalCount ?? 0, "request")} pending`,
            },
          ]}
        />
      )}
      <Card title="Find a report">
        <SearchForm />
      </Card>
      <Card title="Latest runs and studies">
        <RunTable
          title="Latest work"
          page={recent}
          query={query}
          empty={<Empty title="Nothing has been run yet" />}
        />
      </Card>
      {admin && <SignOffRule required={signOffRequired} />}
    </Page>
  );
}
