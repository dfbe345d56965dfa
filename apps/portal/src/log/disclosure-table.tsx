import { capitalise } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Empty } from "../components/content.tsx";
import { PagedTable } from "../components/paged-table.tsx";
import type { Column } from "../components/table-data.ts";
import type { Query } from "../text/url.ts";

export const DISCLOSURES = graphql(`
  fragment Disclosures on DisclosureConnection {
    totalCount
    pageInfo {
      hasNextPage
      endCursor
    }
    nodes {
      index
      time
      actor
      role
      purpose
      action
      seen
    }
  }
`);

export const RECORD_OF_DISCLOSURES = graphql(
  `
    query RecordOfDisclosures($teacherId: ID, $studentId: ID, $first: Int, $after: String) {
      disclosures(teacherId: $teacherId, studentId: $studentId, grouped: true, first: $first, after: $after) {
        ...Disclosures
      }
    }
  `,
  [DISCLOSURES],
);

export const DISCLOSURE_COLUMNS: readonly Column<ResultOf<typeof DISCLOSURES>["nodes"][number]>[] = [
  { header: "When", time: ({ time }) => time },
  { header: "Who", value: ({ actor }) => actor },
  { header: "Saw", value: ({ seen }) => capitalise(seen.join("; ")) },
  { header: "Role", value: ({ role }) => role && capitalise(role), priority: "secondary" },
  { header: "Purpose", value: ({ purpose }) => capitalise(purpose), priority: "secondary" },
  { header: "Action", value: ({ action }) => action, priority: "download" },
  { header: "Log entry", value: ({ index }) => index, numeric: true, priority: "secondary" },
];

export function DisclosureTable({
  page,
  query,
  downloadHref,
}: {
  downloadHref: string;
  page: ResultOf<typeof DISCLOSURES>;
  query: Query;
}): ReactNode {
  return (
    <PagedTable
      title="Viewings"
      page={page}
      query={query}
      empty={<Empty title="Nobody has seen this yet" />}
      columns={DISCLOSURE_COLUMNS}
      downloadHref={downloadHref}
    />
  );
}
