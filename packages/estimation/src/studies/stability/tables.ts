import type { ResultTable } from "../../registry/index.ts";
import { formatBandLabel } from "../common/staff.ts";
import {
  toIntervalCells,
  buildIntervalColumns,
  buildLabelledRows,
  STATISTIC_COLUMNS,
  toStatisticCells,
} from "../common/tables.ts";
import { buildSplitTables } from "../persistence/tables.ts";
import type { LagCorrelation, StabilityResult, TransitionTable } from "./schema.ts";

export function buildStabilityTables(result: StabilityResult): ResultTable[] {
  const { subject, schoolShares, components, conservative, liberal } = result;
  return [
    buildCorrelationTable(`Correlation of ${subject} results with later years`, result.correlations),
    buildCorrelationTable(`Correlation of ${subject} results with other subjects`, result.betweenSubjects),
    ...buildSplitTables([components, conservative, liberal].filter((split) => split !== null)),
    ...result.transitions.map((table) => buildQuintileTable(subject, table)),
    {
      title: "Effects by years of experience",
      columns: ["experience", "years", ...buildIntervalColumns("mean", "sd"), "count"],
      rows: result.experience.map(({ kind, from, to, mean, sd }) => [
        ...[kind, formatBandLabel(from, to), ...toIntervalCells(mean)],
        ...toStatisticCells(sd),
      ]),
    },
    {
      title: "Share of teachers' variance",
      columns: ["where", ...STATISTIC_COLUMNS],
      rows: buildLabelledRows(
        [
          ["between schools", schoolShares?.between],
          ["within schools", schoolShares?.within],
        ],
        toStatisticCells,
      ),
    },
  ];
}

function buildCorrelationTable(title: string, correlations: readonly LagCorrelation[]): ResultTable {
  return {
    title,
    columns: ["later subject", "window", "lag", "r", "95% from", "to", "pairs", "fitted"],
    rows: correlations.map(({ subject, window, lag, r, lower, upper, pairs, fitted }) => [
      subject,
      window,
      lag,
      r,
      lower,
      upper,
      pairs,
      fitted,
    ]),
  };
}

function buildQuintileTable(earlierSubject: string, { subject, lag, cells }: TransitionTable): ResultTable {
  return {
    title: `Share of each ${earlierSubject} quintile (1 is the lowest) in each ${subject} quintile at lag ${lag}`,
    columns: ["from", "to 1", "to 2", "to 3", "to 4", "to 5", "count"],
    rows: Array.from(
      Map.groupBy(cells, ({ from }) => from),
      ([from, moves]) => [from, ...moves.map(({ share }) => share.value), moves[0].share.count],
    ),
  };
}
