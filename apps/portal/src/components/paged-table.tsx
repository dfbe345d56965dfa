import type { Connection } from "@chalkline/api-client";
import { formatCount } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { buildQueryString, type Query } from "../text/url.ts";
import { slugify } from "./table-data.ts";
import { Table, type TableProps } from "./table.tsx";

interface PagedTableProps<Row> extends Omit<TableProps<Row>, "rows" | "footer"> {
  readonly page: Connection<Row> & { readonly totalCount: number };
  readonly query: Query;
  /** The query parameter that holds the cursor, for a page with several paged tables. */
  readonly cursorName?: string;
}

/** One page of a GraphQL connection, with its cursor in the query string. A part of a table is never downloaded. */
export function PagedTable<Row>({
  page,
  query,
  cursorName = "after",
  ...table
}: PagedTableProps<Row>): ReactNode {
  const { nodes, totalCount, pageInfo } = page;
  const partial = nodes.length < totalCount;
  const buildPageHref = (cursor: string | null): string =>
    `${buildQueryString(query, { [cursorName]: cursor })}#${slugify(table.title)}`;
  const pager = (
    <>
      <span>
        Showing {formatCount(nodes.length)} of {formatCount(totalCount)}
      </span>
      {query[cursorName] && <a href={buildPageHref(null)}>First page</a>}
      {pageInfo.hasNextPage && (
        <a href={buildPageHref(pageInfo.endCursor)} rel="next">
          Next page
        </a>
      )}
    </>
  );
  return (
    <Table
      rows={nodes}
      footer={partial && pager}
      {...table}
      downloadHref={table.downloadHref ?? (partial ? null : undefined)}
    />
  );
}
