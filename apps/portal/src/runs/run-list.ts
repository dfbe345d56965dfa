import { loadAllNodes } from "@chalkline/api-client";
import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { createCsvResponse } from "../components/csv-response.ts";
import { parseRequestQuery, type Query } from "../text/url.ts";
import { RUN_COLUMNS, RUN_LIST } from "./run-table.tsx";

const RUNS = graphql(
  `
    query Runs(
      $kind: RunKind
      $name: String
      $subject: String
      $datasetId: ID
      $published: Boolean
      $after: String
    ) {
      runs(
        kind: $kind
        name: $name
        subject: $subject
        datasetId: $datasetId
        published: $published
        first: 50
        after: $after
      ) {
        ...RunList
      }
    }
  `,
  [RUN_LIST],
);

type RunKind = "MODEL" | "STUDY";

/** One page of the runs or studies that match the filters in `query`. */
export async function loadRunPage(kind: RunKind, query: Query): Promise<ResultOf<typeof RUNS>["runs"]> {
  const { model, study, subject, dataset, published, after } = query;
  const variables = {
    kind,
    name: model ?? study,
    subject,
    datasetId: dataset,
    published: published ? published === "yes" : null,
    after,
  };
  return (await executeQuery(RUNS, variables)).runs;
}

export function createRunListRoute(kind: RunKind, title: string): (request: Request) => Promise<Response> {
  return async (request) => {
    const query = parseRequestQuery(request);
    const runs = await loadAllNodes((after) => loadRunPage(kind, { ...query, after: after ?? undefined }));
    return createCsvResponse(title, RUN_COLUMNS, runs);
  };
}
