import { formatCount, formatDecimal, formatPercent } from "@chalkline/reports/format";
import { LEVEL_ORDER, LEVELS } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../../api/graphql.ts";
import { ScatterChart } from "../../charts/charts.tsx";
import { Figure } from "../../charts/figure.tsx";
import { Stats } from "../../components/content.tsx";
import { Card, Choices } from "../../components/layout.tsx";
import type { Column } from "../../components/table-data.ts";
import { Table } from "../../components/table.tsx";
import { LevelLabel } from "../../reports/level.tsx";
import { buildQueryString, type Query } from "../../text/url.ts";
import {
  STATISTIC,
  formatStatistic,
  buildStatisticColumns,
  buildStatisticItem,
  formatTestName,
} from "../statistics.tsx";
import { TransitionTable } from "../transition-table.tsx";
import { CORRECTION, CorrectionFindings } from "./correction.tsx";

export const SENSITIVITY = graphql(
  `
    fragment SensitivityFindings on SensitivityResult {
      meaning
      missing {
        part
        reason
      }
      runs {
        run
        label
        units
        intake {
          ...StatisticFigures
        }
        poverty {
          ...StatisticFigures
        }
      }
      pairs {
        first
        second
        rankCorrelation {
          ...StatisticFigures
        }
        levelChanged {
          ...StatisticFigures
        }
        levels {
          from: first
          to: second
          count: units
        }
        points {
          x: first
          y: second
        }
      }
      dependentShare {
        ...StatisticFigures
      }
      dependentUnits {
        unitId
        levelSteps
        ratings {
          run
          level
        }
      }
      correction {
        ...CorrectionFindings
      }
      ceilings {
        subject
        year
        grade
        hasCeiling
        skewness {
          ...StatisticFigures
        }
        shareAtTop {
          ...StatisticFigures
        }
      }
    }
  `,
  [STATISTIC, CORRECTION],
);

type Result = ResultOf<typeof SENSITIVITY>;
type Pair = Result["pairs"][number];
type DependentUnit = Result["dependentUnits"][number];
type Ceiling = Result["ceilings"][number];

const MAX_LISTED_UNITS = 20;

const getPairKey = ({ first, second }: Pair): string => `${first}-${second}`;

function Agreement({ pairs, query }: { pairs: readonly Pair[]; query: Query }): ReactNode {
  const pair = pairs.find((candidate) => getPairKey(candidate) === query.pair) ?? pairs[0];
  const [xAxis, yAxis] = [`Estimate in run ${pair.first}`, `Estimate in run ${pair.second}`];
  const links = pairs.map((other) => ({
    label: `${other.first} and ${other.second}`,
    href: `${buildQueryString(query, { pair: getPairKey(other) })}#agreement`,
    current: other === pair,
  }));
  return (
    <Card
      id="agreement"
      title={`How runs ${pair.first} and ${pair.second} agree`}
      actions={<Choices label="Pair of runs" links={links} />}
    >
      <Stats
        items={[
          buildStatisticItem("Rank correlation", pair.rankCorrelation, formatDecimal),
          buildStatisticItem("Change level", pair.levelChanged, formatPercent),
          { label: "Rated by both", value: formatCount(pair.rankCorrelation.count) },
        ]}
      />
      <Figure
        title="Estimates in both runs"
        rows={pair.points}
        columns={[
          { header: xAxis, value: (point) => point.x, format: formatStatistic },
          { header: yAxis, value: (point) => point.y, format: formatStatistic },
        ]}
      >
        <ScatterChart
          label="Each unit's estimate in one run against the other"
          points={pair.points}
          {...{ xAxis, yAxis }}
          expected={1}
        />
      </Figure>
      <TransitionTable
        title="Levels in both runs"
        corner={`Level in run ${pair.first}, and in run ${pair.second}`}
        steps={LEVEL_ORDER}
        getLabel={(level) => LEVELS[level].label}
        moves={pair.levels}
      />
    </Card>
  );
}

function buildLevelColumn(run: number): Column<DependentUnit> {
  const level = (unit: DependentUnit): DependentUnit["ratings"][number]["level"] | null =>
    unit.ratings.find((rating) => rating.run === run)?.level ?? null;
  return { header: `Run ${run}`, value: level, cell: (unit) => <LevelLabel level={level(unit)} /> };
}

export function SensitivityFindings({ result, query }: { result: Result; query: Query }): ReactNode {
  const { runs, pairs, dependentShare, dependentUnits, correction, ceilings } = result;
  type Run = (typeof runs)[number];
  return (
    <>
      <Card
        title="The runs"
        description="A rating that follows intake or poverty may reflect who is taught, not how."
      >
        <Table
          title="Runs compared"
          rows={runs}
          columns={[
            { header: "Run", value: ({ run, label }) => `${run}. ${label}` },
            { header: "Units", value: (run) => run.units, format: formatCount, priority: "secondary" },
            ...buildStatisticColumns<Run>("Correlation with intake", (run) => run.intake, formatDecimal),
            ...buildStatisticColumns<Run>("With poverty", (run) => run.poverty, formatDecimal),
          ]}
        />
      </Card>
      {correction && <CorrectionFindings correction={correction} />}
      {pairs.length > 0 && <Agreement pairs={pairs} query={query} />}
      {dependentUnits.length > 0 && (
        <Card
          title="Ratings that depend on the model"
          description={`${formatPercent(dependentShare?.value)} of units change level between runs. These change most; the download lists more.`}
        >
          <Table
            title="Units that change level"
            rows={dependentUnits.toSorted((a, b) => b.levelSteps - a.levelSteps)}
            maxRows={MAX_LISTED_UNITS}
            columns={[
              { header: "Unit", value: (unit) => unit.unitId },
              ...runs.map(({ run }) => buildLevelColumn(run)),
            ]}
          />
        </Card>
      )}
      {ceilings.length > 0 && (
        <Card
          title="Test ceilings"
          description={`${formatCount(ceilings.filter((test) => test.hasCeiling).length)} of ${formatCount(ceilings.length)} tests are too easy to show their best students' growth.`}
        >
          <Table
            title="Ceilings of tests"
            rows={ceilings}
            sortWith={query}
            columns={[
              { header: "Test", value: formatTestName },
              ...buildStatisticColumns<Ceiling>("Skewness", (test) => test.skewness, formatDecimal),
              ...buildStatisticColumns<Ceiling>(
                "At the top score",
                (test) => test.shareAtTop,
                (share) => formatPercent(share, 1),
              ),
              { header: "Ceiling", value: (test) => (test.hasCeiling ? "Yes" : "No") },
            ]}
          />
        </Card>
      )}
    </>
  );
}
