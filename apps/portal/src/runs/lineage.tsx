import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { Card } from "../components/layout.tsx";
import { LINEAGE, LineageGraph, RESULT_ORIGIN } from "../lineage/lineage-graph.tsx";

const RUN_LINEAGE = graphql(
  `
    query RunLineage($id: ID!) {
      run(id: $id) {
        ...ResultOrigin
        lineage {
          ...LineageSteps
        }
      }
    }
  `,
  [LINEAGE, RESULT_ORIGIN],
);

export async function RunLineage({ id }: { id: string }): Promise<ReactNode> {
  const run = (await executeQuery(RUN_LINEAGE, { id })).run ?? notFound();
  return (
    <Card
      title="From the source files to the results"
      description="Each step was recorded as it was taken. Open one to see its counts, settings and digests."
    >
      <LineageGraph lineage={run.lineage} run={run} />
    </Card>
  );
}
