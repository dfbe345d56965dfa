import { createHash } from "node:crypto";
import {
  ChalklineError,
  type LineageStep,
  type Panel,
  parseSettings,
  type ProgressListener,
  sum,
} from "@chalkline/estimation/internal";
import { reconcileAdditions } from "./additions/reconcile.ts";
import { mergeBatches, type BatchesByRole } from "./assemble/merge.ts";
import { buildPanel, getPanelTables } from "./assemble/panel-tables.ts";
import { convertToBatch } from "./assemble/table.ts";
import { maskCorrectedScores } from "./corrections/protect-scores.ts";
import { resolveDistrictIds } from "./districts/resolve-ids.ts";
import { createFileError } from "./diagnostics/file-error.ts";
import type { FileOnDisk } from "./formats/table-file.ts";
import { readRange } from "./formats/text-stream.ts";
import { IntakeLog } from "./diagnostics/intake-log.ts";
import { getFieldKind, type OneRosterRole } from "./fields/fields.ts";
import { checkCount, LIMITS } from "./diagnostics/limits.ts";
import { expandArchive } from "./oneroster/archive.ts";
import { type ClassifiedClass, groupClasses } from "./oneroster/class-report.ts";
import type { OneRosterBatches } from "./oneroster/export.ts";
import { buildOneRosterLinks } from "./oneroster/links.ts";
import {
  type PanelFile,
  type ReadOptions,
  type ReadOptionsInput,
  readOptionsSchema,
} from "./options/read-options.ts";
import { collectLeadingZeroWarnings } from "./quality/matches.ts";
import { buildQualityReport } from "./quality/report.ts";
import type { QualityReport } from "./quality/schema.ts";
import { planFile, type PlannedFile, readRecords } from "./read-file.ts";
import { resolveIdCells, resolveTests } from "./reconcile/reconcile.ts";
import { inspectTables } from "./screen/screen.ts";
import { applyRules } from "./rules/apply-rules.ts";
import { getFieldSources, type Source } from "./layouts/source.ts";

export interface LoadedPanel {
  readonly panel: Panel;
  readonly lineage: LineageStep[];
  readonly warnings: string[];
  /** With every default filled in. Pass them to `extendPanel`. */
  readonly options: ReadOptions;
}

export interface PanelImport extends LoadedPanel {
  /** The files just read, in the order of `Panel.files`. */
  readonly sources: Source[];
  readonly quality: QualityReport;
  /** How each class of a OneRoster export was classified. */
  readonly classes: ClassifiedClass[];
}

/**
 * Reads files into a checked panel, with its lineage and the warnings of the quality report.
 *
 * @param files Each file's `role` and `path`. A file of scores or of ratings is required.
 * @param options What the files cannot say about themselves, such as `extraColumns` to keep.
 * @param onProgress Called as the work advances.
 * @throws A `ChalklineError` that names the file and the cause.
 * @example
 * const { panel, warnings } = await loadPanel([
 *   { role: "scores", path: "scores.csv" },
 *   { role: "roster", path: "roster.csv" },
 * ]);
 * console.log(panel.scores.length, warnings);
 */
export async function loadPanel(
  files: readonly PanelFile[],
  options: ReadOptionsInput = {},
  onProgress?: ProgressListener,
): Promise<LoadedPanel> {
  const { loaded } = await loadFiles(files, options, onProgress);
  return { ...loaded, warnings: buildQualityReport(loaded.panel, loaded.warnings).warnings };
}

/**
 * Reads files as `loadPanel` does, and adds each file's SHA-256 digest and the quality report.
 *
 * @param files Each file's `role` and `path`. A file of scores or of ratings is required.
 * @param options What the files cannot say about themselves, such as `extraColumns` to keep.
 * @param onProgress Called as the work advances.
 * @throws A `ChalklineError` that names the file and the cause.
 * @example
 * const { sources, quality } = await readPanel([{ role: "scores", path: "scores.csv" }]);
 * console.log(sources[0].sha256, quality);
 */
export function readPanel(
  files: readonly PanelFile[],
  options: ReadOptionsInput = {},
  onProgress?: ProgressListener,
): Promise<PanelImport> {
  return loadFiles(files, options, onProgress).then(describeImport);
}

export interface ExtendSettings {
  /** Whether added records replace stored ones that differ. Otherwise such a record throws. */
  readonly replace?: boolean;
  readonly onProgress?: ProgressListener;
}

/** A new panel of the earlier one's rows, with its corrections, and those of more files. `previousPanel` is not modified. */
export function extendPanel(
  previousPanel: Panel,
  files: readonly PanelFile[],
  options: ReadOptionsInput = {},
  { replace, onProgress }: ExtendSettings = {},
): Promise<PanelImport> {
  return loadFiles(files, options, onProgress, previousPanel, replace).then(describeImport);
}

interface LoadResult {
  readonly loaded: LoadedPanel;
  readonly read: readonly (PlannedFile & { rows: number })[];
  readonly classes: ClassifiedClass[];
}

async function loadFiles(
  files: readonly PanelFile[],
  inputOptions: ReadOptionsInput,
  onProgress?: ProgressListener,
  previousPanel?: Panel,
  replace = false,
): Promise<LoadResult> {
  const options = parseSettings(readOptionsSchema, inputOptions);
  const previousFiles = previousPanel?.files ?? [];
  checkCount("The dataset", "files", previousFiles.length + files.length, LIMITS.files);
  const planned = await planFiles(files, options, previousPanel);
  const log = new IntakeLog(onProgress);
  const batches: BatchesByRole = new Map();
  if (previousPanel !== undefined)
    for (const [role, table] of getPanelTables(previousPanel)) batches.set(role, [convertToBatch(table)]);

  const read: (PlannedFile & { rows: number })[] = [];
  const oneRoster: OneRosterBatches = new Map();
  const sizes = planned.map(({ table }) => table.bytes);
  for (const [i, file] of planned.entries()) {
    const reportProgress = (done: number): void => {
      const fraction = (sum(sizes.slice(0, i)) + done * sizes[i]) / sum(sizes);
      log.progress({ phase: "read", message: `Reading ${file.table.name}`, fraction });
    };
    const records = await readRecords(file, previousFiles.length + i, options, log, reportProgress);
    if (file.plan.role === file.role)
      batches.getOrInsertComputed(file.role, () => []).push(...records.batches);
    else oneRoster.getOrInsertComputed(file.plan.role as OneRosterRole, () => []).push(...records.batches);
    read.push({ ...file, rows: records.rows });
  }
  const names = [...previousFiles, ...planned.map(({ table }) => table.name)];
  const context = { options, previousFileCount: previousFiles.length, log };
  resolveTests(batches, context);
  const linked =
    oneRoster.size > 0 ? buildOneRosterLinks(oneRoster, [...batches.values()].flat(), names, log) : null;
  if (linked) batches.getOrInsertComputed("roster", () => []).push(linked.links);
  resolveIdCells(batches, context);
  log.progress({ phase: "read", message: "Checking rows" });
  const scoreFiles = planned.filter(({ role }) => role === "scores");
  const isSgp = (scoreFiles.length > 0 ? scoreFiles : planned).every(({ plan }) =>
    plan.layout.startsWith("sgp"),
  );
  const merged = resolveDistrictIds(
    mergeBatches(batches),
    { options, files: names, isSgp, previousPanel },
    log,
  );
  // Names are resolved first, since a copy that is dropped may hold a new one.
  const namedPanel = previousPanel && buildPanel(merged, names, previousPanel);
  const additions = { files: names, storedFileCount: previousFiles.length, replace };
  const tables = previousPanel ? reconcileAdditions(merged, additions, log) : merged;
  const restoreCorrectedScores = maskCorrectedScores(tables.get("scores"), names);
  inspectTables(tables, context);
  applyRules(tables, names, options, log);
  restoreCorrectedScores(tables.get("scores"));
  const panel = buildPanel(tables, names, namedPanel);
  for (const column of options.extraColumns) {
    if ([...tables.values()].some(({ columns }) => columns.has(column)) || getFieldKind(column) !== "any")
      continue;
    log.warn(`The column ${column} was not kept: no score or teacher file has it, or it may hold names.`);
  }
  for (const warning of collectLeadingZeroWarnings(panel)) log.warn(warning);
  return {
    loaded: { panel, lineage: log.steps, warnings: log.warnings, options },
    read,
    classes: linked?.classes ?? [],
  };
}

/** Every header is checked before any file is read through, so that an error in the last file is reported at once. */
async function planFiles(
  files: readonly PanelFile[],
  options: ReadOptions,
  previousPanel?: Panel,
): Promise<PlannedFile[]> {
  const hasPrimaryFile = files.some(({ role }) => role === "scores" || role === "ratings");
  if (previousPanel === undefined && !hasPrimaryFile) {
    throw new ChalklineError("INVALID_INPUT", "Give a file of scores, or one of ratings.");
  }
  const planned: PlannedFile[] = [];
  const inputs = [];
  for (const file of files) inputs.push(...(await expandArchive(file)));
  checkCount("The dataset", "files", (previousPanel?.files.length ?? 0) + inputs.length, LIMITS.files);
  for (const file of inputs) {
    const next = await planFile(file, options);
    if (next.problems.length > 0) {
      throw createFileError({ file: next.table.name, line: next.plan.header.line }, next.problems.join(" "));
    }
    planned.push(next);
  }
  return planned;
}

async function describeImport({ loaded, read, classes }: LoadResult): Promise<PanelImport> {
  const sources: Source[] = [];
  const classesPlan = read.find(({ plan }) => plan.role === "classes")?.plan;
  for (const { role, table, plan, mapping, rows } of read) {
    const { name, format, bytes } = table;
    const facts = { name, role, format, layout: plan.layout, headerLine: plan.header.line };
    sources.push({
      ...facts,
      columns: getFieldSources(plan),
      sha256: await computeFileDigest(table),
      bytes,
      rows,
      mapping,
      ...(plan === classesPlan && { classGroups: groupClasses(classes) }),
    });
  }
  return { ...loaded, sources, classes, quality: buildQualityReport(loaded.panel, loaded.warnings) };
}

async function computeFileDigest(file: FileOnDisk): Promise<string> {
  const hash = createHash("sha256");
  for await (const [bytes] of readRange(file, { start: 0, end: file.bytes })) hash.update(bytes);
  return hash.digest("hex");
}
