import { loadAllNodes } from "@chalkline/api-client";
import { formatNumber, formatPercent } from "@chalkline/reports/format";
import { notFound } from "next/navigation";
import { Suspense, type ReactNode } from "react";
import { executeQuery, tryOperation } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { Loading, Notice } from "../components/content.tsx";
import { createCsvResponse } from "../components/csv-response.ts";
import { Card, Choices } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";
import {
  CHANGE_COLUMNS,
  ChangeTable,
  DIFFERENCE_COUNTS,
  DifferenceCounts,
  ESTIMATE_CHANGES,
} from "../research/differences.tsx";
import { formatRunName } from "../runs/status.tsx";
import { buildQueryString, type Query } from "../text/url.ts";
import { type Correction, describeChange } from "./listing.tsx";

const PREVIEW = graphql(
  `
    query PreviewCorrections(
      $ids: [ID!]!
      $runId: ID
      $scope: AmendmentScope
      $first: Int = 15
      $after: String
    ) {
      previewCorrections(ids: $ids, runId: $runId, scope: $scope) {
        amends
        presentValues
        run {
          id
        }
        runs {
          id
          title
          subject
          variant
        }
        differences {
          ...DifferenceCounts
          changes(first: $first, after: $after) {
            ...EstimateChanges
          }
        }
      }
    }
  `,
  [DIFFERENCE_COUNTS, ESTIMATE_CHANGES],
);

interface PreviewProps {
  readonly corrections: readonly Correction[];
  readonly query: Query;
}

const SCOPES = [
  { scope: "OWN", label: "Those whose own rows change" },
  { scope: "ALL", label: "Everyone" },
] as const;

export function getScope(query: Query): "OWN" | "ALL" {
  return query.scope === "ALL" ? "ALL" : "OWN";
}

/** Every estimate of one run that the corrections in `query.ids` would move. */
export async function downloadPreview(query: Query): Promise<Response> {
  const variables = {
    ids: query.ids?.split(",") ?? [],
    scope: getScope(query),
    runId: query.run,
    first: 1000,
  };
  let runName = "";
  const changes = await loadAllNodes(async (after) => {
    const { run, runs, differences } =
      (await executeQuery(PREVIEW, { ...variables, after })).previewCorrections ?? notFound();
    runName = formatRunName(runs.find(({ id }) => id === run.id) ?? notFound());
    return differences.changes;
  });
  return createCsvResponse(`${runName}: estimates that would move`, CHANGE_COLUMNS, changes);
}

function describePresentValue({ change }: Correction, value: number | null): string {
  if (change?.kind === "SCORE") return value === null ? "No score" : `A score of ${formatNumber(value)}`;
  return value === null ? "Not linked to this teacher" : `A share of ${formatPercent(value)}`;
}

async function Effects({ corrections, query }: PreviewProps): Promise<ReactNode> {
  const ids = corrections.map(({ id }) => id);
  const scope = getScope(query);
  const { data, problem } = await tryOperation(PREVIEW, { ids, scope, runId: query.run, after: query.after });
  if (!data?.previewCorrections)
    return (
      <Notice tone="problem" title="This change cannot be made">
        {problem}
      </Notice>
    );
  const { run, runs, amends, presentValues, differences } = data.previewCorrections;
  const links = runs.map((each) => ({
    label: [formatRunName(each), each.variant].filter(Boolean).join(", "),
    href: buildQueryString(query, { run: each.id, after: null }),
    current: each.id === run.id,
  }));
  return (
    <Card
      title="What accepting would do"
      description={
        amends
          ? "What schools see now, beside what they would see as soon as you accept. The largest moves come first."
          : "These results are not published, so accepting makes a new draft."
      }
    >
      <Table
        title="Rows to change"
        rows={corrections.map((correction, index) => ({ correction, value: presentValues[index] }))}
        columns={[
          { header: "Request", value: ({ correction }) => describeChange(correction) },
          {
            header: "On record now",
            value: ({ correction, value }) => describePresentValue(correction, value),
          },
        ]}
      />
      {amends && (
        <div className="row">
          New figures for
          <Choices
            label="New figures for"
            links={SCOPES.map((each) => ({
              label: each.label,
              href: buildQueryString(query, { scope: each.scope, run: null, after: null }),
              current: each.scope === scope,
            }))}
          />
        </div>
      )}
      <div className="row">
        <Choices label="Run" links={links} />
      </div>
      <DifferenceCounts differences={differences} />
      <ChangeTable
        title="Estimates that would move"
        page={differences.changes}
        query={query}
        downloadHref={`/corrections/preview.csv${buildQueryString({ ids: ids.join(), scope, run: run.id })}`}
      />
    </Card>
  );
}

export function Preview(props: PreviewProps): ReactNode {
  return (
    <Suspense fallback={<Loading>Fitting the model with the change…</Loading>}>
      <Effects {...props} />
    </Suspense>
  );
}
