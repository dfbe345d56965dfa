import {
  capitalise,
  formatCount,
  formatDecimal,
  formatPercent,
  formatPlural,
} from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../../api/graphql.ts";
import { LineChart } from "../../charts/charts.tsx";
import { Figure } from "../../charts/figure.tsx";
import { Stats } from "../../components/content.tsx";
import { Card, Choices } from "../../components/layout.tsx";
import { buildQueryString, type Query } from "../../text/url.ts";
import { STATISTIC, buildLinePoint, buildStatisticColumns, buildStatisticItem } from "../statistics.tsx";
import { TransitionTable } from "../transition-table.tsx";
import { VARIANCE_SPLIT, VarianceSplits } from "./variance-splits.tsx";

export const STABILITY = graphql(
  `
    fragment StabilityFindings on StabilityResult {
      meaning
      labels
      subject
      missing {
        part
        reason
      }
      correlations {
        subject
        window
        lag
        value: r
        lower
        upper
        pairs
      }
      betweenSubjects {
        subject
        window
        lag
        value: r
        lower
        upper
        pairs
      }
      transitions {
        subject
        lag
        unchanged {
          ...StatisticFigures
        }
        cells {
          from
          to
          count: units
        }
      }
      experience {
        kind
        from
        to
        mean {
          ...StatisticFigures
        }
        sd {
          ...StatisticFigures
        }
      }
      schoolShares {
        between {
          ...StatisticFigures
        }
        within {
          ...StatisticFigures
        }
      }
      components {
        ...VarianceSplitFigures
      }
      conservative {
        ...VarianceSplitFigures
      }
      liberal {
        ...VarianceSplitFigures
      }
    }
  `,
  [STATISTIC, VARIANCE_SPLIT],
);

type Result = ResultOf<typeof STABILITY>;
type Correlation = Result["correlations"][number];
type Band = Result["experience"][number];

const QUINTILES = ["Lowest", "Second", "Middle", "Fourth", "Highest"];
const EXPERIENCE: Record<Band["kind"], string> = {
  OVERALL: "In all",
  DISTRICT: "In the district",
  SCHOOL: "In the school",
};

function CorrelationDecay({
  title,
  description,
  rows,
}: {
  title: string;
  description: string;
  rows: readonly Correlation[];
}): ReactNode {
  if (rows.length === 0) return null;
  const formatSeriesName = ({ subject, window }: Correlation): string =>
    `${window}-year result with later ${subject}`;
  return (
    <Card title={title} description={description}>
      <Figure
        title={title}
        rows={rows}
        columns={[
          { header: "Results", value: formatSeriesName },
          { header: "Years later", value: (row) => row.lag, format: formatCount },
          ...buildStatisticColumns<Correlation>("Correlation", (row) => row, formatDecimal),
          { header: "Pairs", value: (row) => row.pairs, format: formatCount },
        ]}
      >
        <LineChart
          label={description}
          points={rows.map((row) => buildLinePoint(formatSeriesName(row), row.lag, row))}
          xAxis="Years later"
          yAxis="Correlation"
          reference={{ value: 0, label: "No link" }}
        />
      </Figure>
    </Card>
  );
}

function ByExperience({
  bands,
  figure,
  title,
}: {
  bands: readonly Band[];
  figure: "mean" | "sd";
  title: string;
}): ReactNode {
  return (
    <Card title={`${title} by experience`}>
      <Figure
        title={`${title} by experience`}
        rows={bands}
        columns={[
          { header: "Experience", value: ({ kind }) => EXPERIENCE[kind] },
          {
            header: "Years",
            value: ({ from, to }) => (to === null ? `${from} or more` : `${from} to ${to}`),
          },
          ...buildStatisticColumns<Band>(title, (band) => band[figure]),
          { header: "Results", value: (band) => band[figure].count, format: formatCount },
        ]}
      >
        <LineChart
          label={`${title} by years of experience`}
          points={bands.map((band) => buildLinePoint(EXPERIENCE[band.kind], band.from, band[figure]))}
          xAxis="Years of experience at the band's start"
          yAxis={title}
        />
      </Figure>
    </Card>
  );
}

function Quintiles({ result, query }: { result: Result; query: Query }): ReactNode {
  const { subject, transitions } = result;
  const table = transitions[Number(query.quintiles)] ?? transitions[0];
  const formatLaterResult = ({ subject, lag }: typeof table): string =>
    lag === 0 ? `${subject}, same year` : `${formatPlural(lag, "year")} later`;
  const links = transitions.map((other, index) => ({
    label: capitalise(formatLaterResult(other)),
    href: `${buildQueryString(query, { quintiles: index })}#quintiles`,
    current: other === table,
  }));
  return (
    <Card
      id="quintiles"
      title="Moves between quintiles"
      description={`${formatPercent(table.unchanged.value)} keep their quintile. Chance alone gives 20%.`}
      actions={<Choices label="Later result" links={links} />}
    >
      <TransitionTable
        title="Quintile transitions"
        corner={`${capitalise(subject)}, and ${formatLaterResult(table)}`}
        steps={QUINTILES.map((_, index) => index + 1)}
        getLabel={(quintile) => QUINTILES[quintile - 1]}
        moves={table.cells}
      />
    </Card>
  );
}

export function StabilityFindings({ result, query }: { result: Result; query: Query }): ReactNode {
  const { subject, experience, schoolShares } = result;
  return (
    <>
      <CorrelationDecay
        title="How results fade"
        description="The correlation of an average of years with one later year."
        rows={result.correlations}
      />
      <VarianceSplits
        splits={[result.components, result.conservative, result.liberal].filter((split) => split !== null)}
      />
      {result.transitions.length > 0 && <Quintiles result={result} query={query} />}
      <CorrelationDecay
        title="Between subjects"
        description={`The correlation of ${subject} results with those in other subjects.`}
        rows={result.betweenSubjects}
      />
      {experience.length > 0 && (
        <>
          <ByExperience bands={experience} figure="mean" title="Mean effect" />
          <ByExperience bands={experience} figure="sd" title="Spread of effects" />
        </>
      )}
      {schoolShares && (
        <Card
          title="Where teachers differ"
          description="Shares of the variance of effects, less sampling error."
        >
          <Stats
            items={[
              buildStatisticItem("Between schools", schoolShares.between, formatPercent),
              buildStatisticItem("Within schools", schoolShares.within, formatPercent),
            ]}
          />
        </Card>
      )}
    </>
  );
}
