import { type Panel, sum } from "@chalkline/estimation/internal";
import { getPanelTables } from "../assemble/panel-tables.ts";
import { getColumn, getLabels, type Table } from "../assemble/table.ts";
import { formatCountOf } from "../diagnostics/file-error.ts";
import { type CorrectedPanel, correctPanel } from "../corrections/correct-panel.ts";
import type { CorrectionInput } from "../corrections/correction.ts";
import { CorrectionHistory } from "../corrections/history.ts";
import { ensureRoster } from "../corrections/score-links.ts";
import { type StudentKey, TableEditor } from "../corrections/table-editor.ts";

const SHARE_TOLERANCE = 1e-9;

/**
 * Applies the corrections of `laterPanel` that `content.panel` lacks, because it extends an earlier version.
 * They become lines of the correction file `name`. One whose record is absent is counted in a warning.
 */
export function applyLaterCorrections<Content extends CorrectedPanel & { readonly warnings: string[] }>(
  content: Content,
  laterPanel: Panel,
  name: string,
): Content {
  const [target, later] = [content.panel, laterPanel].map((panel) =>
    ensureRoster(getPanelTables(panel), panel.files),
  );
  const corrections = (["scores", "roster"] as const).flatMap((role) => {
    const [targetTable, laterTable] = [target.get(role), later.get(role)];
    if (targetTable === undefined || laterTable === undefined) return [];
    const history = new CorrectionHistory(laterTable, laterPanel.files);
    const editor = new TableEditor(targetTable);
    const listCorrections = role === "scores" ? listScoreCorrections : listLinkCorrections;
    return history.listRecords().flatMap((rows) => listCorrections(laterTable, history, rows, editor));
  });
  if (corrections.length === 0) return content;
  const warnings = [...content.warnings];
  let skippedCount = 0;
  const { panel, lineage, quality } = correctPanel(content.panel, corrections, name, () => skippedCount++);
  if (skippedCount > 0) {
    warnings.push(
      `Could not apply ${formatCountOf(skippedCount, "accepted correction")} again: the student or teacher ` +
        "was only in the dropped versions. Request them again once those records are added.",
    );
  }
  return {
    ...content,
    panel,
    warnings,
    lineage: [...content.lineage, ...lineage],
    quality: { ...quality, warnings: [...new Set([...warnings, ...quality.warnings])] },
  };
}

function getStudentKey(table: Table, row: number): StudentKey {
  const getLabel = (field: string): string => getLabels(table, field)[getColumn(table, field)[row]];
  return {
    studentId: getLabel("student_id"),
    year: getColumn(table, "year")[row],
    subject: getLabel("subject"),
  };
}

function listScoreCorrections(
  scores: Table,
  history: CorrectionHistory,
  rows: readonly number[],
  target: TableEditor,
): CorrectionInput[] {
  const score = history.getScoreOverrides(rows).get("score");
  const key = getStudentKey(scores, rows[0]);
  const current = target.findRows(key).find(({ isUsable }) => isUsable);
  if (score === undefined || Object.is(current?.values.get("score"), score)) return [];
  return [{ ...key, kind: "score", score: Number.isNaN(score) ? null : score }];
}

function listLinkCorrections(
  roster: Table,
  history: CorrectionHistory,
  rows: readonly number[],
  target: TableEditor,
): CorrectionInput[] {
  const key = getStudentKey(roster, rows[0]);
  const ids = getLabels(roster, "teacher_id");
  const overrides = history.getLinkOverrides(rows);
  const correctedIds = new Set([...overrides.teachers].map((code) => ids[code]));
  const expected = new Map(
    overrides.links.map((row) => [
      ids[getColumn(roster, "teacher_id")[row]],
      roster.columns.get("share")?.[row] ?? 1,
    ]),
  );
  const current = new Map(
    target
      .findRows(key)
      .filter(({ isUsable }) => isUsable)
      .map(({ values }) => [values.get("teacher_id") as string, Number(values.get("share") ?? 1)]),
  );
  const remainder = 1 - sum([...expected.values()]);
  const removed = [...current.keys()].filter(
    (id) => !expected.has(id) && (correctedIds.has(id) || remainder < SHARE_TOLERANCE),
  );
  const otherShares = sum(
    [...current].flatMap(([id, share]) => (expected.has(id) || removed.includes(id) ? [] : share)),
  );
  // Shares that add up to more than 1 are scaled down, which this factor offsets.
  const factor = otherShares > remainder + SHARE_TOLERANCE ? otherShares / remainder : 1;
  return [
    ...removed.map((teacherId) => ({ ...key, kind: "remove-link" as const, teacherId })),
    ...[...expected]
      .filter(([id, share]) => Math.abs((current.get(id) ?? 0) - share * factor) > SHARE_TOLERANCE)
      .map(([teacherId, share]) => ({
        ...key,
        kind: "add-link" as const,
        teacherId,
        share: Math.min(1, share * factor),
      })),
  ];
}
