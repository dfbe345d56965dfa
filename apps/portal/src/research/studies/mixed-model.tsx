import { formatCount, formatDecimal } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../../api/graphql.ts";
import { Notice, Stats } from "../../components/content.tsx";
import { Card } from "../../components/layout.tsx";
import { ResultTables } from "./result-tables.tsx";

export const MIXED_MODEL = graphql(`
  fragment MixedModelFindings on MixedModelResult {
    formula
    method
    converged
    observations
    droppedRows
    aic
    bic
    notes
  }
`);

export function MixedModelFindings({
  result,
  runId,
}: {
  result: ResultOf<typeof MIXED_MODEL>;
  runId: string;
}): ReactNode {
  const { formula, method, converged, observations, droppedRows, aic, bic, notes } = result;
  return (
    <>
      {!converged && (
        <Notice tone="problem" title="The fit did not converge">
          Do not use these figures.
        </Notice>
      )}
      <Card title={`Fitted by ${method}`} description={<code>{formula}</code>}>
        <Stats
          items={[
            {
              label: "Rows used",
              value: formatCount(observations),
              note: `${formatCount(droppedRows)} lacked a value`,
            },
            { label: "AIC", value: formatDecimal(aic, 1) },
            { label: "BIC", value: formatDecimal(bic, 1) },
          ]}
        />
        {notes.length > 0 && <Notice>{notes.join(" ")}</Notice>}
      </Card>
      <ResultTables runId={runId} />
    </>
  );
}
