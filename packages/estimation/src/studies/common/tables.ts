import type { ResultTable } from "../../registry/index.ts";
import type { FTest, Slope, Statistic } from "./fields.ts";

type Cell = ResultTable["rows"][number][number];

export const STATISTIC_COLUMNS = ["estimate", "95% from", "to", "count"];
export const SLOPE_COLUMNS = ["slope", "se", "95% from", "to", "observations", "clusters"];
export const F_TEST_COLUMNS = ["F", "restrictions", "error df", "p"];

export function buildIntervalColumns(...names: string[]): string[] {
  return names.flatMap((name) => [name, "95% from", "to"]);
}

export function toIntervalCells({ value, lower, upper }: Statistic): Cell[] {
  return [value, lower, upper];
}

export function toStatisticCells(statistic: Statistic): Cell[] {
  return [...toIntervalCells(statistic), statistic.count];
}

export function toSlopeCells({ slope, se, lower, upper, observations, clusters }: Slope): Cell[] {
  return [slope, se, lower, upper, observations, clusters];
}

export function toFTestCells({ f, numeratorDf, denominatorDf, p }: FTest): Cell[] {
  return [f, numeratorDf, denominatorDf, p];
}

/** A row for each labelled part that ran. */
export function buildLabelledRows<Part>(
  parts: readonly (readonly [label: string, part: Part | null | undefined])[],
  toCells: (part: Part) => Cell[],
): Cell[][] {
  return parts.flatMap(([label, part]) => (part == null ? [] : [[label, ...toCells(part)]]));
}

export function formatPercent(share: number): string {
  return `${Math.round(100 * share)}%`;
}
