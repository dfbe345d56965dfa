import { formatTimestamp } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { hasPermission } from "../api/viewer.ts";
import { buildPath, buildQueryString, type Query } from "../text/url.ts";
import { RUN_STATUS, RunBadge, formatRunName } from "./status.tsx";

const OTHER_RUNS = graphql(
  `
    query OtherRuns {
      runs(kind: MODEL, finished: true, published: false, first: 30) {
        nodes {
          ...RunStatus
          unitKind
          createdAt
        }
      }
    }
  `,
  [RUN_STATUS],
);

/** Links to one unit's estimates in draft and superseded runs, for viewers with `run:inspect`. */
export async function OtherRuns({
  filter,
  teachersOnly,
}: {
  filter: Query;
  teachersOnly?: boolean;
}): Promise<ReactNode> {
  if (!(await hasPermission("run:inspect"))) return null;
  const runs = (await executeQuery(OTHER_RUNS, {})).runs.nodes.filter(
    ({ unitKind }) => !teachersOnly || unitKind === "TEACHER",
  );
  return (
    runs.length > 0 && (
      <details className="card screen-only">
        <summary>Look in the latest drafts and past runs</summary>
        <ul className="stack tight">
          {runs.map((run) => (
            <li key={run.id}>
              <a href={buildPath`/runs/${run.id}/estimates` + buildQueryString(filter, { period: "any" })}>
                {formatRunName(run)}, {formatTimestamp(run.createdAt)}
              </a>{" "}
              <RunBadge run={run} />
            </li>
          ))}
        </ul>
      </details>
    )
  );
}
