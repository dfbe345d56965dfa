import { formatCount, formatDecimal, formatSigned } from "@chalkline/reports/format";
import { computeDisplayedChange } from "@chalkline/reports/selection";
import { formatPeriodName } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Empty, Stats } from "../components/content.tsx";
import { PagedTable } from "../components/paged-table.tsx";
import type { Column } from "../components/table-data.ts";
import { EstimateLink } from "../reports/columns.tsx";
import { LevelLabel } from "../reports/level.tsx";
import type { Query } from "../text/url.ts";

export const DIFFERENCE_COUNTS = graphql(`
  fragment DifferenceCounts on EstimateDifferences {
    matched
    added
    removed
    moved
    levelChanges
    largestChange
    correlation
  }
`);

export const ESTIMATE_CHANGES = graphql(`
  fragment EstimateChanges on EstimateChangeConnection {
    totalCount
    pageInfo {
      hasNextPage
      endCursor
    }
    nodes {
      unitId
      unitName
      span
      year
      grade
      change
      before {
        id
        estimate
        level
      }
      after {
        id
        estimate
        level
      }
    }
  }
`);

type Change = ResultOf<typeof ESTIMATE_CHANGES>["nodes"][number];

export function DifferenceCounts({
  differences,
}: {
  differences: ResultOf<typeof DIFFERENCE_COUNTS>;
}): ReactNode {
  const { matched, added, removed, moved, levelChanges, largestChange, correlation } = differences;
  return (
    <Stats
      items={[
        {
          label: "Estimates that move",
          value: formatCount(moved),
          note: `Of ${formatCount(matched)} in both`,
        },
        { label: "Change level", value: formatCount(levelChanges) },
        { label: "Largest change", value: formatDecimal(largestChange, 3), note: "Standard deviations" },
        { label: "Correlation", value: formatDecimal(correlation, 3) },
        { label: "New estimates", value: formatCount(added), note: `${formatCount(removed)} are gone` },
      ]}
    />
  );
}

function buildSideColumns(side: "before" | "after", header: string): Column<Change>[] {
  return [
    {
      header,
      numeric: true,
      value: (change) => change[side]?.estimate,
      cell: ({ [side]: shown }) =>
        shown &&
        (shown.id ? <EstimateLink estimate={{ ...shown, id: shown.id }} /> : formatSigned(shown.estimate)),
    },
    {
      header: `Level ${side}`,
      priority: "secondary",
      value: (change) => change[side]?.level,
      cell: ({ [side]: shown }) => shown && <LevelLabel level={shown.level} />,
    },
  ];
}

/** The difference of the displayed estimates. */
function formatChange({ before, after, change }: Change): string {
  if (before?.estimate == null || after?.estimate == null) return formatSigned(change);
  const displayed = computeDisplayedChange(before.estimate, after.estimate);
  return displayed === 0 && change !== 0 ? "under 0.01" : formatSigned(displayed);
}

export const CHANGE_COLUMNS: readonly Column<Change>[] = [
  { header: "Unit", value: ({ unitId, unitName }) => unitName ?? unitId },
  { header: "Period", value: formatPeriodName },
  ...buildSideColumns("before", "Before"),
  ...buildSideColumns("after", "After"),
  { header: "Change", value: (row) => row.change, numeric: true, cell: formatChange },
];

interface ChangeTableProps {
  readonly title: string;
  readonly page: ResultOf<typeof ESTIMATE_CHANGES>;
  readonly query: Query;
  readonly cursorName?: string;
  readonly downloadHref?: string;
}

export function ChangeTable(table: ChangeTableProps): ReactNode {
  return <PagedTable {...table} columns={CHANGE_COLUMNS} empty={<Empty title="No such estimate" />} />;
}
