import { parseSettings, sum, USABLE } from "@chalkline/estimation/internal";
import { reportMissingCodes } from "./assemble/missing-codes.ts";
import { splitYearAndTerm } from "./cells/terms.ts";
import { deriveFullNames } from "./assemble/names.ts";
import type { RecordBatch } from "./assemble/record-batch.ts";
import { listReasonCounts, tallyReasons } from "./assemble/reasons.ts";
import { parseRecords } from "./assemble/records.ts";
import { formatCountOf, createFileError } from "./diagnostics/file-error.ts";
import { openTable } from "./formats/open-table.ts";
import type { RawBlock, TableFile } from "./formats/table-file.ts";
import type { IntakeLog } from "./diagnostics/intake-log.ts";
import type { FileRole } from "./fields/fields.ts";
import { type Mapping, mappingSchema } from "./layouts/mapping.ts";
import { findMissingFields, findPlanProblems } from "./layouts/plan-problems.ts";
import { getBoundColumns, type FilePlan, NO_SCHOOL, recogniseLayout } from "./layouts/recognise.ts";
import type { PanelFile, ReadOptions } from "./options/read-options.ts";
import { convertPercentagesToShares } from "./rules/shares.ts";

export interface PlannedFile {
  readonly role: FileRole;
  readonly table: TableFile;
  readonly plan: FilePlan;
  readonly mapping: Mapping | null;
  readonly problems: readonly string[];
}

/** Opens a file and works out from its first rows how to read it. */
export async function planFile(
  file: PanelFile,
  { extraColumns, encoding }: Pick<ReadOptions, "extraColumns" | "encoding">,
): Promise<PlannedFile> {
  const mapping = file.mapping == null ? null : parseSettings(mappingSchema, file.mapping);
  const request = { role: file.role, mapping, subject: file.subject ?? null, extraColumns };
  const isMatch = (sheet: TableFile): boolean =>
    findMissingFields(recogniseLayout(sheet, request)).length === 0;
  const table = await openTable({ ...file, encoding, sheet: mapping?.sheet }, isMatch);
  const plan = recogniseLayout(table, request);
  return { role: file.role, table, plan, mapping, problems: findPlanProblems(plan, mapping) };
}

export interface FileRecords {
  readonly rows: number;
  readonly batches: RecordBatch[];
}

export async function readRecords(
  { table, plan }: PlannedFile,
  index: number,
  options: ReadOptions,
  log: IntakeLog,
  onProgress: (fraction: number) => void,
): Promise<FileRecords> {
  const { name, delimiter } = table;
  const blocks = await table.read({ header: plan.header, columns: getBoundColumns(plan), onProgress });
  const rows = sum(blocks.map(({ line }) => line.length));
  if (rows === 0)
    throw createFileError({ file: name, line: plan.header.line }, "there are no rows below the header.");
  const context = { ...options, delimiter, isRatings: plan.role === "ratings" };
  const records = parseRecords({ name, index, plan: bindTermToYear(plan, blocks), blocks, context });
  const missingCodes = reportMissingCodes(name, plan, blocks, context, log);
  const { batches, divided } = convertPercentagesToShares(records.map(deriveFullNames));
  const converted = divided + countPercentSignShares(plan, blocks);

  const tally = batches
    .map(({ setAside }) => tallyReasons(setAside))
    .reduce((total, next) => total.map((count, reason) => count + next[reason]));
  const excluded = listReasonCounts(tally);
  if (tally[USABLE] === 0) {
    const reasons = excluded.map(({ reason }) => reason).join(" or ") || "empty";
    throw createFileError({ file: name }, `no row can be used (${reasons}). Is a required column empty?`);
  }
  log.record({
    name: `read-${plan.role}`,
    description: `Read ${name}${plan.repeats.length > 0 ? ", whose rows each hold several records" : ""}.`,
    rowsIn: sum(tally),
    rowsOut: tally[USABLE],
    excluded,
    details: {
      file: name,
      layout: plan.layout,
      "rows in file": rows,
      ...(missingCodes !== "" && { "codes read as missing": missingCodes }),
      ...(converted > 0 && { "shares read as percentages": converted }),
    },
  });
  if (converted > 0)
    log.warn(`${name}: ${formatCountOf(converted, "share")} read as percentages and scaled to fractions.`);
  if (plan.layout === "sgp-wide" && plan.common.get("school_id") === NO_SCHOOL) {
    log.warn(`${name} names no schools, so its students count as one school, "${NO_SCHOOL}".`);
  }
  return { rows, batches };
}

/** A year such as `Fall 2021-2022` or `2021_2022.1` also gives the term, in a file with no term column. */
function bindTermToYear(plan: FilePlan, blocks: readonly RawBlock[]): FilePlan {
  const year = plan.common.get("year");
  if (plan.role !== "scores" || year === undefined || plan.common.has("term")) return plan;
  const texts =
    typeof year === "string"
      ? [year]
      : blocks.flatMap(({ columns }) => columns[getBoundColumns(plan).indexOf(year)].texts);
  const hasTerms = texts.some((text) => splitYearAndTerm(text.trim()).term !== null);
  return hasTerms ? { ...plan, common: new Map(plan.common).set("term", year) } : plan;
}

function countPercentSignShares(plan: FilePlan, blocks: readonly RawBlock[]): number {
  const columnIndex = getBoundColumns(plan).findIndex((position) => position === plan.common.get("share"));
  let count = 0;
  for (const { codes, texts } of columnIndex < 0 ? [] : blocks.map(({ columns }) => columns[columnIndex])) {
    const hasSign = texts.map((text) => text.includes("%"));
    if (hasSign.includes(true)) for (const code of codes) if (hasSign[code]) count++;
  }
  return count;
}
