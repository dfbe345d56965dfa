import type { ResultTable } from "../../registry/index.ts";
import { toIntervalCells, buildIntervalColumns } from "../common/tables.ts";
import type { VarianceSplit } from "./split.ts";

export function buildSplitTables(splits: readonly VarianceSplit[]): ResultTable[] {
  const parts = ["persistent", "transient", "carry", "error"] as const;
  return [
    {
      title: "Variance of annual results",
      columns: ["method", "part", "estimate", "95% from", "to", "units"],
      rows: splits.flatMap((split) =>
        parts.map((part) => {
          const { lower, upper } = split[`${part}Interval`];
          return [split.method, part, split[part], lower, upper, split.units];
        }),
      ),
    },
    {
      title: "Reliability of an average of years",
      columns: ["method", "years", "variance", ...buildIntervalColumns("total", "persistent")],
      rows: splits.flatMap(({ method, windows }) =>
        windows.map(({ window, variance, totalReliability, persistentReliability }) => [
          ...[method, window, variance.value],
          ...[totalReliability, persistentReliability].flatMap(toIntervalCells),
        ]),
      ),
    },
  ];
}
