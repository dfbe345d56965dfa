import { formatCount, formatDecimal, formatPlural } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../../api/graphql.ts";
import { ScatterChart } from "../../charts/charts.tsx";
import { Figure } from "../../charts/figure.tsx";
import { Stats, type DefinitionItem } from "../../components/content.tsx";
import { Card } from "../../components/layout.tsx";
import { formatPValue, formatStatistic, buildStatisticItem } from "../statistics.tsx";

export const SLOPE = graphql(`
  fragment SlopeFigures on Slope {
    slope
    se
    lower
    upper
    observations
    clusters
    bins {
      x
      y
      count
    }
  }
`);

export const F_TEST = graphql(`
  fragment FTestFigures on FTest {
    f
    p
  }
`);

interface SlopeCardProps {
  readonly title: string;
  readonly description: string;
  readonly slope: ResultOf<typeof SLOPE> | null | undefined;
  /** The slope that the test looks for. */
  readonly expected: number;
  readonly xAxis: string;
  readonly yAxis: string;
}

/** One regression as a binned scatter plot. */
export function SlopeCard({ title, description, slope, expected, xAxis, yAxis }: SlopeCardProps): ReactNode {
  if (!slope) return null;
  return (
    <Card title={title} description={`${description} The dashed line has slope ${expected}.`}>
      <Stats
        items={[
          buildStatisticItem("Slope", { ...slope, value: slope.slope }),
          {
            label: "Observations",
            value: formatCount(slope.observations),
            note: formatPlural(slope.clusters, "cluster"),
          },
        ]}
      />
      <Figure
        title={`${title}: bins`}
        rows={slope.bins}
        columns={[
          { header: xAxis, value: (bin) => bin.x, format: formatStatistic },
          { header: yAxis, value: (bin) => bin.y, format: formatStatistic },
          { header: "Points", value: (bin) => bin.count, format: formatCount },
        ]}
      >
        <ScatterChart
          label={`${yAxis} against ${xAxis.toLowerCase()}, with slope ${formatStatistic(slope.slope)}`}
          points={slope.bins}
          {...{ xAxis, yAxis, expected, fitted: slope.slope }}
        />
      </Figure>
    </Card>
  );
}

export function buildFTestItem(label: string, test: ResultOf<typeof F_TEST> | null): DefinitionItem {
  return { label, value: test && `F = ${formatDecimal(test.f)}`, note: `p: ${formatPValue(test?.p)}` };
}
