import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { ButtonLink } from "../components/layout.tsx";
import { CALIBRATION } from "./calibration.tsx";

const PROJECTION_RUNS = graphql(
  `
    query ProjectionRuns($runId: ID) {
      projectionRuns(runId: $runId) {
        runId
        subject
        simulated
        likelyFrom
        unlikelyBelow
        summary {
          ...ProjectionFigures
        }
      }
    }
  `,
  [CALIBRATION],
);

export type ProjectionRun = ResultOf<typeof PROJECTION_RUNS>["projectionRuns"][number];

/** The published projection runs, or only `runId`. */
export async function loadProjectionRuns(runId?: string): Promise<ProjectionRun[]> {
  return (await executeQuery(PROJECTION_RUNS, { runId })).projectionRuns;
}

/** Shown once projections are published. `unitPath` is the page of a school or teacher. */
export async function ProjectionsLink({ unitPath }: { unitPath: string }): Promise<ReactNode> {
  if ((await loadProjectionRuns()).length === 0) return null;
  return <ButtonLink href={`${unitPath}/projections`}>Students' projections</ButtonLink>;
}
