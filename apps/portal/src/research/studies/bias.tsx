import { formatCount, formatList } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../../api/graphql.ts";
import { IntervalChart } from "../../charts/charts.tsx";
import { Figure } from "../../charts/figure.tsx";
import { Stats } from "../../components/content.tsx";
import { Card } from "../../components/layout.tsx";
import { buildStatisticColumns } from "../statistics.tsx";
import { F_TEST, SLOPE, SlopeCard, buildFTestItem } from "./slopes.tsx";

export const BIAS = graphql(
  `
    fragment BiasFindings on BiasResult {
      meaning
      labels
      missing {
        part
        reason
      }
      forecast {
        ...SlopeFigures
      }
      switching {
        ...SlopeFigures
      }
      balance {
        leftOut
        predictedScore {
          ...SlopeFigures
        }
        covariates {
          term
          balance {
            ...SlopeFigures
          }
        }
      }
      lagged {
        plain {
          ...SlopeFigures
        }
        adjusted {
          ...SlopeFigures
        }
        leaveThreeOut {
          ...SlopeFigures
        }
        teacherEffects {
          ...FTestFigures
        }
        teacherEffectsWithinSchool {
          ...FTestFigures
        }
      }
    }
  `,
  [SLOPE, F_TEST],
);

type NamedSlope = readonly [label: string, slope: ResultOf<typeof SLOPE> | null];

function SlopesAgainstZero({ title, slopes }: { title: string; slopes: readonly NamedSlope[] }): ReactNode {
  const rows = slopes.flatMap(([label, slope]) => (slope ? { ...slope, label, value: slope.slope } : []));
  return (
    <Figure
      title={title}
      rows={rows}
      columns={[
        { header: "Test", value: (row) => row.label },
        ...buildStatisticColumns<(typeof rows)[number]>("Slope", (row) => row),
        {
          header: "Observations",
          value: (row) => row.observations,
          format: formatCount,
          priority: "secondary",
        },
      ]}
    >
      <IntervalChart
        label={title}
        rows={rows}
        axis="Slope on the forecast"
        reference={{ value: 0, label: "No sorting" }}
      />
    </Figure>
  );
}

export function BiasFindings({ result }: { result: ResultOf<typeof BIAS> }): ReactNode {
  const { forecast, switching, balance, lagged } = result;
  return (
    <>
      <div className="columns">
        <SlopeCard
          title="Forecast test"
          description="Do a teacher's other years predict this year's students one for one?"
          slope={forecast}
          expected={1}
          xAxis="Forecast"
          yAxis="Residual score"
        />
        <SlopeCard
          title="Teacher switching"
          description="When staff change, do a school-grade's scores change as forecast?"
          slope={switching}
          expected={1}
          xAxis="Change in mean forecast"
          yAxis="Change in mean score"
        />
      </div>
      {balance && (
        <Card
          title="Balance"
          description={`The model is refitted without ${formatList(balance.leftOut)}. Do the higher-rated teachers then have different students?`}
        >
          <SlopesAgainstZero
            title="Balance on left-out covariates"
            slopes={[
              ["Score that they predict", balance.predictedScore],
              ...balance.covariates.map(({ term, balance }) => [term, balance] as const),
            ]}
          />
        </Card>
      )}
      {lagged && (
        <Card
          title="Lagged-score tests"
          description="These can reject estimates that are unbiased, so the verdict does not use them."
        >
          <SlopesAgainstZero
            title="Earlier gains on the forecast"
            slopes={[
              ["Plain", lagged.plain],
              ["Adjusted for shared shocks", lagged.adjusted],
              ["Leaving three years out", lagged.leaveThreeOut],
            ]}
          />
          <Stats
            items={[
              buildFTestItem("Teacher effects on earlier gains", lagged.teacherEffects),
              buildFTestItem("The same within a school and grade", lagged.teacherEffectsWithinSchool),
            ]}
          />
        </Card>
      )}
    </>
  );
}
