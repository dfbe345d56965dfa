import { formatCount, formatPercent } from "@chalkline/reports/format";
import { hasSection, orderPeriods } from "@chalkline/reports/selection";
import { formatPeriodName, LEVEL_ORDER, LEVELS } from "@chalkline/reports/wording";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { tryOperation, executeQuery } from "../api/client.ts";
import { graphql, type VariablesOf } from "../api/graphql.ts";
import { Empty, Notice, Stats } from "../components/content.tsx";
import { Filters, InputField, SelectField } from "../components/fields.tsx";
import { PagedTable } from "../components/paged-table.tsx";
import { buildEstimateColumns, PERIOD_COLUMN, buildUnitColumn } from "../reports/columns.tsx";
import { ESTIMATE, REPORT, type Period } from "../reports/fragments.ts";
import { ReportLabels } from "../reports/labels.tsx";
import type { Query } from "../text/url.ts";

const RUN_PERIODS = graphql(
  `
    query RunPeriods($id: ID!) {
      run(id: $id) {
        ...Report
        downloadPath
      }
    }
  `,
  [REPORT],
);

const RUN_ESTIMATES = graphql(
  `
    query RunEstimates(
      $id: ID!
      $schoolId: ID
      $filter: EstimateFilter
      $orderBy: [EstimateSort!]
      $after: String
    ) {
      estimates(
        runId: $id
        schoolId: $schoolId
        filter: $filter
        orderBy: $orderBy
        first: 50
        after: $after
      ) {
        totalCount
        pageInfo {
          hasNextPage
          endCursor
        }
        levels {
          level
          count
        }
        nodes {
          ...EstimateFigures
        }
      }
    }
  `,
  [ESTIMATE],
);

const ORDERS = [
  { value: "id", label: "Id", orderBy: [{ field: "UNIT_ID" }] },
  { value: "highest", label: "Highest growth", orderBy: [{ field: "ESTIMATE", direction: "DESC" }] },
  { value: "lowest", label: "Lowest growth", orderBy: [{ field: "ESTIMATE" }] },
  { value: "students", label: "Most students", orderBy: [{ field: "STUDENTS", direction: "DESC" }] },
  { value: "reliability", label: "Least reliable", orderBy: [{ field: "RELIABILITY" }] },
] satisfies { value: string; label: string; orderBy: VariablesOf<typeof RUN_ESTIMATES>["orderBy"] }[];

function getPeriodKey({ span, year }: Period): string {
  return [span.toLowerCase(), year].filter(Boolean).join("-");
}

export async function RunEstimates({ id, query }: { id: string; query: Query }): Promise<ReactNode> {
  const run = (await executeQuery(RUN_PERIODS, { id })).run ?? notFound();
  const periods = orderPeriods(run.periods);
  const period =
    periods.find((each) => getPeriodKey(each) === query.period) ??
    (query.period === "any" ? undefined : periods.at(0));
  const level = LEVEL_ORDER.find((each) => each === query.level);
  const { orderBy } = ORDERS.find(({ value }) => value === query.order) ?? ORDERS[0];
  const filter = { ...period, search: query.search, levels: level && [level] };
  const { data, problem } = await tryOperation(RUN_ESTIMATES, {
    id,
    schoolId: query.school,
    filter,
    orderBy,
    after: query.after,
  });
  return (
    <div className="card stack">
      <Filters>
        <InputField label="Name or id" name="search" type="search" defaultValue={query.search} />
        <InputField label="School id" name="school" defaultValue={query.school} />
        <SelectField
          label="Period"
          name="period"
          defaultValue={period ? getPeriodKey(period) : "any"}
          options={[
            ...periods.map((each) => ({ value: getPeriodKey(each), label: formatPeriodName(each) })),
            { value: "any", label: "Any" },
          ]}
        />
        <SelectField
          label="Level"
          name="level"
          blank="Any"
          defaultValue={level}
          options={LEVEL_ORDER.map((value) => ({ value, label: LEVELS[value].label }))}
        />
        <SelectField label="Order" name="order" defaultValue={query.order} options={ORDERS} />
      </Filters>
      <ReportLabels report={run} />
      {data ? (
        <>
          {data.estimates.totalCount > 0 && (
            <Stats
              items={data.estimates.levels.map((at) => ({
                label: LEVELS[at.level].label,
                value: formatCount(at.count),
                note: formatPercent(at.count / data.estimates.totalCount),
              }))}
            />
          )}
          <PagedTable
            title="Estimates"
            page={data.estimates}
            query={query}
            columns={[
              buildUnitColumn(run.unitKind),
              { ...PERIOD_COLUMN, priority: period?.span === "YEAR" || !period ? undefined : "download" },
              ...buildEstimateColumns(run),
            ]}
            downloadHref={run.downloadPath}
            downloadLabel="Download the whole run as CSV"
            empty={
              <Empty
                title={
                  hasSection(run, "projection")
                    ? "This run projects students' scores, and rates no teacher or school"
                    : "No estimate matches these filters"
                }
              />
            }
          />
        </>
      ) : (
        <Notice tone="problem">{problem}</Notice>
      )}
    </div>
  );
}
