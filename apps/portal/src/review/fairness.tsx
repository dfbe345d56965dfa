import { formatList } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { Card } from "../components/layout.tsx";
import { FAIRNESS, FairnessTables, listSignificantGaps, type Fairness } from "../reports/fairness.tsx";
import { buildPath } from "../text/url.ts";

const RUN_FAIRNESS = graphql(
  `
    query RunFairness($id: ID!) {
      run(id: $id) {
        summary {
          fairness {
            ...FairnessValues
          }
        }
      }
    }
  `,
  [FAIRNESS],
);

export function FairnessCard({ fairness }: { fairness: Fairness | null }): ReactNode {
  return (
    <Card
      id="fairness"
      title="Fairness check"
      description="Do ratings follow who is taught? Each teacher or school counts once, by its most complete rating."
    >
      {fairness ? (
        <>
          <FairnessTables fairness={fairness} title="Ratings" />
          {listSignificantGaps(fairness).length > 0 && (
            <p>
              A gap is not proof of bias, since teaching may really differ. Before relying on these ratings,
              see in a <a href="/studies/new?study=sensitivity">sensitivity study</a> how far they depend on
              the model.
            </p>
          )}
        </>
      ) : (
        <p className="muted">This run was made before runs had this check. Run the model again to get one.</p>
      )}
    </Card>
  );
}

/** The outcome of a run's check in a few words, linked to its tables. */
export async function FairnessLink({ runId }: { runId: string }): Promise<ReactNode> {
  const fairness = (await executeQuery(RUN_FAIRNESS, { id: runId })).run?.summary?.fairness;
  if (!fairness) return null;
  const gaps = listSignificantGaps(fairness);
  const withoutGaps = (fairness.poverty ?? fairness.intake) ? "No gap beyond chance" : "Too few to compare";
  return (
    <a href={buildPath`/runs/${runId}` + "#fairness"}>
      {gaps.length > 0 ? `Ratings differ by ${formatList(gaps)}` : withoutGaps}
    </a>
  );
}
