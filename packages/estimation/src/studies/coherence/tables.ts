import type { ResultTable } from "../../registry/index.ts";
import { STATISTIC_COLUMNS, toStatisticCells } from "../common/tables.ts";
import type { CoherenceResult } from "./schema.ts";

export function buildCoherenceTables({
  checks,
  percentileGroups,
  yearWeights,
}: CoherenceResult): ResultTable[] {
  return [
    {
      title: "Checks",
      columns: ["check", "outcome", "findings", "examined"],
      rows: checks.map(({ check, ran, findings, examined }) =>
        ran
          ? [check, findings > 0 ? "failed" : "passed", findings, examined]
          : [check, "not run", null, null],
      ),
    },
    {
      title: "Groups whose percentiles fail",
      columns: ["subject", "year", "grade", "units", "distance", "p", "uniform", "uses 0 and 100"],
      rows: percentileGroups
        .filter(({ uniform, usesBothEnds }) => !uniform || usesBothEnds)
        .map(({ subject, year, grade, units, distance, p, uniform, usesBothEnds }) => [
          ...[subject, year, grade, units, distance, p],
          ...[uniform, usesBothEnds].map((flag) => (flag ? "yes" : "no")),
        ]),
    },
    {
      title: "Years whose weight is out of line",
      columns: ["subject", "year", "among years", "expected from", "expected to", ...STATISTIC_COLUMNS],
      rows: yearWeights
        .filter(({ outOfLine }) => outOfLine)
        .map(({ subject, year, years, expectedLeast, expectedMost, weight }) => [
          ...[subject, year, years.join(" "), expectedLeast, expectedMost],
          ...toStatisticCells(weight),
        ]),
    },
    ...checks.map(({ check, units }) => ({
      title: `Ratings concerned by ${check}`,
      columns: ["unit", "subject", "year", "grade", "annual", "before", "after", "percentile"],
      rows: units.map(({ unitId, subject, year, grade, annual, before, after, percentile }) => [
        ...[unitId, subject, year, grade, annual, before, after, percentile],
      ]),
    })),
  ];
}
