import type { LinePoint } from "@chalkline/reports/charts";
import {
  capitalise,
  formatDecimal,
  formatGradeName,
  formatInterval,
  formatSchoolYear,
} from "@chalkline/reports/format";
import { graphql, type ResultOf } from "../api/graphql.ts";
import type { DefinitionItem } from "../components/content.tsx";
import type { Column } from "../components/table-data.ts";

export const STATISTIC = graphql(`
  fragment StatisticFigures on Statistic {
    value
    lower
    upper
    count
  }
`);

export type Statistic = ResultOf<typeof STATISTIC>;

type Bounded = Omit<Statistic, "count">;
type NumberFormatter = (value: number | null | undefined) => string;

export const formatStatistic: NumberFormatter = (value) => formatDecimal(value, 3);

/** One column on the page, with the interval beside the value, and three in the download. */
export function buildStatisticColumns<Row>(
  header: string,
  getStatistic: (row: Row) => Bounded | null,
  format: NumberFormatter = formatStatistic,
): Column<Row>[] {
  const cell: Column<Row>["cell"] = (row) => {
    const statistic = getStatistic(row);
    return (
      statistic && (
        <>
          {format(statistic.value)}{" "}
          <span className="muted small">({formatInterval(statistic.lower, statistic.upper, format)})</span>
        </>
      )
    );
  };
  return [
    { header, value: (row) => getStatistic(row)?.value, format, cell },
    { header: `${header}, lower`, value: (row) => getStatistic(row)?.lower, priority: "download" },
    { header: `${header}, upper`, value: (row) => getStatistic(row)?.upper, priority: "download" },
  ];
}

export function buildStatisticItem(
  label: string,
  statistic: Bounded | null | undefined,
  format: NumberFormatter = formatStatistic,
): DefinitionItem {
  return {
    label,
    value: statistic && format(statistic.value),
    note: `95%: ${formatInterval(statistic?.lower, statistic?.upper, format)}`,
  };
}

export function buildLinePoint(series: string, x: number, { value, lower, upper }: Bounded): LinePoint {
  return { series, x, y: value, lower, upper };
}

/** A p-value under 0.001 is not rounded to 0. */
export function formatPValue(p: number | null | undefined): string {
  return p != null && p < 0.001 ? "under 0.001" : formatStatistic(p);
}

/** Names a test, or as much of one as applies. */
export function formatTestName({
  subject,
  year,
  grade,
}: {
  subject: string;
  year: number | null;
  grade?: number | null;
}): string {
  return [
    capitalise(subject),
    year !== null && formatSchoolYear(year),
    grade != null && formatGradeName(grade).toLowerCase(),
  ]
    .filter(Boolean)
    .join(", ");
}
