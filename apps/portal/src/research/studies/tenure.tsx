import { formatCount, formatPlural, formatSchoolYear } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../../api/graphql.ts";
import { IntervalChart, LineChart } from "../../charts/charts.tsx";
import { Figure } from "../../charts/figure.tsx";
import { Stats } from "../../components/content.tsx";
import { Card } from "../../components/layout.tsx";
import type { Query } from "../../text/url.ts";
import { STATISTIC, formatStatistic, buildStatisticColumns, buildStatisticItem } from "../statistics.tsx";
import { DESELECTION, Deselection } from "./deselection.tsx";
import { F_TEST, buildFTestItem } from "./slopes.tsx";
import { VARIANCE_SPLIT, VarianceSplits } from "./variance-splits.tsx";

const REGRESSION = graphql(
  `
    fragment RegressionFigures on AchievementRegression {
      sample
      predictors
      teachers
      students
      coefficients {
        label: term
        value: estimate
        lower
        upper
      }
      credentialsTest {
        ...FTestFigures
      }
      estimatesTest {
        ...FTestFigures
      }
    }
  `,
  [F_TEST],
);

export const TENURE = graphql(
  `
    fragment TenureFindings on TenureResult {
      meaning
      labels
      missing {
        part
        reason
      }
      ...DeselectionFigures
      splits {
        ...VarianceSplitFigures
      }
      regressions {
        ...RegressionFigures
      }
      robustness {
        ...RegressionFigures
      }
      predictionErrors {
        year
        credentials {
          ...StatisticFigures
        }
        estimates {
          ...StatisticFigures
        }
        advantage {
          ...StatisticFigures
        }
        bins {
          percentile
          students
          credentials
          estimates
        }
      }
    }
  `,
  [DESELECTION, VARIANCE_SPLIT, REGRESSION, STATISTIC],
);

type Result = ResultOf<typeof TENURE>;
type Regression = ResultOf<typeof REGRESSION>;

const SAMPLES: Record<Regression["sample"], string> = {
  ALL: "all teachers",
  TENURED: "tenured teachers",
  TWO_LAGS: "with two years of prior scores",
  NEW_PRINCIPAL: "schools with a new principal",
  RANDOM_ASSIGNMENT: "schools whose classes look random",
};

function RegressionCard({ regression }: { regression: Regression }): ReactNode {
  const { sample, teachers, students, coefficients } = regression;
  const title = `What predicts achievement: ${SAMPLES[sample]}`;
  return (
    <Card
      title={title}
      description={`${formatPlural(students, "score")} of ${formatPlural(teachers, "teacher")}, with errors clustered by teacher.`}
    >
      <Figure
        title={title}
        rows={coefficients}
        columns={[
          { header: "Term", value: (row) => row.label },
          ...buildStatisticColumns<Regression["coefficients"][number]>("Coefficient", (row) => row),
        ]}
      >
        <IntervalChart
          label={title}
          rows={coefficients}
          axis="Standard deviations of student scores"
          reference={{ value: 0, label: "No effect" }}
        />
      </Figure>
      <Stats
        items={[
          buildFTestItem("Credentials together", regression.credentialsTest),
          buildFTestItem("Earlier estimates together", regression.estimatesTest),
        ]}
      />
    </Card>
  );
}

function PredictionErrors({ errors }: { errors: NonNullable<Result["predictionErrors"]> }): ReactNode {
  const { year, bins } = errors;
  return (
    <Card
      title="Predicting a later year"
      description={`The mean absolute error in predicting the scores of ${formatSchoolYear(year)} from earlier years.`}
    >
      <Stats
        items={[
          buildStatisticItem("With credentials", errors.credentials),
          buildStatisticItem("With earlier estimates", errors.estimates),
          buildStatisticItem("Advantage of estimates", errors.advantage),
        ]}
      />
      <Figure
        title="Prediction error by achievement"
        rows={bins}
        columns={[
          { header: "Percentile", value: (bin) => bin.percentile, format: formatCount },
          { header: "With credentials", value: (bin) => bin.credentials, format: formatStatistic },
          { header: "With earlier estimates", value: (bin) => bin.estimates, format: formatStatistic },
          { header: "Students", value: (bin) => bin.students, format: formatCount },
        ]}
      >
        <LineChart
          label="Prediction error at each percentile of achievement"
          points={bins.flatMap(({ percentile: x, credentials, estimates }) => [
            { series: "With credentials", x, y: credentials },
            { series: "With earlier estimates", x, y: estimates },
          ])}
          xAxis="Percentile of achievement"
          yAxis="Mean absolute error"
          formatX={formatCount}
        />
      </Figure>
    </Card>
  );
}

export function TenureFindings({ result, query }: { result: Result; query: Query }): ReactNode {
  const withBoth = [...result.regressions, ...result.robustness].filter(
    ({ predictors }) => predictors === "BOTH",
  );
  return (
    <>
      <Deselection result={result} query={query} />
      <VarianceSplits splits={result.splits} />
      {result.predictionErrors && <PredictionErrors errors={result.predictionErrors} />}
      {withBoth.map((regression) => (
        <RegressionCard key={regression.sample} regression={regression} />
      ))}
    </>
  );
}
