import type { ResultTable } from "../../registry/index.ts";
import {
  F_TEST_COLUMNS,
  toFTestCells,
  toIntervalCells,
  buildIntervalColumns,
  buildLabelledRows,
  formatPercent,
  STATISTIC_COLUMNS,
  toStatisticCells,
} from "../common/tables.ts";
import { buildSplitTables } from "../persistence/tables.ts";
import type { AchievementRegression, TenureResult } from "./schema.ts";

export function buildTenureTables(result: TenureResult): ResultTable[] {
  const { cut, window, replay, predictionErrors: errors } = result;
  const atCut = result.expected.filter((rule) => rule.cut === cut);
  const replayed = replay?.cuts.find((item) => item.cut === cut);
  const regressions = [...result.regressions, ...result.robustness];
  return [
    {
      title: `Expected gain from removing the lowest ${formatPercent(cut)}`,
      columns: ["method", "window", "years later", ...buildIntervalColumns("gain"), "teachers"],
      rows: atCut.flatMap((rule) =>
        rule.gains.map(({ years, gain }) => [rule.method, rule.window, years, ...toStatisticCells(gain)]),
      ),
    },
    {
      title: "Share of those removed who are truly above the cut",
      columns: ["method", "window", ...buildIntervalColumns("lastingly", "in the window")],
      rows: atCut.map((rule) => [
        rule.method,
        rule.window,
        ...[rule.wronglyRemoved, rule.wronglyRemovedInWindow].flatMap(toIntervalCells),
      ]),
    },
    ...buildSplitTables(result.splits),
    {
      title: `The rule replayed on teachers' first ${window} years: effects in the first tenured year`,
      columns: ["teachers", ...STATISTIC_COLUMNS],
      rows: buildLabelledRows(
        [
          ["all", replay?.all],
          ["kept", replayed?.kept],
          ["removed", replayed?.removed],
          ["novices, in their own first years", replay?.novices],
          ["gain", replayed?.gain],
          ["gain, with novices as replacements", replayed?.gainWithReplacement],
        ],
        toStatisticCells,
      ),
    },
    buildCoefficientTable("Students' scores on facts about their teacher", result.regressions),
    buildCoefficientTable("The same, in samples where sorting should matter less", result.robustness),
    {
      title: "Joint tests",
      columns: ["sample", "predictors", "tested", ...F_TEST_COLUMNS, "R²", "teachers", "students"],
      rows: regressions.flatMap(
        ({ sample, predictors, credentialsTest, estimatesTest, rSquared, teachers, students }) =>
          buildLabelledRows(
            [
              ["credentials", credentialsTest],
              ["estimates", estimatesTest],
            ],
            toFTestCells,
          ).map((row) => [sample, predictors, ...row, rSquared, teachers, students]),
      ),
    },
    {
      title: `Mean absolute error in predicting the ${errors?.year} scores of ${errors?.sample} teachers' students`,
      columns: ["from", ...STATISTIC_COLUMNS],
      rows: buildLabelledRows(
        [
          ["credentials", errors?.credentials],
          ["earlier estimates", errors?.estimates],
          ["difference", errors?.advantage],
        ],
        toStatisticCells,
      ),
    },
    {
      title: "The sample",
      columns: ["group", "term", "sd", ...buildIntervalColumns("mean"), "count"],
      rows: result.descriptions.map(({ group, term, sd, mean }) => [
        group,
        term,
        sd,
        ...toStatisticCells(mean),
      ]),
    },
  ];
}

function buildCoefficientTable(title: string, regressions: readonly AchievementRegression[]): ResultTable {
  return {
    title,
    columns: ["sample", "predictors", "term", "se", ...buildIntervalColumns("estimate")],
    rows: regressions.flatMap(({ sample, predictors, coefficients }) =>
      coefficients.map(({ term, estimate, se, lower, upper }) => [
        sample,
        predictors,
        term,
        se,
        estimate,
        lower,
        upper,
      ]),
    ),
  };
}
