import {
  capitalise,
  formatDecimal,
  formatGradeName,
  formatList,
  formatSchoolYear,
} from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { Card } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";

export const TEST_ERROR = graphql(`
  fragment TestErrorValues on TestError {
    subject
    grade
    year
    variance
    reliability
    source
  }
`);

type TestError = ResultOf<typeof TEST_ERROR>;

const SOURCE_LABELS: Record<TestError["source"], string> = {
  STATED: "Stated in the settings",
  CSEM: "Each score's standard error, from the file",
  ESTIMATED: "Estimated from the scores",
  NEAREST_GRADE: "The nearest grade's estimate",
  ASSUMED: "Assumed",
  NONE: "Not allowed for",
};

function formatYears(tests: readonly TestError[]): string {
  const years = tests.map(({ year }) => year).sort((a, b) => a - b);
  const [first, last] = [years[0], years[years.length - 1]];
  const isRange = years.length > 2 && last - first === years.length - 1;
  return isRange
    ? `${formatSchoolYear(first)} to ${formatSchoolYear(last)}`
    : formatList(years.map(formatSchoolYear));
}

/** Each prior test's error variance and its source. The years of a test that share both form one row. */
export function TestErrorCard({ tests }: { tests: readonly TestError[] }): ReactNode {
  if (tests.length === 0) return null;
  const byValue = Map.groupBy(tests, (test) =>
    JSON.stringify([test.subject, test.grade, test.variance, test.source]),
  );
  const rows = [...byValue.values()]
    .map((years) => ({ ...years[0], years: formatYears(years) }))
    .sort((a, b) => a.subject.localeCompare(b.subject) || (a.grade ?? 0) - (b.grade ?? 0) || a.year - b.year);
  type Row = (typeof rows)[number];
  const whenCorrected = (row: Row, value: number): number | null => (row.source === "NONE" ? null : value);
  const format = (value: number | null | undefined): string => formatDecimal(value, 3);
  return (
    <Card
      id="test-error"
      title="Test error"
      description="No test measures a student exactly. Predictions that ignore this favour those who teach students who start high. This is what was allowed for in each earlier test."
    >
      <Table
        title="Error in each earlier test"
        rows={rows}
        columns={[
          {
            header: "Test",
            value: ({ subject, grade }) =>
              capitalise(subject) + (grade === null ? "" : `, ${formatGradeName(grade).toLowerCase()}`),
          },
          { header: "Years", value: (row) => row.years },
          { header: "Source", value: (row) => SOURCE_LABELS[row.source] },
          { header: "Reliability", value: (row) => whenCorrected(row, row.reliability), format },
          {
            header: "Error variance",
            value: (row) => whenCorrected(row, row.variance),
            format,
            priority: "secondary",
          },
        ]}
      />
    </Card>
  );
}
