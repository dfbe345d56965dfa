import { buildSeriesLegend } from "@chalkline/reports/charts";
import {
  capitalise,
  formatCount,
  formatIdentifier,
  formatInterval,
  formatPercent,
  formatPlural,
  formatSchoolYear,
} from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../../api/graphql.ts";
import { Histogram, ScatterChart } from "../../charts/charts.tsx";
import { Figure } from "../../charts/figure.tsx";
import { Badge } from "../../components/content.tsx";
import { Card } from "../../components/layout.tsx";
import type { Column } from "../../components/table-data.ts";
import { Table } from "../../components/table.tsx";
import {
  STATISTIC,
  formatPValue,
  formatStatistic,
  buildStatisticColumns,
  formatTestName,
} from "../statistics.tsx";

export const COHERENCE = graphql(
  `
    fragment CoherenceFindings on CoherenceResult {
      meaning
      labels
      missing {
        part
        reason
      }
      checks {
        check
        ran
        findings
        examined
        meaning
        units {
          unitId
          subject
          year
          grade
          annual
          before
          after
          percentile
        }
      }
      percentileGroups {
        subject
        year
        grade
        multiYear
        units
        histogram
        p
      }
      updates {
        pull
        change
      }
      yearWeights {
        subject
        year
        ratingYear
        years
        weight {
          ...StatisticFigures
        }
        expectedLeast
        expectedMost
        outOfLine
      }
    }
  `,
  [STATISTIC],
);

type Result = ResultOf<typeof COHERENCE>;
type Check = Result["checks"][number];

const [TOWARD, AWAY] = buildSeriesLegend(["Moved toward the new year", "Moved away from it"]);
const MAX_LISTED_UNITS = 100;

function Outcome({ ran, findings }: Check): ReactNode {
  if (!ran) return <Badge>Not run</Badge>;
  return findings === 0 ? (
    <Badge tone="good">Passed</Badge>
  ) : (
    <Badge tone="problem">{formatPlural(findings, "finding")}</Badge>
  );
}

function OffendingUnits({ check, units }: Check): ReactNode {
  const title = `${formatIdentifier(check)}: ratings concerned`;
  const valueKeys = (["annual", "before", "after", "percentile"] as const).filter((valueKey) =>
    units.some((unit) => unit[valueKey] !== null),
  );
  return (
    <Card
      title={title}
      description={
        units.length > MAX_LISTED_UNITS &&
        `The first ${MAX_LISTED_UNITS}. The download lists ${formatCount(units.length)}.`
      }
    >
      <Table
        title={title}
        rows={units}
        maxRows={MAX_LISTED_UNITS}
        columns={[
          { header: "Unit", value: (unit) => unit.unitId },
          { header: "Rating", value: formatTestName },
          ...valueKeys.map((valueKey): Column<Check["units"][number]> => ({
            header: formatIdentifier(valueKey),
            value: (unit) => unit[valueKey],
            format: valueKey === "percentile" ? formatCount : formatStatistic,
          })),
        ]}
      />
    </Card>
  );
}

function Percentiles({ group }: { group: Result["percentileGroups"][number] }): ReactNode {
  const step = 100 / group.histogram.length;
  const bins = group.histogram.map((all, bin) => ({ from: bin * step, to: (bin + 1) * step, all }));
  return (
    <Card
      title="The least even percentiles"
      description={`${formatTestName(group)}${group.multiYear ? ", multi-year" : ""}. True percentiles fill every bin equally, as the line shows. p: ${formatPValue(group.p)}.`}
    >
      <Figure
        title="Percentiles of the least even group"
        rows={bins}
        columns={[
          { header: "Percentiles", value: ({ from, to }) => formatInterval(from, to, formatCount) },
          { header: "Units", value: (bin) => bin.all, format: formatCount },
        ]}
      >
        <Histogram
          label="How many units have each percentile"
          bins={bins}
          xAxis="Percentile"
          yAxis="Units"
          reference={{ y: group.units / bins.length }}
        />
      </Figure>
    </Card>
  );
}

function Updates({ updates }: Pick<Result, "updates">): ReactNode {
  const [xAxis, yAxis] = ["New year less previous rating", "Change in the rating"];
  return (
    <Card
      title="How ratings take in a new year"
      description="A sound rating moves toward the new result, so every point lies at the upper right or the lower left."
    >
      <Figure
        title="Updates of multi-year ratings"
        rows={updates}
        columns={[
          { header: xAxis, value: (row) => row.pull, format: formatStatistic },
          { header: yAxis, value: (row) => row.change, format: formatStatistic },
        ]}
      >
        <ScatterChart
          label="The change in each multi-year rating against the new year's pull"
          points={updates.map(({ pull, change }) => ({
            x: pull,
            y: change,
            colour: (pull * change < 0 ? AWAY : TOWARD).colour,
          }))}
          {...{ xAxis, yAxis, legend: [TOWARD, AWAY] }}
        />
      </Figure>
    </Card>
  );
}

function YearWeights({ yearWeights }: Pick<Result, "yearWeights">): ReactNode {
  const latest = Math.max(...yearWeights.map(({ ratingYear }) => ratingYear));
  return (
    <Card
      title="Each year's weight"
      description="Found by regression, for the latest ratings and for any year that is out of line with its sample size."
    >
      <Table
        title="Weights of years"
        rows={yearWeights.filter(({ ratingYear, outOfLine }) => outOfLine || ratingYear === latest)}
        columns={[
          { header: "Rating", value: ({ subject, years }) => `${capitalise(subject)}, ${years.join(", ")}` },
          { header: "Year", value: ({ year }) => formatSchoolYear(year) },
          ...buildStatisticColumns<Result["yearWeights"][number]>(
            "Weight",
            (row) => row.weight,
            formatPercent,
          ),
          {
            header: "Expected",
            numeric: true,
            value: (row) => formatInterval(row.expectedLeast, row.expectedMost, formatPercent),
          },
          { header: "Finding", value: (row) => (row.outOfLine ? "Out of line" : null) },
        ]}
      />
    </Card>
  );
}

export function CoherenceFindings({ result }: { result: Result }): ReactNode {
  const { checks, percentileGroups, updates, yearWeights } = result;
  const leastEven = percentileGroups.toSorted((a, b) => a.p - b.p).at(0);
  return (
    <>
      <Card title="The five checks">
        <Table
          title="Checks"
          rows={checks}
          columns={[
            { header: "Check", value: ({ check }) => formatIdentifier(check) },
            {
              header: "Outcome",
              value: ({ ran, findings }) => (ran ? findings : "Not run"),
              cell: (check) => <Outcome {...check} />,
            },
            {
              header: "Examined",
              value: (check) => check.examined,
              format: formatCount,
              priority: "secondary",
            },
            { header: "Meaning", value: (check) => check.meaning },
          ]}
        />
      </Card>
      <div className="columns">
        {leastEven && <Percentiles group={leastEven} />}
        {updates.length > 0 && <Updates updates={updates} />}
      </div>
      {checks.map((check) => check.units.length > 0 && <OffendingUnits key={check.check} {...check} />)}
      {yearWeights.length > 0 && <YearWeights yearWeights={yearWeights} />}
    </>
  );
}
