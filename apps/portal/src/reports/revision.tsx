import { formatSigned } from "@chalkline/reports/format";
import { computeDisplayedChange, roundToTotal } from "@chalkline/reports/selection";
import { formatPeriodName } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { Stats } from "../components/content.tsx";
import { Card } from "../components/layout.tsx";
import { EstimateLink } from "./columns.tsx";
import type { Estimate } from "./fragments.ts";

const REVISION = graphql(`
  query Revision($id: ID!) {
    estimate(id: $id) {
      revision {
        previous {
          id
          estimate
        }
        split {
          restatedInputs
          reestimatedVariances
          newYears
        }
      }
    }
  }
`);

/** How an estimate differs from the one that was published before it. Nothing, if there was none. */
export async function Revision({ estimate }: { estimate: Estimate }): Promise<ReactNode> {
  const revision = (await executeQuery(REVISION, { id: estimate.id })).estimate?.revision;
  if (!revision) return null;
  const { previous, split } = revision;
  const change =
    previous.estimate === null || estimate.estimate === null
      ? null
      : computeDisplayedChange(previous.estimate, estimate.estimate);
  const amounts =
    split && change !== null
      ? roundToTotal([split.restatedInputs, split.reestimatedVariances, split.newYears], change, 2)
      : null;
  const parts = amounts && [
    {
      label: "From revised results",
      value: formatSigned(amounts[0]),
      note: "Of the years it already covered",
    },
    {
      label: "From new weights",
      value: formatSigned(amounts[1]),
      note: "Worked out afresh for everyone",
    },
    { label: "From added years", value: formatSigned(amounts[2]) },
  ];
  return (
    <Card
      title="Since it was last published"
      description={`${formatPeriodName(estimate)}. This result replaced an earlier one, after new or corrected data or a change of settings.`}
    >
      <Stats
        items={[
          { label: "Before", value: <EstimateLink estimate={previous} /> },
          { label: "Now", value: formatSigned(estimate.estimate) },
          { label: "Change", value: formatSigned(change) },
          ...(parts ?? []),
        ]}
      />
    </Card>
  );
}
