import type { ResultTable } from "../../registry/index.ts";
import {
  F_TEST_COLUMNS,
  toFTestCells,
  buildLabelledRows,
  SLOPE_COLUMNS,
  toSlopeCells,
} from "../common/tables.ts";
import type { BiasResult } from "./schema.ts";

export function buildBiasTables({
  forecast,
  switching,
  switchingGrowth,
  balance,
  lagged,
}: BiasResult): ResultTable[] {
  return [
    {
      title: "Tests of forecasts (1 is unbiased)",
      columns: ["test", ...SLOPE_COLUMNS],
      rows: buildLabelledRows(
        [
          ["out-of-sample forecast", forecast],
          ["teacher switching", switching],
          ["teacher switching, on residual scores", switchingGrowth],
        ],
        toSlopeCells,
      ),
    },
    {
      title: `Balance on ${balance?.leftOut.join(", ")} when the model omits them (0 is balance)`,
      columns: ["outcome", ...SLOPE_COLUMNS],
      rows: buildLabelledRows(
        [
          ["score that they predict", balance?.predictedScore],
          ...(balance?.covariates ?? []).map(
            ({ term, balance: termBalance }) => [term, termBalance] as const,
          ),
        ],
        toSlopeCells,
      ),
    },
    {
      title: "Last year's gains on this year's forecast (can reject unbiased estimates)",
      columns: ["test", ...SLOPE_COLUMNS],
      rows: buildLabelledRows(
        [
          ["plain", lagged?.plain],
          ["adjusted for shared shocks", lagged?.adjusted],
          ["leaving three years out", lagged?.leaveThreeOut],
        ],
        toSlopeCells,
      ),
    },
    {
      title: "Teachers' effects on last year's gains (can reject unbiased estimates)",
      columns: ["among", ...F_TEST_COLUMNS],
      rows: buildLabelledRows(
        [
          ["all teachers", lagged?.teacherEffects],
          ["a school's grade", lagged?.teacherEffectsWithinSchool],
        ],
        toFTestCells,
      ),
    },
  ];
}
