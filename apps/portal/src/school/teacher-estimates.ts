import { loadAllNodes } from "@chalkline/api-client";
import { executeQuery } from "../api/client.ts";
import { graphql, type VariablesOf } from "../api/graphql.ts";
import { ESTIMATE, type Estimate } from "../reports/fragments.ts";

const TEACHER_ESTIMATES = graphql(
  `
    query TeacherEstimates($schoolId: ID!, $runId: ID!, $filter: EstimateFilter, $after: String) {
      estimates(runId: $runId, schoolId: $schoolId, filter: $filter, first: 500, after: $after) {
        nodes {
          ...EstimateFigures
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  `,
  [ESTIMATE],
);

export function loadTeacherEstimates(variables: VariablesOf<typeof TEACHER_ESTIMATES>): Promise<Estimate[]> {
  return loadAllNodes(
    async (after) => (await executeQuery(TEACHER_ESTIMATES, { ...variables, after })).estimates,
  );
}
