import { formatDecimal, formatPercent } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../../api/graphql.ts";
import { Stats } from "../../components/content.tsx";
import { Card } from "../../components/layout.tsx";
import { Table } from "../../components/table.tsx";
import { FAIRNESS, FairnessTables } from "../../reports/fairness.tsx";
import { STATISTIC, buildStatisticColumns, buildStatisticItem } from "../statistics.tsx";

const VARIANT = graphql(
  `
    fragment CorrectionVariantValues on CorrectionVariant {
      intake {
        ...StatisticFigures
      }
      poverty {
        ...StatisticFigures
      }
      fairness {
        ...FairnessValues
      }
    }
  `,
  [STATISTIC, FAIRNESS],
);

export const CORRECTION = graphql(
  `
    fragment CorrectionFindings on CorrectionComparison {
      run
      corrected {
        ...CorrectionVariantValues
      }
      uncorrected {
        ...CorrectionVariantValues
      }
      rankCorrelation {
        ...StatisticFigures
      }
      levelChanged {
        ...StatisticFigures
      }
    }
  `,
  [VARIANT, STATISTIC],
);

export function CorrectionFindings({ correction }: { correction: ResultOf<typeof CORRECTION> }): ReactNode {
  const variants = [
    { name: "Corrected", ...correction.corrected },
    { name: "Uncorrected", ...correction.uncorrected },
  ];
  type Variant = (typeof variants)[number];
  return (
    <Card
      id="correction"
      title={`Run ${correction.run} with and without the correction for test error`}
      description="Without it, part of a strong intake is credited to the teacher or school. It can go too far where classes are formed from last year's score itself."
    >
      <Stats
        items={[
          buildStatisticItem("Rank correlation", correction.rankCorrelation, formatDecimal),
          buildStatisticItem("Change level", correction.levelChanged, formatPercent),
        ]}
      />
      <Table
        title="With and without the correction"
        rows={variants}
        columns={[
          { header: "Ratings", value: ({ name }) => name },
          ...buildStatisticColumns<Variant>(
            "Correlation with intake",
            (variant) => variant.intake,
            formatDecimal,
          ),
          ...buildStatisticColumns<Variant>("With poverty", (variant) => variant.poverty, formatDecimal),
        ]}
      />
      {variants.map(
        ({ name, fairness }) =>
          fairness && (
            <details key={name}>
              <summary>{name} ratings by fifth of poverty and of intake</summary>
              <div className="stack">
                <FairnessTables fairness={fairness} title={`${name} ratings`} />
              </div>
            </details>
          ),
      )}
    </Card>
  );
}
