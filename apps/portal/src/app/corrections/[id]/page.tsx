import { formatIdentifier, formatTimestamp } from "@chalkline/reports/format";
import { formatPeriodName, formatUnitName } from "@chalkline/reports/wording";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../../../api/client.ts";
import { graphql } from "../../../api/graphql.ts";
import { hasPermission } from "../../../api/viewer.ts";
import { ActionForm } from "../../../components/action-form.tsx";
import { signOffCorrection } from "../../../corrections/actions.ts";
import { AcceptForm, DeclineForm } from "../../../corrections/decide.tsx";
import { CORRECTION, CorrectionBadge, describeChange } from "../../../corrections/listing.tsx";
import { NewRuns } from "../../../corrections/new-runs.tsx";
import { Preview } from "../../../corrections/preview.tsx";
import { Facts, Notice } from "../../../components/content.tsx";
import { Card, Page } from "../../../components/layout.tsx";
import { EstimateLink } from "../../../reports/columns.tsx";
import { RUN_STATUS } from "../../../runs/status.tsx";
import { parseRouteParams, type RouteProps } from "../../../text/url.ts";

const ONE_CORRECTION = graphql(
  `
    query Correction($id: ID!, $canReadNotes: Boolean!) {
      signOffRequired @include(if: $canReadNotes)
      correction(id: $id) {
        ...CorrectionSummary
        reason
        decisionReason
        decision {
          author
          time
        }
        flagged: estimate {
          id
          estimate
          span
          year
          grade
        }
        currentEstimate {
          id
          estimate
        }
        outcome
        signedOffBy @include(if: $canReadNotes)
        newRuns {
          ...RunStatus
        }
      }
    }
  `,
  [CORRECTION, RUN_STATUS],
);

const OUTCOMES = {
  AMENDED: "The records were corrected, and the published results were amended.",
  UNAFFECTED: "The records were corrected. No published result rests on the row that changed.",
  UNPUBLISHED: "The records were corrected. The results with the change have not been published.",
  WITHDRAWN: "The records were corrected, but these results have since been withdrawn.",
};

export default async function CorrectionPage(props: RouteProps<"id">): Promise<ReactNode> {
  const { id, query } = await parseRouteParams(props);
  const response = await executeQuery(ONE_CORRECTION, { id, canReadNotes: await hasPermission("note:read") });
  const correction = response.correction ?? notFound();
  const { state, estimate, flagged, decision, newRuns, currentEstimate, outcome, signedOffBy } = correction;
  const awaitsSignOff = state === "PENDING" && response.signOffRequired === true && !signedOffBy;
  const canDecide = state === "PENDING" && (await hasPermission("correction:decide"));
  return (
    <Page
      title="Request for a correction"
      parents={[{ label: "Corrections", href: "/corrections" }]}
      actions={<CorrectionBadge state={state} />}
    >
      <Card title={describeChange(correction)}>
        <Facts
          items={[
            { label: "Asked", value: `${formatTimestamp(correction.time)}, by ${correction.author}` },
            { label: "Their reason", value: correction.reason },
            {
              label: "Result in question",
              value: estimate && flagged && (
                <>
                  <EstimateLink estimate={flagged} /> for {formatUnitName(estimate)}.{" "}
                  {formatPeriodName(flagged)}.
                </>
              ),
            },
            {
              label: formatIdentifier(state),
              value: decision && `${formatTimestamp(decision.time)}, by ${decision.author}`,
            },
            { label: "Reason for the decision", value: correction.decisionReason },
            {
              label: "The result now",
              value: currentEstimate ? (
                <EstimateLink estimate={currentEstimate} />
              ) : (
                "None is published for this period"
              ),
            },
            { label: "Signed off by", value: signedOffBy },
          ]}
        />
        {state === "PENDING" && !canDecide && (
          <Notice>An administrator has yet to decide. The answer will appear here.</Notice>
        )}
        {outcome && <Notice tone={outcome === "AMENDED" ? "good" : "neutral"}>{OUTCOMES[outcome]}</Notice>}
        {awaitsSignOff && (
          <Notice tone="caution">A reviewer must sign this off before it can be accepted.</Notice>
        )}
        {awaitsSignOff && (await hasPermission("run:review")) && (
          <ActionForm action={signOffCorrection} submit="Sign off" variant="primary" values={{ id }} />
        )}
      </Card>
      {canDecide && (
        <>
          <Preview corrections={[correction]} query={query} />
          <Card
            title="Decide"
            description="A decision is final. Accepting amends what schools see at once, and the change holds in later versions of the data."
          >
            <div className="columns">
              {!awaitsSignOff && <AcceptForm ids={[id]} query={query} />}
              <DeclineForm id={id} />
            </div>
          </Card>
        </>
      )}
      {newRuns.length > 0 && (await hasPermission("run:inspect")) && <NewRuns runs={newRuns} />}
    </Page>
  );
}
