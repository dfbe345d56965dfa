import {
  formatCount,
  formatDecimal,
  formatIdentifier,
  formatPercent,
  formatPlural,
} from "@chalkline/reports/format";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { BarChart, ScatterChart } from "../charts/charts.tsx";
import { Figure } from "../charts/figure.tsx";
import { Notice, Stats } from "../components/content.tsx";
import { Card } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";
import { DecisionStudy, GENERALIZABILITY } from "../reports/decision-study.tsx";
import type { Query } from "../text/url.ts";
import { COEFFICIENT, Coefficients } from "./coefficients.tsx";
import { MODEL_PARTS, ModelParts } from "./model-parts.tsx";
import { formatStatistic } from "./statistics.tsx";

const FIT = graphql(
  `
    query Fit($id: ID!) {
      run(id: $id) {
        name
        rows {
          read
          used
          exclusions {
            reason
            rows
          }
        }
        summary {
          converged
          singular
          objective
          droppedTerms
          variances {
            name
            variance
            share
          }
          coefficients {
            ...CoefficientFigures
          }
          diagnostics {
            explainedShare
            intakeCorrelation
            meanReliability
            residualsByPriorScore {
              priorScore
              growth
              students
            }
          }
          generalizability {
            ...GeneralizabilityFigures
          }
          ...ModelPartFigures
        }
      }
    }
  `,
  [COEFFICIENT, GENERALIZABILITY, MODEL_PARTS],
);

type Run = NonNullable<ResultOf<typeof FIT>["run"]>;
type Summary = NonNullable<Run["summary"]>;

function SampleFunnel({ rows }: { rows: NonNullable<Run["rows"]> }): ReactNode {
  const { read, used, exclusions } = rows;
  const bars = [
    { label: "Read", value: read },
    ...exclusions.map(({ reason, rows }) => ({
      label: `Less: ${formatIdentifier(reason).toLowerCase()}`,
      value: rows,
    })),
    { label: "Used", value: used },
  ];
  return (
    <Card
      title="Sample"
      description={`${formatPercent(used / read)} of the subject's ${formatPlural(read, "row")} are used. Each of the rest has one reason.`}
    >
      <Figure
        title="Rows read, left out and used"
        rows={bars}
        columns={[
          { header: "Rows", value: (bar) => bar.label },
          { header: "Count", value: (bar) => bar.value, format: formatCount },
        ]}
      >
        <BarChart label="Rows read, left out for each reason, and used" bars={bars} format={formatCount} />
      </Figure>
    </Card>
  );
}

function Variances({ variances, objective }: Pick<Summary, "variances" | "objective">): ReactNode {
  return (
    <Card
      title="Variance components"
      description={objective !== null && `−2 restricted log likelihood: ${formatDecimal(objective)}`}
    >
      <Table
        title="Variance components"
        rows={variances}
        columns={[
          { header: "Component", value: ({ name }) => formatIdentifier(name) },
          {
            header: "Variance",
            value: (row) => row.variance,
            format: (variance) => formatDecimal(variance, 5),
          },
          {
            header: "Standard deviation",
            value: ({ variance }) => (variance < 0 ? null : Math.sqrt(variance)),
            format: formatStatistic,
          },
          { header: "Share", value: (row) => row.share, format: (share) => formatPercent(share, 1) },
        ]}
      />
    </Card>
  );
}

function Diagnostics({ diagnostics }: Pick<Summary, "diagnostics">): ReactNode {
  const { explainedShare, intakeCorrelation, meanReliability, residualsByPriorScore: bins } = diagnostics;
  return (
    <Card
      title="Diagnostics"
      description="With the correction for test error, a straight falling line is expected. Only a bend means that the model favours students at some level of prior score."
    >
      <Stats
        items={[
          {
            label: "Scores explained",
            value: formatPercent(explainedShare),
            note: "Share of their variance",
          },
          { label: "Mean reliability", value: formatPercent(meanReliability), note: "Of the estimates" },
          {
            label: "Correlation with intake",
            value: formatDecimal(intakeCorrelation),
            note: "Estimates with mean prior score",
          },
        ]}
      />
      <Figure
        title="Growth by prior score"
        rows={bins}
        columns={[
          { header: "Prior score", value: (bin) => bin.priorScore, format: formatDecimal },
          { header: "Mean residual", value: (bin) => bin.growth, format: formatStatistic },
          { header: "Students", value: (bin) => bin.students, format: formatCount },
        ]}
      >
        <ScatterChart
          label="The mean residual at each level of prior score"
          points={bins.map((bin) => ({ x: bin.priorScore, y: bin.growth }))}
          xAxis="Prior score (standard deviations)"
          yAxis="Mean residual"
        />
      </Figure>
    </Card>
  );
}

export async function Fit({ id, query }: { id: string; query: Query }): Promise<ReactNode> {
  const { name, rows, summary } = (await executeQuery(FIT, { id })).run ?? notFound();
  if (!rows || !summary) return null;
  return (
    <>
      {!summary.converged && (
        <Notice tone="problem" title="The fit did not converge">
          Do not use these figures. The run cannot be published.
        </Notice>
      )}
      {summary.singular && (
        <Notice tone="caution" title="The fit is singular">
          A variance is estimated at zero.
        </Notice>
      )}
      <SampleFunnel rows={rows} />
      {summary.variances.length > 0 && <Variances {...summary} />}
      {summary.generalizability && (
        <Card title="Decision study" description="How reliability rises with the number of cohorts.">
          <DecisionStudy generalizability={summary.generalizability} />
        </Card>
      )}
      {summary.diagnostics.residualsByPriorScore.length > 0 && <Diagnostics {...summary} />}
      <Coefficients {...summary} query={query} />
      <ModelParts run={{ name }} summary={summary} query={query} />
    </>
  );
}
