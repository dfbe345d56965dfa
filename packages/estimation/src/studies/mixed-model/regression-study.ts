import * as z from "zod";
import { listFormulaColumns, parseFormula } from "../../mixed/formula/formula.ts";
import { MAX_FORMULA_LENGTH } from "../../mixed/formula/parser.ts";
import { fitLeastSquares } from "../../mixed/least-squares/fit.ts";
import { buildRegressionTables, regressionReport } from "../../mixed/least-squares/report.ts";
import { isIdentifyingColumn } from "../../panel/index.ts";
import type { StudyDefinition } from "../../registry/index.ts";
import { sampleSettings } from "../../sample/index.ts";
import { requirePanel } from "../common/source.ts";
import { buildDatasetFrame, PERSONAL_COLUMNS } from "./dataset-frame.ts";
import { assertPersonalColumnsOnlyGroup } from "./personal-columns.ts";

const columnName = z.string().min(1).nullable().default(null);

const settings = sampleSettings.pick({ subject: true, enrolmentColumns: true, twoYearGrowth: true }).extend({
  formula: z
    .string()
    .min(1)
    .max(MAX_FORMULA_LENGTH)
    .default("score ~ prior | test + teacher_id")
    .describe("The regression, in fixest's formula language, on the same columns as a mixed model."),
  weights: columnName.describe("A column to weight the rows by."),
  cluster: columnName.describe("A column to cluster the standard errors by, such as school_id."),
  robust: z
    .boolean()
    .default(false)
    .describe("Allow for unequal error variances. Clustered errors always do."),
});

const result = regressionReport.extend({
  notes: z.array(z.string()).describe("What a reader must know about this fit."),
});

export const regression: StudyDefinition<typeof settings, typeof result> = {
  name: "regression",
  title: "Your own regression",
  description:
    "Fits a regression with any fixed effects to one subject's scores, from a formula in fixest's language.",
  needsData: true,
  settings,
  result,

  run(input, chosen, trace) {
    const panel = requirePanel(input);
    const options = {
      weights: chosen.weights ?? undefined,
      cluster: chosen.cluster ?? undefined,
      robust: chosen.robust,
    };
    const names = listFormulaColumns([chosen.formula], options);
    const personalColumns = [
      ...PERSONAL_COLUMNS,
      ...names.filter((name) => isIdentifyingColumn(panel, name)),
    ];
    assertPersonalColumnsOnlyGroup(parseFormula(chosen.formula), personalColumns);
    const { frame, notes } = buildDatasetFrame(panel, names, chosen, trace);

    trace.progress({ phase: "fit", message: "Fitting the regression" });
    const { report, missing } = fitLeastSquares(frame, chosen.formula, options);
    trace.record({
      name: "regression",
      description: "Fitted the formula by least squares to the rows that have every value it needs.",
      rowsIn: frame.length,
      rowsOut: report.observations,
      excluded: missing,
      details: { formula: report.formula, "standard errors": report.standardErrors },
    });
    return { ...report, notes: [...notes] };
  },

  tables: (fit) => [
    ...buildRegressionTables(fit),
    { title: "Notes", columns: ["note"], rows: fit.notes.map((note) => [note]) },
  ],
};
