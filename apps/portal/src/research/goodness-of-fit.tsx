import { formatCount, formatNumber, formatPercent, formatSchoolYear } from "@chalkline/reports/format";
import { sortDistinct } from "@chalkline/reports/selection";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Card, Choices } from "../components/layout.tsx";
import type { Column } from "../components/table-data.ts";
import { Table } from "../components/table.tsx";
import { buildQueryString, type Query } from "../text/url.ts";

export const PERCENTILE_TEST = graphql(`
  fragment PercentileTestFigures on PercentileTest {
    year
    grade
    students
    atFloor
    atCeiling
    deciles {
      decile
      students
      medianSgp
      shares
    }
  }
`);

type Test = ResultOf<typeof PERCENTILE_TEST>;
type Decile = Test["deciles"][number];

const ANCHOR = "#percentiles-by-decile-of-prior-score";

const COLUMNS: readonly Column<Decile>[] = [
  { header: "Prior decile", value: ({ decile }) => decile },
  { header: "Students", value: ({ students }) => students, format: formatCount, priority: "secondary" },
  { header: "Median", value: ({ medianSgp }) => medianSgp, format: formatNumber },
  ...Array.from({ length: 10 }, (_, band): Column<Decile> => ({
    header: `${Math.max(1, 10 * band)}–${10 * band + 9}`,
    value: ({ shares }) => shares[band],
    format: (share) => formatPercent(share, 1),
  })),
];

/** The distribution of growth percentiles in each decile of prior score, for one test. */
export function GoodnessOfFit({ tests, query }: { tests: readonly Test[]; query: Query }): ReactNode {
  const years = sortDistinct(tests.map(({ year }) => year));
  const year = years.find((item) => String(item) === query.year) ?? Math.max(...years);
  const ofYear = tests.filter((test) => test.year === year);
  const test = ofYear.find(({ grade }) => String(grade) === query.grade) ?? ofYear[0];
  return (
    <Card
      title="Goodness of fit"
      description="Where the regressions fit, each decile of prior score has a median near 50, and about 10% of its students in each band of percentiles."
    >
      <div className="row">
        <Choices
          label="School year"
          links={years.map((item) => ({
            label: formatSchoolYear(item),
            href: buildQueryString(query, { year: item }) + ANCHOR,
            current: item === year,
          }))}
        />
        <Choices
          label="Grade"
          links={ofYear.map(({ grade }) => ({
            label: grade === null ? "No grade" : `Grade ${grade}`,
            href: buildQueryString(query, { grade: String(grade) }) + ANCHOR,
            current: grade === test.grade,
          }))}
        />
      </div>
      <Table title="Percentiles by decile of prior score" rows={test.deciles} columns={COLUMNS} />
      <p className="muted small">
        Of {formatCount(test.students)} students, {formatCount(test.atFloor)} have the lowest score and{" "}
        {formatCount(test.atCeiling)} the highest.
      </p>
    </Card>
  );
}
