import * as z from "zod";
import { ChalklineError } from "../../errors/index.ts";
import { isIdentifyingColumn } from "../../panel/index.ts";
import { ENGINE_VERSION, isEarlierVersion, type StudyDefinition } from "../../registry/index.ts";
import { sampleSettings } from "../../sample/index.ts";
import { fitFormula } from "../../mixed/formula/fit-formula.ts";
import { listFormulaColumns, parseFormula } from "../../mixed/formula/formula.ts";
import { MAX_FORMULA_LENGTH } from "../../mixed/formula/parser.ts";
import {
  type ConditionalMode,
  conditionalMode,
  fitMethod,
  fitReport,
  buildFitTables,
} from "../../mixed/formula/report.ts";
import { buildDatasetFrame, PERSONAL_COLUMNS } from "./dataset-frame.ts";
import { assertPersonalColumnsOnlyGroup } from "./personal-columns.ts";

const MAX_COMPARED = 10;
const MAX_MODES = 200_000;

const formulaText = z.string().min(1).max(MAX_FORMULA_LENGTH);

const settings = sampleSettings.pick({ subject: true, enrolmentColumns: true, twoYearGrowth: true }).extend({
  formula: formulaText
    .default("score ~ test + prior + (1 | school_id) + (1 | teacher_id)")
    .describe(
      "The model, in lme4's formula language. Its columns are score, scale_score, prior, other_prior, prior2, " +
        "other_prior2, class_prior, school_prior, class_size, year, grade, test, student_id, teacher_id, class_id, " +
        "school_id, the score file's covariates, and the teacher file's columns as teacher_NAME.",
    ),
  method: fitMethod.default("REML").describe("How the variances are estimated."),
  weights: z.string().min(1).nullable().default(null).describe("A column to weight the rows by."),
  compareWith: z
    .array(formulaText)
    .max(MAX_COMPARED)
    .default([])
    .describe("Other formulas to test this one against, on the same rows."),
  modesOf: z
    .array(z.string().min(1))
    .max(MAX_COMPARED)
    .default([])
    .describe("The groups of the formula whose conditional modes are wanted."),
});

const result = fitReport.extend({
  modes: z
    .array(conditionalMode)
    .describe("The conditional modes asked for. People's are unnamed, and in order of size."),
});

/** Panel order is the order of real ids, so people's modes are sorted by size. */
function anonymiseModes(
  modes: readonly ConditionalMode[],
  personalColumns: readonly string[],
): ConditionalMode[] {
  if (modes.length > MAX_MODES) {
    throw new ChalklineError(
      "LIMIT_EXCEEDED",
      `The groups in modesOf have ${modes.length} modes, and a result may hold ${MAX_MODES}.`,
    );
  }
  const isPersonal = ({ group }: ConditionalMode): boolean =>
    group.split(":").some((name) => personalColumns.includes(name));
  const compareText = (a: string, b: string): number => Number(a > b) - Number(a < b);
  const anonymous = modes
    .filter(isPersonal)
    .map((mode) => ({ ...mode, level: null }))
    .sort(
      (a, b) =>
        compareText(a.group, b.group) || compareText(a.term, b.term) || a.mode - b.mode || a.sd - b.sd,
    );
  return [...modes.filter((mode) => !isPersonal(mode)), ...anonymous];
}

export const mixedModel: StudyDefinition<typeof settings, typeof result> = {
  name: "mixed-model",
  title: "Your own mixed model",
  description: "Fits any linear mixed model to one subject's scores, from a formula in lme4's language.",
  needsData: true,
  sourceRuns: "none",
  settings,
  result,

  run({ panel, engineVersion = ENGINE_VERSION }, chosen, trace) {
    if (!panel) throw new ChalklineError("INSUFFICIENT_DATA", "A mixed model needs a dataset with scores.");
    const formulas = [chosen.formula, ...chosen.compareWith];
    const weights = chosen.weights ?? undefined;
    const names = listFormulaColumns(formulas, { weights });
    // A replay must give the stored result, whose levels were named before 0.2.0.
    const keptIds = isEarlierVersion(engineVersion, "0.2.0")
      ? []
      : names.filter((name) => isIdentifyingColumn(panel, name));
    const personalColumns = [...PERSONAL_COLUMNS, ...keptIds];
    for (const formula of formulas) assertPersonalColumnsOnlyGroup(parseFormula(formula), personalColumns);
    const { frame, notes } = buildDatasetFrame(panel, names, chosen, trace);

    trace.progress({ phase: "fit", message: "Fitting the mixed model" });
    const { report, modes, missing } = fitFormula(frame, chosen.formula, {
      ...chosen,
      weights,
      onProgress: trace.progress,
    });
    trace.record({
      name: "mixed-model",
      description: "Fitted the formula to the rows that have every value it needs.",
      rowsIn: frame.length,
      rowsOut: report.observations,
      excluded: missing,
      details: { formula: report.formula, method: report.method, iterations: report.iterations },
    });
    return { ...report, notes: [...notes, ...report.notes], modes: anonymiseModes(modes, personalColumns) };
  },

  tables: (fit) => buildFitTables(fit, fit.modes),
};
