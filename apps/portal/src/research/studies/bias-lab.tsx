import { capitalise, formatCount, formatDecimal } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../../api/graphql.ts";
import { LineChart } from "../../charts/charts.tsx";
import { Figure } from "../../charts/figure.tsx";
import { Card } from "../../components/layout.tsx";
import { Table } from "../../components/table.tsx";
import { STATISTIC, buildLinePoint, formatStatistic, buildStatisticColumns } from "../statistics.tsx";
import { SLOPE, SlopeCard } from "./slopes.tsx";

export const BIAS_LAB = graphql(
  `
    fragment BiasLabFindings on BiasLabResult {
      meaning
      teachers
      studentsPerYear
      randomized {
        ...SlopeFigures
      }
      forecast {
        ...SlopeFigures
      }
      laggedGain {
        ...SlopeFigures
      }
      laggedGainTrueEffect {
        ...SlopeFigures
      }
      comparisons {
        figure
        ours
        paper
        paperSe
        theory
      }
      sweeps {
        shocks
        gradeCorrelation
        serialCorrelation
        meaning
        points {
          sorting
          trueBias {
            ...StatisticFigures
          }
          plain {
            ...StatisticFigures
          }
          adjusted {
            ...StatisticFigures
          }
          leaveThreeOut {
            ...StatisticFigures
          }
        }
      }
    }
  `,
  [SLOPE, STATISTIC],
);

type Result = ResultOf<typeof BIAS_LAB>;
type Sweep = Result["sweeps"][number];

const SWEEP_SERIES = [
  ["plain", "Plain test"],
  ["adjusted", "Adjusted test"],
  ["leaveThreeOut", "Leaving three years out"],
  ["trueBias", "True bias"],
] as const;

const SORTING = "Sorting on students' own growth";

function SweepCard({ sweep }: { sweep: Sweep }): ReactNode {
  const { shocks, gradeCorrelation, serialCorrelation, meaning, points } = sweep;
  const title = {
    COMMON: "Shocks that all grades share",
    IMPERFECT: `Shocks correlated ${formatDecimal(gradeCorrelation)} across grades`,
    SERIAL: `Shocks correlated ${formatDecimal(serialCorrelation)} across years`,
  }[shocks];
  return (
    <Card title={title} description={meaning}>
      <Figure
        title={title}
        rows={points}
        columns={[
          { header: SORTING, value: (point) => point.sorting, format: formatDecimal },
          ...SWEEP_SERIES.flatMap(([key, label]) =>
            buildStatisticColumns<Sweep["points"][number]>(label, (point) => point[key]),
          ),
        ]}
      >
        <LineChart
          label="True bias beside three tests of it, as sorting rises"
          points={SWEEP_SERIES.flatMap(([key, label]) =>
            points.map((point) => buildLinePoint(label, point.sorting, point[key])),
          )}
          xAxis={SORTING}
          yAxis="Bias"
          formatX={(sorting) => formatDecimal(sorting)}
        />
      </Figure>
    </Card>
  );
}

export function BiasLabFindings({ result }: { result: Result }): ReactNode {
  const { teachers, studentsPerYear, comparisons, sweeps } = result;
  return (
    <>
      <Card
        title="Beside the paper"
        description={`${formatCount(teachers)} simulated teachers, with ${formatCount(studentsPerYear)} students a year.`}
      >
        <Table
          title="Our figures and the paper's"
          rows={comparisons}
          columns={[
            { header: "Figure", value: (row) => capitalise(row.figure) },
            { header: "Ours", value: (row) => row.ours, format: formatStatistic },
            { header: "Paper", value: (row) => row.paper, format: formatStatistic },
            {
              header: "Its standard error",
              value: (row) => row.paperSe,
              format: formatStatistic,
              priority: "secondary",
            },
            { header: "Theory", value: (row) => row.theory, format: formatStatistic },
          ]}
        />
      </Card>
      <div className="columns">
        <SlopeCard
          title="Random assignment"
          description="Gains of students who were assigned by lot."
          slope={result.randomized}
          expected={1}
          xAxis="Value-added"
          yAxis="Gain"
        />
        <SlopeCard
          title="Ordinary assignment"
          description="Gains in a year that shares no shock with the estimate."
          slope={result.forecast}
          expected={1}
          xAxis="Value-added"
          yAxis="Gain"
        />
      </div>
      <div className="columns">
        <SlopeCard
          title="Lagged gains on value-added"
          description="Last year's gains of next year's students."
          slope={result.laggedGain}
          expected={0}
          xAxis="Value-added"
          yAxis="Lagged gain"
        />
        <SlopeCard
          title="Lagged gains on the true effect"
          description="The same gains, with no shock in the predictor."
          slope={result.laggedGainTrueEffect}
          expected={0}
          xAxis="True effect"
          yAxis="Lagged gain"
        />
      </div>
      {sweeps.map((sweep) => (
        <SweepCard key={sweep.shocks} sweep={sweep} />
      ))}
    </>
  );
}
