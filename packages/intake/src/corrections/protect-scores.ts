import { USABLE } from "@chalkline/estimation/internal";
import { getColumn, getLabels, type Table } from "../assemble/table.ts";
import { CorrectionHistory } from "./history.ts";

/**
 * Empties the corrected scores, so that no rule takes one for a placeholder or an outlier. Returns a function
 * that writes them back into the checked table, whose rows may have moved.
 */
export function maskCorrectedScores(
  scores: Table | undefined,
  files: readonly string[],
): (checkedScores: Table | undefined) => void {
  const scoresByKey = new Map<string, number>();
  if (scores !== undefined) {
    const history = new CorrectionHistory(scores, files);
    const score = getColumn(scores, "score");
    for (const rows of history.listRecords()) {
      if (!history.getScoreOverrides(rows).has("score")) continue;
      for (const row of rows.filter((index) => scores.setAside[index] === USABLE)) {
        scoresByKey.set(formatRowKey(scores, row), score[row]);
        score[row] = NaN;
      }
    }
  }
  return (checkedScores) => {
    if (checkedScores === undefined || scoresByKey.size === 0) return;
    const score = getColumn(checkedScores, "score");
    for (let row = 0; row < checkedScores.length; row++) {
      if (Number.isNaN(score[row])) score[row] = scoresByKey.get(formatRowKey(checkedScores, row)) ?? NaN;
    }
  };
}

/** Identifies a score or link by its source. One line of a wide file holds several years or subjects. */
export function formatRowKey(table: Table, row: number): string {
  const subject = getLabels(table, "subject")[getColumn(table, "subject")[row]];
  return [table.file[row], table.line[row], getColumn(table, "year")[row], subject].join(" ");
}
