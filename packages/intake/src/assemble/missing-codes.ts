import { sum } from "@chalkline/estimation/internal";
import { isMissing } from "../cells/cell.ts";
import type { ColumnContext } from "../cells/column-parser.ts";
import { isDeclaredCode, isMissingCode } from "../cells/missing-codes.ts";
import { createFileError, formatTruncatedList } from "../diagnostics/file-error.ts";
import type { IntakeLog } from "../diagnostics/intake-log.ts";
import type { RawBlock } from "../formats/table-file.ts";
import { type FilePlan, getBoundColumns } from "../layouts/recognise.ts";

/** Past this, the column more likely holds something else, such as achievement levels. */
const MAX_UNDECLARED_CODES = { share: 0.25, rows: 10 };

/** Warns of the codes in the score or estimate column that were read as missing, and returns their counts as text. */
export function reportMissingCodes(
  file: string,
  plan: FilePlan,
  blocks: readonly RawBlock[],
  context: ColumnContext,
  log: IntakeLog,
): string {
  const field = context.isRatings ? "estimate" : "score";
  const recoded = plan.recodes.filter((recode) => recode.field === field).map(({ from }) => from);
  const isCode = (text: string): boolean =>
    !isMissing(text) && isMissingCode(text, context) && !isDeclaredCode(text, recoded);
  const positions = [plan.common, ...plan.repeats].map((bindings) => bindings.get(field));
  const indexes = getBoundColumns(plan).flatMap((position, i) => (positions.includes(position) ? i : []));
  const columns = blocks.flatMap(({ columns }) => indexes.map((index) => columns[index]));
  const counts = new Map<string, number>();
  for (const { codes, texts } of columns) {
    const labels = texts.map((text) => (isCode(text.trim()) ? text.trim().toUpperCase() : null));
    if (labels.every((label) => label === null)) continue;
    for (const code of codes) {
      const label = labels[code];
      if (label !== null) counts.set(label, (counts.get(label) ?? 0) + 1);
    }
  }
  const entries = [...counts].sort(([a], [b]) => (a < b ? -1 : 1));
  const list = formatTruncatedList(
    entries.map(([code, rows]) => `${code} (${rows.toLocaleString("en-US")})`),
  );
  const undeclared = sum(
    entries.map(([code, rows]) => (isDeclaredCode(code, context.missingCodes) ? 0 : rows)),
  );
  const cellCount = sum(columns.map(({ codes }) => codes.length));
  if (
    !context.isRatings &&
    undeclared > Math.max(MAX_UNDECLARED_CODES.rows, MAX_UNDECLARED_CODES.share * cellCount)
  ) {
    throw createFileError(
      { file },
      `${Math.round((100 * undeclared) / cellCount)}% of the scores are codes: ${list}. ` +
        "Check that the right column is read. If the codes mean no score, give each (--missing-code).",
    );
  }
  if (list !== "") log.warn(`${file}: these codes were read as no ${field}: ${list}.`);
  return list;
}
