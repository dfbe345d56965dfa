import { loadAllNodes } from "@chalkline/api-client";
import { formatUnitName } from "@chalkline/reports/wording";
import { notFound } from "next/navigation";
import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf, type VariablesOf } from "../api/graphql.ts";
import { ESTIMATE, REPORT, type Estimate, type Report } from "../reports/fragments.ts";

const UNIT_PAGE = graphql(
  `
    fragment UnitEstimatePage on EstimateConnection {
      nodes {
        ...EstimateFigures
        achievement
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  `,
  [ESTIMATE],
);

export type UnitEstimate = ResultOf<typeof UNIT_PAGE>["nodes"][number];

const RUN_ESTIMATES = graphql(
  `
    query UnitEstimates($runId: ID!, $filter: EstimateFilter, $after: String) {
      estimates(runId: $runId, filter: $filter, first: 500, after: $after) {
        ...UnitEstimatePage
      }
    }
  `,
  [UNIT_PAGE],
);

const DISTRICT_ESTIMATES = graphql(
  `
    query DistrictEstimates($runId: ID!, $filter: EstimateFilter, $after: String) {
      estimates: districtEstimates(runId: $runId, filter: $filter, first: 500, after: $after) {
        ...UnitEstimatePage
      }
    }
  `,
  [UNIT_PAGE],
);

const SCHOOL_ESTIMATES = graphql(
  `
    query DistrictSchoolEstimates($districtId: ID!, $runId: ID!, $filter: EstimateFilter, $after: String) {
      district(id: $districtId) {
        schoolEstimates(runId: $runId, filter: $filter, first: 500, after: $after) {
          ...UnitEstimatePage
        }
      }
    }
  `,
  [UNIT_PAGE],
);

/** The run's estimates that the viewer may see or, given `districtId`, those of that district's schools. */
export function loadUnitEstimates(
  unitKind: Estimate["unitKind"],
  variables: VariablesOf<typeof RUN_ESTIMATES>,
  districtId?: string,
): Promise<UnitEstimate[]> {
  const document = unitKind === "DISTRICT" ? DISTRICT_ESTIMATES : RUN_ESTIMATES;
  return loadAllNodes(async (after) => {
    if (districtId === undefined) return (await executeQuery(document, { ...variables, after })).estimates;
    const { district } = await executeQuery(SCHOOL_ESTIMATES, { ...variables, districtId, after });
    return district?.schoolEstimates ?? notFound();
  });
}

const PUBLISHED_REPORTS = graphql(
  `
    query PublishedReports($after: String) {
      runs(kind: MODEL, published: true, first: 100, after: $after) {
        nodes {
          ...Report
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  `,
  [REPORT],
);

export async function loadPublishedReports(unitKind: Estimate["unitKind"]): Promise<Report[]> {
  const reports = await loadAllNodes(
    async (after) => (await executeQuery(PUBLISHED_REPORTS, { after })).runs,
  );
  return reports.filter((report) => report.unitKind === unitKind);
}

const DISTRICTS = graphql(`
  query Districts($after: String) {
    districts(first: 1000, after: $after) {
      nodes {
        id
        name
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);

export async function loadDistricts(): Promise<{ id: string; name: string }[]> {
  const districts = await loadAllNodes(async (after) => (await executeQuery(DISTRICTS, { after })).districts);
  return districts.map(({ id, name }) => ({
    id,
    name: formatUnitName({ unitKind: "DISTRICT", unitId: id, unitName: name }),
  }));
}
