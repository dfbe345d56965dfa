import { formatIdentifier, formatList } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { executeQuery } from "../../api/client.ts";
import { graphql } from "../../api/graphql.ts";
import { Notice } from "../../components/content.tsx";
import { Card } from "../../components/layout.tsx";
import type { Query } from "../../text/url.ts";
import { BIAS_LAB, BiasLabFindings } from "./bias-lab.tsx";
import { BIAS, BiasFindings } from "./bias.tsx";
import { COHERENCE, CoherenceFindings } from "./coherence.tsx";
import { MIXED_MODEL, MixedModelFindings } from "./mixed-model.tsx";
import { ResultTables } from "./result-tables.tsx";
import { SENSITIVITY, SensitivityFindings } from "./sensitivity.tsx";
import { STABILITY, StabilityFindings } from "./stability.tsx";
import { TENURE, TenureFindings } from "./tenure.tsx";

const FINDINGS = graphql(
  `
    query Findings($runId: ID!) {
      run(id: $runId) {
        result {
          stability {
            ...StabilityFindings
          }
          tenure {
            ...TenureFindings
          }
          coherence {
            ...CoherenceFindings
          }
          bias {
            ...BiasFindings
          }
          biasLab {
            ...BiasLabFindings
          }
          sensitivity {
            ...SensitivityFindings
          }
          mixedModel {
            ...MixedModelFindings
          }
        }
      }
    }
  `,
  [STABILITY, TENURE, COHERENCE, BIAS, BIAS_LAB, SENSITIVITY, MIXED_MODEL],
);

interface MeaningProps {
  readonly meaning: string;
  readonly labels?: readonly string[];
  readonly missing?: readonly { readonly part: string; readonly reason: string }[];
}

function Meaning({ meaning, labels = [], missing = [] }: MeaningProps): ReactNode {
  const missingByReason = Map.groupBy(missing, ({ reason }) => reason);
  return (
    <Card title="What it shows">
      <p className="lead">{meaning}</p>
      {labels.length > 0 && <Notice tone="caution">Based on {formatList(labels)}.</Notice>}
      {missing.length > 0 && (
        <Notice tone="caution" title="Parts that the data cannot support">
          <ul>
            {[...missingByReason].map(([reason, parts]) => (
              <li key={reason}>
                <strong>{formatIdentifier(formatList(parts.map(({ part }) => part)))}.</strong> {reason}
              </li>
            ))}
          </ul>
        </Notice>
      )}
    </Card>
  );
}

/** A finished study, drawn as its paper draws it. */
export async function Findings({ runId, query }: { runId: string; query: Query }): Promise<ReactNode> {
  const result = (await executeQuery(FINDINGS, { runId })).run?.result;
  if (!result) return null;
  const { stability, tenure, coherence, bias, biasLab, sensitivity, mixedModel } = result;
  // A study without charts of its own is shown as its tables.
  if (Object.values(result).every((part) => part === null)) return <ResultTables runId={runId} />;
  const explained = stability ?? tenure ?? coherence ?? bias ?? biasLab ?? sensitivity;
  return (
    <>
      {explained && <Meaning {...explained} />}
      {stability && <StabilityFindings result={stability} query={query} />}
      {tenure && <TenureFindings result={tenure} query={query} />}
      {coherence && <CoherenceFindings result={coherence} />}
      {bias && <BiasFindings result={bias} />}
      {biasLab && <BiasLabFindings result={biasLab} />}
      {sensitivity && <SensitivityFindings result={sensitivity} query={query} />}
      {mixedModel && <MixedModelFindings result={mixedModel} runId={runId} />}
    </>
  );
}
