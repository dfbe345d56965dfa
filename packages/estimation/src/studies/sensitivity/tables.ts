import { buildFairnessTables } from "../../models/index.ts";
import type { ResultTable } from "../../registry/index.ts";
import {
  toIntervalCells,
  buildIntervalColumns,
  buildLabelledRows,
  STATISTIC_COLUMNS,
  toStatisticCells,
} from "../common/tables.ts";
import type { CorrectionComparison, SensitivityResult } from "./schema.ts";

export function buildSensitivityTables({
  runs,
  pairs,
  dependentShare,
  dependentUnits,
  correction,
  ceilings,
}: SensitivityResult): ResultTable[] {
  return [
    {
      title: "Runs",
      columns: ["run", "units", "model"],
      rows: runs.map(({ run, units, label, labels }) => [run, units, [label, ...labels].join("; ")]),
    },
    {
      title: "Correlation of ratings with students' prior scores and poverty",
      columns: ["run", "with", ...STATISTIC_COLUMNS],
      rows: runs.flatMap(({ run, intake, poverty }) =>
        buildLabelledRows(
          [
            ["prior scores", intake],
            ["poverty", poverty],
          ],
          toStatisticCells,
        ).map((row) => [run, ...row]),
      ),
    },
    {
      title: "Agreement between runs",
      columns: ["run", "with run", ...buildIntervalColumns("rank correlation", "level changed"), "units"],
      rows: pairs.map(({ first, second, rankCorrelation, levelChanged }) => [
        first,
        second,
        ...toIntervalCells(rankCorrelation),
        ...toStatisticCells(levelChanged),
      ]),
    },
    {
      title: "Share of units whose level depends on the run",
      columns: STATISTIC_COLUMNS,
      rows: dependentShare ? [toStatisticCells(dependentShare)] : [],
    },
    ...(correction ? buildCorrectionTables(correction) : []),
    {
      title: "Test ceilings",
      columns: [
        "subject",
        "year",
        "grade",
        "ceiling",
        ...buildIntervalColumns("skewness", "share at top"),
        "students",
      ],
      rows: ceilings.map(({ subject, year, grade, hasCeiling, skewness, shareAtTop }) => [
        subject,
        year,
        grade,
        hasCeiling ? "yes" : "no",
        ...toIntervalCells(skewness),
        ...toStatisticCells(shareAtTop),
      ]),
    },
    {
      title: "Units whose level depends on the run",
      columns: ["unit", "steps", ...runs.map(({ run }) => `run ${run}`)],
      rows: dependentUnits.map(({ unitId, levelSteps, ratings }) => [
        unitId,
        levelSteps,
        ...runs.map(({ run }) => ratings.find((rating) => rating.run === run)?.level ?? null),
      ]),
    },
  ];
}

function buildCorrectionTables({
  run,
  corrected,
  uncorrected,
  rankCorrelation,
  levelChanged,
}: CorrectionComparison): ResultTable[] {
  return [
    {
      title: `Run ${run} with and without the correction for test error`,
      columns: ["statistic", ...STATISTIC_COLUMNS],
      rows: buildLabelledRows(
        [
          ["rank correlation", rankCorrelation],
          ["level changed", levelChanged],
          ["corrected, correlation with prior scores", corrected.intake],
          ["uncorrected, correlation with prior scores", uncorrected.intake],
          ["corrected, correlation with poverty", corrected.poverty],
          ["uncorrected, correlation with poverty", uncorrected.poverty],
        ],
        toStatisticCells,
      ),
    },
    ...buildFairnessTables(corrected.fairness, "Corrected"),
    ...buildFairnessTables(uncorrected.fairness, "Uncorrected"),
  ];
}
