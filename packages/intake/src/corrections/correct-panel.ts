import { ChalklineError, type LineageStep, type Panel, parseSettings } from "@chalkline/estimation/internal";
import * as z from "zod";
import { mergeBatches, type BatchesByRole } from "../assemble/merge.ts";
import { buildPanel, getPanelTables } from "../assemble/panel-tables.ts";
import { convertToBatch, type Tables } from "../assemble/table.ts";
import { resolveSubject } from "../cells/subjects.ts";
import { IntakeLog } from "../diagnostics/intake-log.ts";
import { checkCount, LIMITS } from "../diagnostics/limits.ts";
import { readOptionsSchema } from "../options/read-options.ts";
import { buildQualityReport } from "../quality/report.ts";
import type { QualityReport } from "../quality/schema.ts";
import { applyRules } from "../rules/apply-rules.ts";
import { type Correction, type CorrectionInput, correctionSchema } from "./correction.ts";
import { ensureRoster } from "./score-links.ts";
import { type EditedRow, TableEditor } from "./table-editor.ts";

export interface CorrectedPanel {
  readonly panel: Panel;
  readonly lineage: LineageStep[];
  readonly quality: QualityReport;
}

const MAX_BATCH_SIZE = 1_000_000;
const correctionsSchema = z.array(correctionSchema).min(1).max(MAX_BATCH_SIZE);

/**
 * A new canonical panel with the corrections made in order. The rows that they replace stay, set aside as
 * corrected, and correction i becomes line i + 1 of a further file called `name`. Later imports keep the corrections
 * if `name` starts as `formatCorrectionFileName` writes it. A correction whose record is absent throws, unless
 * `onSkip` is given, which is then called with its index.
 */
export function correctPanel(
  previousPanel: Panel,
  inputs: readonly CorrectionInput[],
  name: string,
  onSkip?: (index: number) => void,
): CorrectedPanel {
  const corrections = parseSettings(correctionsSchema, inputs).map((one) => ({
    ...one,
    subject: resolveSubject(one.subject, previousPanel.ids.subjects),
  }));
  checkCount("The dataset", "files", previousPanel.files.length + 1, LIMITS.files);
  const tables = getPanelTables(previousPanel);
  const result =
    applyCorrections(tables, corrections, previousPanel) ??
    applyCorrections(ensureRoster(tables, previousPanel.files), corrections, previousPanel);
  if (result === undefined)
    throw new Error("applyCorrections returned undefined although the tables include a roster");
  const { batches, errors } = result;
  for (const [index, error] of errors) {
    if (onSkip === undefined) throw error;
    onSkip(index);
  }
  const log = new IntakeLog();
  const description = "Replaced the corrected scores and links. The earlier rows stay, set aside.";
  const rows = corrections.length;
  log.record({
    name: "apply-corrections",
    description,
    rowsIn: rows,
    rowsOut: rows - errors.size,
    excluded: [{ reason: "no such record", rows: errors.size }],
    details: { file: name },
  });
  const files = [...previousPanel.files, name];
  const merged = mergeBatches(batches);
  // A corrected score was typed on purpose, however far out it lies.
  applyRules(merged, files, readOptionsSchema.parse({ detectPlaceholders: false }), log);
  const panel = buildPanel(merged, files, previousPanel);
  return { panel, lineage: log.steps, quality: buildQualityReport(panel, log.warnings) };
}

/** Returns undefined if there is no roster and a score row would need two teachers or a partial share. */
function applyCorrections(
  tables: Tables,
  corrections: readonly Correction[],
  previousPanel: Panel,
): { batches: BatchesByRole; errors: Map<number, ChalklineError> } | undefined {
  const [scores, roster] = (["scores", "roster"] as const).map((role) => {
    const table = tables.get(role);
    return table && new TableEditor(table);
  });
  if (scores === undefined)
    throw new ChalklineError("INVALID_INPUT", "A dataset with no scores has nothing to correct.");
  const teachers = new Set(previousPanel.ids.teachers);
  const errors = new Map<number, ChalklineError>();
  for (const [index, correction] of corrections.entries()) {
    const line = index + 1;
    const newTeacher = correction.kind === "move-link" ? correction.toTeacherId : correction.teacherId;
    try {
      if (correction.kind === "score") correctScore(scores, correction, line);
      else if (!teachers.has(newTeacher ?? ""))
        throw createNotFoundError(line, "the dataset has no such teacher");
      else if (roster !== undefined) correctLink(roster, scores, correction, line);
      else if (!correctTeacherInScores(scores, correction, line)) return undefined;
    } catch (error) {
      if (!(error instanceof ChalklineError)) throw error;
      errors.set(index, error);
    }
  }
  const batches: BatchesByRole = new Map([...tables].map(([role, table]) => [role, [convertToBatch(table)]]));
  batches.set("scores", scores.buildBatches(previousPanel.files.length));
  if (roster !== undefined) batches.set("roster", roster.buildBatches(previousPanel.files.length));
  return { batches, errors };
}

function createNotFoundError(line: number, cause: string): ChalklineError {
  return new ChalklineError("NOT_FOUND", `Correction ${line} cannot be made: ${cause}.`);
}

/** The usable row, or else one that was set aside but is complete, as a placeholder is. */
function findScoreRow(scores: TableEditor, correction: Correction, line: number): EditedRow {
  const rows = scores.findRows(correction);
  const complete = rows.filter(
    ({ values }) => values.get("school_id") !== null && values.get("grade") !== -1,
  );
  const hasSingleGrade = new Set(complete.map(({ values }) => values.get("grade"))).size === 1;
  const row = rows.find(({ isUsable }) => isUsable) ?? (hasSingleGrade ? complete[0] : undefined);
  if (row === undefined)
    throw createNotFoundError(line, "the student has no usable row for that year and subject");
  return row;
}

function correctScore(scores: TableEditor, correction: Correction, line: number): void {
  const row = findScoreRow(scores, correction, line);
  if (row.isUsable) row.markCorrected();
  scores.add(line, row.values, { score: correction.score });
}

function correctLink(roster: TableEditor, scores: TableEditor, correction: Correction, line: number): void {
  const { kind, studentId, year, subject, teacherId, toTeacherId } = correction;
  const findLink = (id: string | null): EditedRow | undefined =>
    roster.findRows(correction).find(({ isUsable, values }) => isUsable && values.get("teacher_id") === id);
  const getShare = (link?: EditedRow): number =>
    link === undefined ? 0 : Number(link.values.get("share") ?? 1);
  const old = findLink(teacherId);
  if (old === undefined && kind !== "add-link")
    throw createNotFoundError(line, "the student is not linked to that teacher");
  if (old === undefined && scores.findRows(correction).length === 0) {
    throw createNotFoundError(line, "the student has no row for that year and subject");
  }
  old?.markCorrected();
  if (kind === "remove-link") return;
  const teacher = (kind === "move-link" ? toTeacherId : teacherId) as string;
  // A link moved to a co-teacher joins the one that is there.
  const existing = kind === "move-link" ? findLink(teacher) : old;
  existing?.markCorrected();
  const share =
    correction.share ?? (kind === "move-link" ? Math.min(1, getShare(old) + getShare(existing)) : 1);
  const classId = existing?.values.get("class_id") ?? roster.findLargestClass(teacher, correction);
  roster.add(line, new Map(), {
    student_id: studentId,
    year,
    subject,
    teacher_id: teacher,
    class_id: classId,
    share,
  });
}

/** False where the change needs a second teacher or a part share. */
function correctTeacherInScores(scores: TableEditor, correction: Correction, line: number): boolean {
  const { kind, teacherId, toTeacherId, share } = correction;
  const row = findScoreRow(scores, correction, line);
  const current = row.values.get("teacher_id") ?? null;
  if (!row.isUsable || (kind !== "add-link" && current !== teacherId)) {
    throw createNotFoundError(line, "the student has no usable score linked to that teacher");
  }
  if ((share ?? 1) < 1 || (current !== null && current !== teacherId)) return false;
  const teacher = { "add-link": teacherId, "move-link": toTeacherId, "remove-link": null, score: current }[
    kind
  ];
  const classId =
    teacher === current
      ? (row.values.get("class_id") ?? null)
      : teacher && scores.findLargestClass(teacher, correction);
  row.markCorrected();
  scores.add(line, row.values, { teacher_id: teacher, class_id: classId });
  return true;
}
