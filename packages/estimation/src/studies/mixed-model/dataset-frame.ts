import { type Column, type Factor, type Frame, MISSING, type Panel } from "../../panel/index.ts";
import type { Trace } from "../../results/trace.ts";
import {
  gatherClassCodes,
  computeDenseCodes,
  gather,
  gatherCodes,
  gatherColumn,
  type GrowthSample,
  buildGrowthSample,
  type Links,
  linkUnits,
  requireRows,
  type SampleSettings,
  selectSubjectScores,
  buildTestTerm,
  findUnitYearRows,
} from "../../sample/index.ts";
import type { Grouping } from "../../mixed/common/design.ts";
import { listFormulaColumns } from "../../mixed/formula/formula.ts";
import { createUnknownColumnError } from "../../mixed/formula/variables.ts";

/** Columns whose levels are people. They can only group rows, and their labels are not the people's ids. */
export const PERSONAL_COLUMNS = ["student_id", "teacher_id", "class_id"];

const PRIOR_COLUMNS = ["prior", "other_prior", "prior2", "other_prior2", "class_prior", "school_prior"];
const CLASS_COLUMNS = ["teacher_id", "class_id", "class_size", "class_prior"];
const OTHER_COLUMNS = ["score", "scale_score", "year", "grade", "test", "student_id", "school_id"];

export type FrameSettings = Pick<SampleSettings, "subject" | "enrolmentColumns" | "twoYearGrowth">;

function toNumericColumn(values: Float64Array): Column {
  return { kind: "numeric", values };
}

function toAnonymousFactor({ codes, levels }: Grouping): Factor {
  return { kind: "factor", codes, labels: Array<string>(levels).fill("") };
}

function groupByKeys(keys: readonly Int32Array[]): Grouping {
  const { codes, first } = computeDenseCodes(keys);
  return { codes, levels: first.length };
}

/** For each row, the sum of `values` over its group, or the group's size. */
function computeGroupTotals({ codes, levels }: Grouping, values?: Float64Array): Float64Array {
  const totals = new Float64Array(levels);
  codes.forEach((code, row) => (totals[code] += values ? values[row] : 1));
  return gather(totals, codes);
}

function computeGroupMeans(grouping: Grouping, values: Float64Array): Column {
  const sizes = computeGroupTotals(grouping);
  return toNumericColumn(computeGroupTotals(grouping, values).map((total, row) => total / sizes[row]));
}

/** Rows need a prior score only if a formula names it. */
function chooseSample(
  panel: Panel,
  names: readonly string[],
  settings: FrameSettings,
  trace: Trace,
): GrowthSample {
  if (!names.some((name) => PRIOR_COLUMNS.includes(name))) {
    const scored = selectSubjectScores(panel, settings, trace);
    return {
      ...scored,
      rows: scored.tracker.listKeptRows(),
      priors: [],
      covariates: [],
      labels: [],
      notes: [],
    };
  }
  const otherSubjectPrior = names.includes("other_prior") || names.includes("other_prior2");
  const secondLags = names.includes("prior2") || names.includes("other_prior2");
  return buildGrowthSample(
    panel,
    { ...settings, otherSubjectPrior, secondLags, addCovariates: [], removeCovariates: [] },
    trace,
  );
}

function buildColumn(name: string, sample: GrowthSample, links: Links): Column {
  const { panel, priors, scale, subject } = sample;
  const { scores, ids, teacherYears } = panel;
  const { row, unit } = links;
  const gatherRows = (codes: Parameters<typeof gatherCodes>[0]): Int32Array => gatherCodes(codes, row);
  const groupByClass = (): Grouping =>
    groupByKeys([unit, gatherRows(scores.year), gatherClassCodes(panel, links)]);
  const getPriorScores = (second: boolean, other: boolean): Float64Array => {
    const found = priors.find(
      (score) =>
        score.name.startsWith("second") === second && score.name.endsWith(`prior ${subject}`) !== other,
    );
    return found ? gather(scale.z, gatherRows(found.rows)) : new Float64Array(row.length).fill(NaN);
  };
  switch (name) {
    case "score":
      return toNumericColumn(gather(scale.z, row));
    case "scale_score":
      return toNumericColumn(gather(scores.score, row));
    case "prior":
    case "other_prior":
    case "prior2":
    case "other_prior2":
      return toNumericColumn(getPriorScores(name.endsWith("2"), name.startsWith("other")));
    case "year":
    case "grade":
      return toNumericColumn(Float64Array.from(gatherRows(scores[name])));
    case "test": {
      const { codes, levels } = buildTestTerm(sample, row);
      return { kind: "factor", codes, labels: levels };
    }
    case "school_id":
      return { kind: "factor", codes: gatherRows(scores.school), labels: ids.schools };
    case "student_id":
      return toAnonymousFactor({ codes: gatherRows(scores.student), levels: ids.students.length });
    case "teacher_id":
      return toAnonymousFactor({ codes: unit, levels: ids.teachers.length });
    case "class_id":
      return toAnonymousFactor(groupByClass());
    case "class_size":
      return toNumericColumn(computeGroupTotals(groupByClass()));
    case "class_prior":
      return computeGroupMeans(groupByClass(), getPriorScores(false, false));
    case "school_prior":
      return computeGroupMeans(
        groupByKeys([gatherRows(scores.school), gatherRows(scores.year)]),
        getPriorScores(false, false),
      );
  }
  const scoreAttribute = scores.attributes.get(name);
  if (scoreAttribute || !teacherYears) return gatherColumn(scoreAttribute as Column, row);
  const teacherAttribute = teacherYears.attributes.get(name.slice("teacher_".length)) as Column;
  return gatherColumn(teacherAttribute, findUnitYearRows(teacherYears, unit, gatherRows(scores.year)));
}

/** The named columns, with a row for each score of one subject that has the priors and the teacher that they need. */
export function buildDatasetFrame(
  panel: Panel,
  names: readonly string[],
  settings: FrameSettings,
  trace: Trace,
): { frame: Frame; notes: string[] } {
  const teacherColumns = [...(panel.teacherYears?.attributes.keys() ?? [])].map((name) => `teacher_${name}`);
  const known = new Set([
    ...OTHER_COLUMNS,
    ...PRIOR_COLUMNS,
    ...CLASS_COLUMNS,
    ...panel.scores.attributes.keys(),
    ...teacherColumns,
  ]);
  const unknown = names.find((name) => !known.has(name));
  if (unknown !== undefined) throw createUnknownColumnError(unknown, [...known]);

  const sample = chooseSample(panel, names, settings, trace);
  const needsTeacher = names.some((name) => CLASS_COLUMNS.includes(name) || teacherColumns.includes(name));
  const links = needsTeacher
    ? linkUnits(sample, "teacher", { soleTeachers: true }, trace)
    : { row: sample.rows, unit: new Int32Array(sample.rows.length).fill(MISSING) };
  requireRows([sample]);
  const columns = new Map(names.map((name) => [name, buildColumn(name, sample, links)]));
  const labels = sample.labels.map((label) => `The fit uses ${label}.`);
  return { frame: { length: links.row.length, columns }, notes: [...sample.notes, ...labels] };
}

/** The columns of `formulas` that come from the score or teacher file's attributes. */
export function listFormulaAttributes(formulas: readonly string[]): string[] {
  const derived = [...OTHER_COLUMNS, ...PRIOR_COLUMNS, ...CLASS_COLUMNS];
  return listFormulaColumns(formulas).filter((name) => !derived.includes(name));
}
