import {
  formatCount,
  formatDecimal,
  formatInterval,
  formatNumber,
  formatPercent,
} from "@chalkline/reports/format";
import { chooseYear, sortDistinct } from "@chalkline/reports/selection";
import { formatTestName } from "@chalkline/reports/wording";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Card } from "../components/layout.tsx";
import type { Column } from "../components/table-data.ts";
import { Table } from "../components/table.tsx";
import { YearChoices } from "../reports/choices.tsx";
import type { Query } from "../text/url.ts";

export const TEST = graphql(`
  fragment Test on TestQuality {
    year
    subject
    grade
    scored
    setAside
    withPriorScore
    distribution {
      mean
      standardDeviation
      lowest
      highest
      atLowest
      atHighest
      histogram
    }
  }
`);

type Test = ResultOf<typeof TEST>;

/** A small histogram that shows a ceiling or a second mode. The CSV download has its counts. */
function Sparkline({ histogram }: { histogram: readonly number[] }): ReactNode {
  const maxCount = Math.max(...histogram);
  return (
    <svg
      className="spark"
      viewBox={`0 0 ${histogram.length} ${maxCount}`}
      preserveAspectRatio="none"
      role="img"
      aria-label={`Students from lowest to highest score: ${histogram.join(", ")}`}
    >
      <path
        d={`M0 ${maxCount}${histogram.map((students) => `V${maxCount - students}h1`).join("")}V${maxCount}z`}
      />
    </svg>
  );
}

function computeShare(part: number | null | undefined, { scored }: Test): number | null {
  return part == null || scored === 0 ? null : part / scored;
}

const COLUMNS: readonly Column<Test>[] = [
  {
    header: "Test",
    value: formatTestName,
  },
  { header: "Year", value: ({ year }) => year, priority: "download" },
  { header: "Scores", value: (test) => test.scored, format: formatCount },
  { header: "Set aside", value: (test) => test.setAside, format: formatCount, priority: "secondary" },
  {
    header: "With a prior score",
    value: (test) => computeShare(test.withPriorScore, test),
    format: formatPercent,
  },
  {
    header: "Mean",
    value: (test) => test.distribution?.mean,
    format: (mean) => formatDecimal(mean, 1),
    priority: "secondary",
  },
  {
    header: "Standard deviation",
    value: (test) => test.distribution?.standardDeviation,
    format: (sd) => formatDecimal(sd, 1),
    priority: "secondary",
  },
  {
    header: "Range",
    numeric: true,
    priority: "secondary",
    value: ({ distribution }) => formatInterval(distribution?.lowest, distribution?.highest, formatNumber),
  },
  {
    header: "At the bottom",
    value: (test) => computeShare(test.distribution?.atLowest, test),
    format: (floor) => formatPercent(floor, 1),
    priority: "secondary",
  },
  {
    header: "At the top",
    value: (test) => computeShare(test.distribution?.atHighest, test),
    format: (ceiling) => formatPercent(ceiling, 1),
    priority: "secondary",
  },
  {
    header: "Shape",
    value: ({ distribution }) => distribution?.histogram.join(" "),
    cell: ({ distribution }) => distribution && <Sparkline histogram={distribution.histogram} />,
  },
];

export function Tests({ tests, query }: { tests: readonly Test[]; query: Query }): ReactNode {
  const years = sortDistinct(tests.map(({ year }) => year));
  const year = chooseYear(years, query);
  return (
    <Card
      id="tests"
      title="Each test"
      description="Many students at the top or bottom score mean that the test could not measure their growth."
    >
      <div className="row">
        <YearChoices years={years} chosen={year} query={query} anchor="#tests" />
      </div>
      <Table title="Scores by test" rows={tests.filter((test) => test.year === year)} columns={COLUMNS} />
    </Card>
  );
}
