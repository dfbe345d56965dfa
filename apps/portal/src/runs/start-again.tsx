import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { ButtonLink } from "../components/layout.tsx";
import { buildQueryString, type Query } from "../text/url.ts";

const EARLIER_RUN = graphql(`
  query EarlierRun($id: ID!) {
    run(id: $id) {
      name
      datasetId
      sourceRuns {
        id
      }
      settingValues {
        name
        value
      }
    }
  }
`);

/** The run that the `from` parameter names, if it is a run of the model or study `name`. */
export async function loadEarlierRun(
  query: Query,
  name: string,
): Promise<ResultOf<typeof EARLIER_RUN>["run"]> {
  const run = query.from ? (await executeQuery(EARLIER_RUN, { id: query.from })).run : null;
  return run?.name === name ? run : null;
}

/** Opens the form of a run or study with its settings filled in. */
export async function StartAgainLink({
  run,
}: {
  run: { id: string; kind: "MODEL" | "STUDY"; name: string };
}): Promise<ReactNode> {
  const href =
    run.kind === "MODEL"
      ? `/runs/new${buildQueryString({ model: run.name, from: run.id })}`
      : `/studies/new${buildQueryString({ study: run.name, from: run.id })}`;
  return (
    (await hasPermission("run:start")) && <ButtonLink href={href}>Start again with these settings</ButtonLink>
  );
}
