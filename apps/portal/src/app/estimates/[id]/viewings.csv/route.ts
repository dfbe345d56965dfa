import { loadAllNodes } from "@chalkline/api-client";
import { notFound } from "next/navigation";
import { executeQuery } from "../../../../api/client.ts";
import { graphql } from "../../../../api/graphql.ts";
import { createCsvResponse } from "../../../../components/csv-response.ts";
import { loadEstimateName } from "../../../../estimate/student-files.ts";
import { DISCLOSURE_COLUMNS, DISCLOSURES } from "../../../../log/disclosure-table.tsx";
import type { RouteProps } from "../../../../text/url.ts";

const VIEWINGS = graphql(
  `
    query EstimateViewings($id: ID!, $after: String) {
      estimate(id: $id) {
        views(first: 1000, after: $after) {
          ...Disclosures
        }
      }
    }
  `,
  [DISCLOSURES],
);

export async function GET(_: Request, { params }: Pick<RouteProps<"id">, "params">): Promise<Response> {
  const { id } = await params;
  const rows = await loadAllNodes(
    async (after) => (await executeQuery(VIEWINGS, { id, after })).estimate?.views ?? notFound(),
  );
  return createCsvResponse(`${await loadEstimateName(id)} viewings`, DISCLOSURE_COLUMNS, rows);
}
