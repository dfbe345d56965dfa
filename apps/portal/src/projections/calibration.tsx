import {
  formatCount,
  formatDecimal,
  formatNumber,
  formatPercent,
  formatSchoolYear,
} from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { ScatterChart } from "../charts/charts.tsx";
import { Figure } from "../charts/figure.tsx";
import { Card } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";

export const CALIBRATION = graphql(`
  fragment ProjectionFigures on ProjectionSummary {
    year
    targets {
      grade
      level
      cutScore
      students
      expectedShare
    }
    calibration {
      year
      students
      brierScore
      baseRateBrierScore
      bins {
        students
        predicted
        observed
      }
    }
  }
`);

type Summary = ResultOf<typeof CALIBRATION>;

export function ProjectionTargets({ year, targets }: Summary): ReactNode {
  return (
    <Card
      title="Targets"
      description={`The tests that the students of ${formatSchoolYear(year)} are projected to.`}
    >
      <Table
        title="Targets"
        rows={targets}
        columns={[
          { header: "Grade", value: ({ grade }) => grade },
          { header: "Level", value: ({ level }) => level },
          { header: "Cut score", value: ({ cutScore }) => cutScore, format: formatNumber },
          { header: "Students", value: ({ students }) => students, format: formatCount },
          { header: "Expected to reach it", value: (row) => row.expectedShare, format: formatPercent },
        ]}
      />
    </Card>
  );
}

export function Calibration({ calibration }: Pick<Summary, "calibration">): ReactNode {
  const title = "How well the chances held up";
  if (!calibration)
    return <Card title={title}>The data has too few years to check the chances against what happened.</Card>;
  const { year, students, brierScore, baseRateBrierScore, bins } = calibration;
  return (
    <Card
      title={title}
      description={`We made the same projections for ${formatCount(students)} students without their ${formatSchoolYear(year)} scores, then compared. Dots on the dashed line mean that the chances were right.`}
    >
      <Figure
        title="Chances against what happened"
        rows={bins}
        columns={[
          { header: "Chance given", value: (bin) => bin.predicted, format: formatPercent },
          { header: "Reached the score", value: (bin) => bin.observed, format: formatPercent },
          { header: "Students", value: (bin) => bin.students, format: formatCount },
        ]}
      >
        <ScatterChart
          label="The share of students who reached the score, by the chance that they were given"
          points={bins.map(({ predicted, observed }) => ({ x: 100 * predicted, y: 100 * observed }))}
          xAxis="Chance given (%)"
          yAxis="Reached the score (%)"
          expected={1}
        />
      </Figure>
      <p className="muted small">
        The Brier score, an average error for which lower is better, is {formatDecimal(brierScore, 3)}. Giving
        every student the same chance scores {formatDecimal(baseRateBrierScore, 3)}.
      </p>
    </Card>
  );
}
