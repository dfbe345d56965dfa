import { formatCount, formatInterval, formatPercent } from "@chalkline/reports/format";
import { GROWTH_AXIS } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";

import { Histogram } from "../charts/charts.tsx";
import { Figure } from "../charts/figure.tsx";
import { Card } from "../components/layout.tsx";
import type { Estimate, Period } from "../reports/fragments.ts";

const DISTRIBUTIONS = graphql(`
  query Distributions($runId: ID!) {
    run(id: $runId) {
      distributions {
        span
        year
        count
        bins {
          from
          to
          count
        }
      }
    }
  }
`);

const EVERYONE = "All teachers";
const HERE = "This school's teachers";

interface ComparisonProps {
  readonly runId: string;
  readonly period: Period;
  readonly about: Readonly<Record<string, string>>;
  readonly estimates: readonly Estimate[];
}

/** A school's teachers against the anonymous spread of all teachers. */
export async function Comparison({ runId, period, about, estimates }: ComparisonProps): Promise<ReactNode> {
  const { run } = await executeQuery(DISTRIBUTIONS, { runId });
  const all = run?.distributions?.find(({ span, year }) => span === period.span && year === period.year);
  const values = estimates.flatMap(({ estimate }) => estimate ?? []);
  if (!all || values.length === 0) return null;
  const bins = all.bins.map(({ from, to, count }) => ({
    from,
    to,
    all: count / all.count,
    part: values.filter((value) => value >= from && value < to).length / values.length,
  }));
  return (
    <Card
      title="Among all teachers"
      description={`Where this school's ${formatCount(values.length)} results fall among all ${formatCount(all.count)}.`}
    >
      <Figure
        title="Spread of teacher results"
        about={about}
        rows={bins}
        columns={[
          { header: "Growth", value: ({ from, to }) => formatInterval(from, to) },
          { header: EVERYONE, value: (bin) => bin.all, format: formatPercent },
          { header: HERE, value: (bin) => bin.part, format: formatPercent },
        ]}
      >
        <Histogram
          label="The share of teachers at each level of growth, here and everywhere"
          bins={bins}
          xAxis={GROWTH_AXIS}
          yAxis="Share of teachers"
          names={[EVERYONE, HERE]}
          formatY={formatPercent}
          reference={{ x: 0 }}
        />
      </Figure>
    </Card>
  );
}
