import { ChalklineError } from "@chalkline/estimation/internal";
import { type BatchesByRole, mergeBatches } from "../assemble/merge.ts";
import { filterRowIndexes, type RecordBatch, selectRows } from "../assemble/record-batch.ts";
import { convertToBatch, getColumn, type Table, type Tables } from "../assemble/table.ts";
import { CorrectionHistory } from "../corrections/history.ts";
import { formatRowKey } from "../corrections/protect-scores.ts";
import { extractLinksFromScores } from "../corrections/score-links.ts";
import { formatCountOf, formatLocation, formatTruncatedList } from "../diagnostics/file-error.ts";
import type { IntakeLog } from "../diagnostics/intake-log.ts";
import type { FileRole } from "../fields/fields.ts";
import { compareLinks } from "./compare-links.ts";
import { compareRows } from "./compare-rows.ts";
import { type AdditionContext, Comparison } from "./comparison.ts";

/**
 * Resolves the records that both a stored panel and its added files have. Copies are dropped, corrections are
 * kept, and any other difference throws unless `context.replace` is set.
 */
export function reconcileAdditions(inputTables: Tables, context: AdditionContext, log: IntakeLog): Tables {
  const comparisons = new Map<FileRole, Comparison>();
  for (const [role, table] of inputTables) {
    if (role === "roster") continue;
    const comparison = new Comparison(table, context);
    compareRows(comparison, role);
    comparisons.set(role, comparison);
  }
  const droppedRows = new Map([...comparisons].map(([role, { isDropped }]) => [role, isDropped]));
  let tables = inputTables;
  const [scores, roster] = [comparisons.get("scores"), tables.get("roster")];
  if (scores !== undefined && roster !== undefined && scores.table.columns.has("teacher_id")) {
    droppedRows.set("roster", findReplacedScoreLinks(scores, roster));
    tables = rebuildTables(tables, droppedRows, extractUncoveredLinks(scores, roster, log));
    droppedRows.clear();
  }
  const links = tables.get("roster");
  if (links !== undefined) {
    const comparison = new Comparison(links, context);
    compareLinks(comparison);
    comparisons.set("roster", comparison);
    droppedRows.set("roster", comparison.isDropped);
  }
  if (!context.replace) rejectDifferences(comparisons);
  for (const [role, comparison] of comparisons) reportComparison(role, comparison, log);
  return rebuildTables(tables, droppedRows);
}

function rebuildTables(tables: Tables, droppedRows: Map<FileRole, Uint8Array>, links?: RecordBatch): Tables {
  const hasLinks = links !== undefined && links.line.length > 0;
  if (!hasLinks && !droppedRows.values().some((isDropped) => isDropped.includes(1))) return tables;
  const batches: BatchesByRole = new Map();
  for (const [role, table] of tables) {
    const rows = filterRowIndexes(table.length, (row) => !droppedRows.get(role)?.[row]);
    batches.set(role, [selectRows(convertToBatch(table), rows)]);
  }
  if (hasLinks) batches.get("roster")?.push(links);
  return mergeBatches(batches);
}

/** Flags the links that were taken from scores which are now replaced. */
function findReplacedScoreLinks(scores: Comparison, roster: Table): Uint8Array {
  const replaced = filterRowIndexes(
    scores.table.length,
    (row) => scores.isDropped[row] === 1 && scores.isStored(row),
  );
  const files = new Set(replaced.map((row) => scores.table.file[row]));
  const keys = new Set(replaced.map((row) => formatRowKey(scores.table, row)));
  const history = new CorrectionHistory(roster, scores.context.files);
  return roster.setAside.map((_, row) =>
    Number(files.has(roster.file[row]) && !history.includes(row) && keys.has(formatRowKey(roster, row))),
  );
}

/**
 * A roster replaces the scores' own teachers. So where only one of a dataset and its added files has a roster,
 * the other's years would lose their teachers, and its corrections their effect, unless those are copied into it.
 */
function extractUncoveredLinks(scores: Comparison, roster: Table, log: IntakeLog): RecordBatch {
  const { files, storedFileCount } = scores.context;
  const scoreFiles = new Set(scores.table.file);
  const history = new CorrectionHistory(roster, files);
  const rosterYear = getColumn(roster, "year");
  const coveredYears = new Set<number>();
  const rosterOrigins = new Set<boolean>();
  for (let row = 0; row < roster.length; row++) {
    rosterOrigins.add(roster.file[row] < storedFileCount);
    if (!scoreFiles.has(roster.file[row]) && !history.isCorrection(row)) coveredYears.add(rosterYear[row]);
  }
  const year = getColumn(scores.table, "year");
  const links = extractLinksFromScores(
    scores.table,
    files,
    (row, hasCorrectedTeacher) =>
      !scores.isDropped[row] &&
      (hasCorrectedTeacher
        ? !rosterOrigins.has(true)
        : !rosterOrigins.has(scores.isStored(row)) && !coveredYears.has(year[row])),
  );
  const { length } = links.line;
  const description = "Took teachers from the scores for the years that the roster does not cover.";
  if (length > 0) log.record({ name: "link-from-scores", description, rowsIn: length, rowsOut: length });
  return links;
}

function rejectDifferences(comparisons: ReadonlyMap<FileRole, Comparison>): void {
  const findings = [...comparisons].flatMap(([role, comparison]) => {
    const { table, context, counts, firstDifferentRow: row, differentFields } = comparison;
    if (counts.different === 0) return [];
    const location = formatLocation({ file: context.files[table.file[row]], line: table.line[row] });
    const fields = differentFields.size > 0 ? ` in ${formatTruncatedList([...differentFields].sort())}` : "";
    return (
      `In the ${role}, ${formatCountOf(counts.different, "added record")} ` +
      `${counts.different === 1 ? "differs" : "differ"} from the dataset's${fields} ` +
      `(first: ${location}; identical: ${counts.identical.toLocaleString("en-US")}).`
    );
  });
  if (findings.length === 0) return;
  throw new ChalklineError(
    "INVALID_INPUT",
    `${findings.join(" ")} If the files were re-issued, replace those records (--replace). ` +
      "Otherwise check each file's year and subject, also in its mapping. A retest needs its own test_date.",
  );
}

function reportComparison(role: FileRole, comparison: Comparison, log: IntakeLog): void {
  const { table, counts, ignoredFields, isDropped } = comparison;
  const dropped = filterRowIndexes(table.length, (row) => isDropped[row] === 1);
  if (dropped.length === 0 && counts.different === 0) return;
  const replacedCount = dropped.filter((row) => comparison.isStored(row)).length;
  log.record({
    name: `compare-${role}`,
    description: `Compared the added ${role} with the stored ones. Accepted corrections were kept.`,
    rowsIn: table.length,
    rowsOut: table.length - dropped.length,
    excluded: [
      { reason: "already stored", rows: dropped.length - replacedCount },
      { reason: "replaced", rows: replacedCount },
    ],
    details: { "records replaced": counts.different, "records kept as corrected": counts.overridden },
  });
  if (counts.different > 0)
    log.warn(`Replaced ${formatCountOf(counts.different, "stored record")} of the ${role}.`);
  if (counts.overridden > 0) {
    log.warn(
      `Kept the accepted corrections to ${formatCountOf(counts.overridden, "record")} of the ${role}, ` +
        "which the added files do not reflect.",
    );
  }
  ignoredFields.delete("share");
  if (ignoredFields.size > 0) {
    log.warn(
      `Stored records of the ${role} did not gain ${formatTruncatedList([...ignoredFields])} ` +
        "from their copies in the added files. To store those values, replace the records (--replace).",
    );
  }
}
