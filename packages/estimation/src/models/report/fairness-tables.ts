import type { ResultTable } from "../../registry/index.ts";
import { GROWTH_LEVELS } from "../../results/result.ts";
import type { FairnessCheck } from "../../results/fairness.ts";

const DIMENSIONS = [
  { name: "poverty", column: "share poor" },
  { name: "intake", column: "prior score" },
] as const;

/** One table for each comparison that the check could make. `title` starts each table's title. */
export function buildFairnessTables(check: FairnessCheck | null, title: string): ResultTable[] {
  const round = (value: number | null, digits: number): number | null =>
    value && Number(value.toFixed(digits));
  return DIMENSIONS.flatMap(({ name, column }) => {
    const comparison = check?.[name];
    if (!comparison) return [];
    const { fifths, gap } = comparison;
    const formatMean = ({ value, lower, upper }: typeof gap): (number | null)[] =>
      [value, lower, upper].map((item) => round(item, 3));
    return {
      title: `${title}: mean estimate and share at each level, by fifth of ${name}`,
      columns: ["fifth", "units", column, "estimate", "95% from", "to", ...GROWTH_LEVELS],
      rows: [
        ...fifths.map(({ fifth, units, studentMean, meanEstimate, levels }) => [
          ...[String(fifth), units, round(studentMean, 2), ...formatMean(meanEstimate)],
          ...levels.map(({ share }) => round(share, 2)),
        ]),
        ["gap", null, null, ...formatMean(gap), ...GROWTH_LEVELS.map(() => null)],
      ],
    };
  });
}
