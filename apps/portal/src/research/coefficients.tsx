import { formatDecimal, formatList } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Filters, SelectField } from "../components/fields.tsx";
import { Card } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";
import type { Query } from "../text/url.ts";
import { formatTestName } from "./statistics.tsx";

export const COEFFICIENT = graphql(`
  fragment CoefficientFigures on Coefficient {
    subject
    year
    grade
    term
    estimate
    se
  }
`);

interface CoefficientsProps {
  readonly coefficients: readonly ResultOf<typeof COEFFICIENT>[];
  readonly droppedTerms: readonly string[];
  readonly query: Query;
}

const formatFourDecimals = (value: number | null | undefined): string => formatDecimal(value, 4);

/** One regression at a time, since some models fit one for each grade and year. */
export function Coefficients({ coefficients, droppedTerms, query }: CoefficientsProps): ReactNode {
  if (coefficients.length === 0) return null;
  const regressions = [...new Set(coefficients.map(formatTestName))];
  const chosen = regressions.find((name) => name === query.regression) ?? regressions.at(-1);
  return (
    <Card
      title="Coefficients"
      description={
        droppedTerms.length > 0 && `Left out as constant or collinear: ${formatList(droppedTerms)}.`
      }
    >
      {regressions.length > 1 && (
        <Filters submit="Show">
          <SelectField
            label="Regression"
            name="regression"
            defaultValue={chosen}
            options={regressions.map((name) => ({ value: name, label: name }))}
          />
        </Filters>
      )}
      <Table
        title="Coefficients"
        rows={coefficients.filter((coefficient) => formatTestName(coefficient) === chosen)}
        sortWith={query}
        columns={[
          { header: "Term", value: (row) => row.term },
          { header: "Estimate", value: (row) => row.estimate, format: formatFourDecimals },
          { header: "Standard error", value: (row) => row.se, format: formatFourDecimals },
          {
            header: "t",
            value: ({ estimate, se }) => (se > 0 ? estimate / se : null),
            format: (t) => formatDecimal(t, 1),
            priority: "secondary",
          },
        ]}
      />
    </Card>
  );
}
