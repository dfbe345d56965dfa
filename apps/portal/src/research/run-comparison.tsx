import { loadAllNodes } from "@chalkline/api-client";
import { formatIdentifier, formatSchoolYear, formatSigned } from "@chalkline/reports/format";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery, tryOperation } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { RUN_REFERENCE } from "../api/run-references.ts";
import { Empty, Notice } from "../components/content.tsx";
import { createCsvResponse } from "../components/csv-response.ts";
import { Card, Choices } from "../components/layout.tsx";
import { PagedTable } from "../components/paged-table.tsx";
import type { Column } from "../components/table-data.ts";
import { Table } from "../components/table.tsx";
import { formatRunName } from "../runs/status.tsx";
import { describeSettingValue } from "../settings/describe.ts";
import { buildQueryString, type Query } from "../text/url.ts";
import {
  CHANGE_COLUMNS,
  ChangeTable,
  DIFFERENCE_COUNTS,
  DifferenceCounts,
  ESTIMATE_CHANGES,
} from "./differences.tsx";

const COMPARISON = graphql(
  `
    query CompareRuns(
      $beforeId: ID!
      $afterId: ID!
      $levelChanged: Boolean
      $changesFrom: String
      $ratingsFrom: String
      $changeCount: Int = 25
      $ratingCount: Int = 25
    ) {
      compareRuns(beforeId: $beforeId, afterId: $afterId) {
        inputs {
          part
          name
          before
          after
        }
        differences {
          ...DifferenceCounts
          changes(first: $changeCount, after: $changesFrom, levelChanged: $levelChanged) {
            ...EstimateChanges
          }
          ratings(first: $ratingCount, after: $ratingsFrom) {
            totalCount
            pageInfo {
              hasNextPage
              endCursor
            }
            nodes {
              unitId
              unitName
              fromYear
              toYear
              before
              after
              restatedInputs
              reestimatedVariances
              newYears
            }
          }
        }
      }
    }
  `,
  [DIFFERENCE_COUNTS, ESTIMATE_CHANGES],
);

const RATING_PARTS = [
  ["before", "Before"],
  ["restatedInputs", "Restated inputs"],
  ["reestimatedVariances", "New variances"],
  ["newYears", "New years"],
  ["after", "After"],
] as const;

type Comparison = ResultOf<typeof COMPARISON>["compareRuns"];
type RatingChange = Comparison["differences"]["ratings"]["nodes"][number];

const RATING_COLUMNS: readonly Column<RatingChange>[] = [
  { header: "Unit", value: ({ unitId, unitName }) => unitName ?? unitId },
  {
    header: "Rated to",
    priority: "secondary",
    value: ({ fromYear, toYear }) => [...new Set([fromYear, toYear])].map(formatSchoolYear).join(", then "),
  },
  ...RATING_PARTS.map(([part, header]): Column<RatingChange> => ({
    header,
    value: (row) => row[part],
    format: (value) => formatSigned(value, 3),
  })),
];

function formatInput({ part, name }: Comparison["inputs"][number], value: string | null): string | null {
  return value !== null && part === "SETTINGS" && name !== "model" ? describeSettingValue(value) : value;
}

/** The whole of the table that `query.table` names, for the runs `query.before` and `query.after`. */
export async function downloadComparison({ before = "", after = "", show, table }: Query): Promise<Response> {
  const loadDifferences = async (cursors: {
    changesFrom?: string | null;
    ratingsFrom?: string | null;
  }): Promise<Comparison["differences"]> => {
    const variables = {
      beforeId: before,
      afterId: after,
      levelChanged: show === "levels" || null,
      ...cursors,
    };
    const sizes = table === "ratings" ? { ratingCount: 1000 } : { changeCount: 1000 };
    return (await executeQuery(COMPARISON, { ...variables, ...sizes })).compareRuns.differences;
  };
  const names = await Promise.all(
    [before, after].map(async (id) =>
      formatRunName((await executeQuery(RUN_REFERENCE, { id })).run ?? notFound()),
    ),
  );
  const runNames = [...new Set(names)].join(" to ");
  if (table === "ratings") {
    const ratings = await loadAllNodes(
      async (ratingsFrom) => (await loadDifferences({ ratingsFrom })).ratings,
    );
    return createCsvResponse(`${runNames}: parts of each change`, RATING_COLUMNS, ratings);
  }
  const changes = await loadAllNodes(async (changesFrom) => (await loadDifferences({ changesFrom })).changes);
  return createCsvResponse(`${runNames}: changed estimates`, CHANGE_COLUMNS, changes);
}

interface RunComparisonProps {
  readonly beforeId: string;
  readonly afterId: string;
  readonly query: Query;
}

export async function RunComparison({ beforeId, afterId, query }: RunComparisonProps): Promise<ReactNode> {
  const { show, changesFrom, ratingsFrom } = query;
  const levelChanged = show === "levels" || null;
  const variables = { beforeId, afterId, levelChanged, changesFrom, ratingsFrom };
  const { data, problem } = await tryOperation(COMPARISON, variables);
  if (!data) return <Notice tone="problem">{problem}</Notice>;
  const { inputs, differences } = data.compareRuns;
  const { changes, ratings } = differences;
  const buildFilterHref = (value: string | null): string =>
    `${buildQueryString(query, { show: value, changesFrom: null })}#moved`;
  const buildDownloadHref = (table: string): string =>
    `/runs/compare/table.csv${buildQueryString({ before: beforeId, after: afterId, show, table })}`;
  return (
    <>
      <Card title="What differs in data, settings and engine">
        <Table
          title="Differences in the inputs"
          rows={inputs}
          empty={<Empty title="Nothing differs">The runs have the same data, settings and engine.</Empty>}
          columns={[
            {
              header: "What",
              value: ({ part, name }) => `${formatIdentifier(part)}: ${formatIdentifier(name).toLowerCase()}`,
            },
            {
              header: "Before",
              value: (row) => formatInput(row, row.before),
              cell: (row) => row.before && <code>{formatInput(row, row.before)}</code>,
            },
            {
              header: "After",
              value: (row) => formatInput(row, row.after),
              cell: (row) => row.after && <code>{formatInput(row, row.after)}</code>,
            },
          ]}
        />
      </Card>
      <Card
        id="moved"
        title="Who moved"
        description="The largest changes come first."
        actions={
          <Choices
            label="Changes to show"
            links={[
              { label: "All changes", href: buildFilterHref(null), current: !levelChanged },
              { label: "Changes of level", href: buildFilterHref("levels"), current: !!levelChanged },
            ]}
          />
        }
      >
        <DifferenceCounts differences={differences} />
        <ChangeTable
          title="Changed estimates"
          page={changes}
          query={query}
          cursorName="changesFrom"
          downloadHref={buildDownloadHref("changes")}
        />
      </Card>
      {ratings.totalCount > 0 && (
        <Card
          title="Why multi-year ratings changed"
          description="The three parts add up to the change exactly."
        >
          <PagedTable
            title="Parts of each change"
            page={ratings}
            query={query}
            cursorName="ratingsFrom"
            columns={RATING_COLUMNS}
            downloadHref={buildDownloadHref("ratings")}
          />
        </Card>
      )}
    </>
  );
}
