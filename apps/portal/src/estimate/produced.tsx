import { formatDecimal, formatSigned } from "@chalkline/reports/format";
import { isForecast } from "@chalkline/reports/selection";
import { formatPeriodName, formatSampleSize, formatUnitName } from "@chalkline/reports/wording";
import { notFound } from "next/navigation";
import { Suspense, type ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { Loading } from "../components/content.tsx";
import { Card, DownloadLink } from "../components/layout.tsx";
import { LINEAGE, LineageGraph, RESULT_ORIGIN } from "../lineage/lineage-graph.tsx";
import { ReportLabels } from "../reports/labels.tsx";
import { TEST_ERROR, TestErrorCard } from "../reports/test-errors.tsx";
import { Verdict } from "../reports/verdict.tsx";
import { Evidence } from "../review/evidence.tsx";
import { Derivation } from "./derivation.tsx";
import type { EstimateProps } from "./estimate-page.tsx";

const ESTIMATE_LINEAGE = graphql(
  `
    query EstimateLineage($id: ID!) {
      estimate(id: $id) {
        receiptPath
        lineage {
          ...LineageSteps
        }
        run {
          ...ResultOrigin
          summary {
            testErrors {
              ...TestErrorValues
            }
          }
        }
      }
    }
  `,
  [LINEAGE, RESULT_ORIGIN, TEST_ERROR],
);

async function Origin({ estimate }: Pick<EstimateProps, "estimate">): Promise<ReactNode> {
  const { lineage, run, receiptPath } =
    (await executeQuery(ESTIMATE_LINEAGE, { id: estimate.id })).estimate ?? notFound();
  const end = {
    title: `This estimate: ${formatUnitName(estimate)}`,
    figure: formatSigned(estimate.estimate),
    facts: [
      { label: "Period", value: formatPeriodName(estimate) },
      {
        label: "Based on",
        value: formatSampleSize({ ...estimate, subject: estimate.run.subject }, isForecast(estimate.run)),
      },
      { label: "As stored", value: estimate.estimate ?? estimate.withheld },
      { label: "Standard error", value: formatDecimal(estimate.se, 4) },
      { label: "Id", value: <code>{estimate.id}</code> },
    ],
  };
  return (
    <>
      <TestErrorCard tests={run.summary?.testErrors ?? []} />
      <Card
        id="lineage"
        title="From the source files to this figure"
        description="Each step was recorded as it was taken. Open one to see its counts, settings and digests."
        actions={receiptPath && <DownloadLink href={receiptPath}>Download a signed receipt</DownloadLink>}
      >
        <LineageGraph lineage={lineage} run={run} end={end} />
      </Card>
    </>
  );
}

export function HowProduced({ estimate }: EstimateProps): ReactNode {
  return (
    <>
      <Card title="The result">
        <Verdict report={estimate.run} estimate={estimate} />
        <ReportLabels report={estimate.run} />
      </Card>
      {estimate.estimate !== null && (
        <Suspense fallback={<Loading>Working through this estimate's students…</Loading>}>
          <Derivation estimate={estimate} />
        </Suspense>
      )}
      <Origin estimate={estimate} />
      <Evidence runId={estimate.run.id} />
    </>
  );
}
