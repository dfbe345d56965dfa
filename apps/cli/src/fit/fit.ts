import { totalmem } from "node:os";
import {
  ChalklineError,
  classifyFormulaColumns,
  type ConditionalMode,
  fitFormula,
  buildFitTables,
  buildRegressionTables,
  fitLeastSquares,
  hasRandomTerms,
  listFormulaColumns,
} from "@chalkline/estimation/internal";
import { readFrame, buildOutputTable, writeTable } from "@chalkline/intake/internal";
import type { FileFlags } from "../files/flags.ts";
import { configureGarbageCollection } from "../files/garbage-collection.ts";
import { rejectOverwritingInputs } from "../files/panel-files.ts";
import { printJson, createProgressReporter } from "../output/print.ts";
import { formatTables } from "../output/format-tables.ts";

export interface FitFlags extends Pick<FileFlags, "decimalMark" | "encoding" | "missingCode"> {
  readonly formula: string;
  readonly weights?: string;
  readonly cluster?: string;
  readonly robust?: boolean;
  readonly ml?: boolean;
  readonly compare?: string[];
  readonly modes?: string[] | true;
  readonly modesOut?: string;
  readonly json?: boolean;
}

/** Half of what the machine or its container has, which leaves room for the data itself. */
function getMemoryBudget(): number {
  return Math.min(totalmem(), process.constrainedMemory() || Infinity) / 2;
}

function getRequestedModes({ modes, modesOut }: FitFlags): string[] | "all" {
  if (Array.isArray(modes)) return modes;
  return modes || modesOut !== undefined ? "all" : [];
}

function writeModes(modes: readonly ConditionalMode[], file: string): Promise<void> {
  const table = buildOutputTable(modes, {
    group: ({ group }) => group,
    level: ({ level }) => level,
    term: ({ term }) => term,
    mode: ({ mode }) => mode,
    sd: ({ sd }) => sd,
  });
  return writeTable(table, file);
}

function rejectInapplicableFlags(flags: FitFlags, isMixed: boolean): void {
  const names = isMixed
    ? (["cluster", "robust"] as const)
    : (["ml", "compare", "modes", "modesOut"] as const);
  const name = names.find((each) => flags[each] !== undefined);
  if (name === undefined) return;
  const kind = isMixed ? "without a random term" : "with a random term, such as (1 | school)";
  throw new ChalklineError("INVALID_INPUT", `--${name.replace("Out", "-out")} needs a formula ${kind}.`);
}

export async function fitFile(file: string, flags: FitFlags): Promise<void> {
  const { formula, compare = [], modesOut } = flags;
  if (modesOut !== undefined) rejectOverwritingInputs([{ role: "scores", path: file }], [modesOut]);
  const isMixed = hasRandomTerms(formula);
  rejectInapplicableFlags(flags, isMixed);
  configureGarbageCollection();
  const started = performance.now();
  const formulas = [formula, ...compare];
  const options = {
    decimalMark: flags.decimalMark,
    encoding: flags.encoding,
    missingCodes: flags.missingCode,
  };
  const frame = await readFrame(
    file,
    listFormulaColumns(formulas, flags),
    options,
    classifyFormulaColumns(formulas, flags.cluster),
  );
  const read = performance.now();
  const measureSeconds = (fitted: number): Record<"read" | "fit" | "total", number> => ({
    read: (read - started) / 1000,
    fit: (fitted - read) / 1000,
    total: (performance.now() - started) / 1000,
  });
  if (!isMixed) {
    const { report, missing } = fitLeastSquares(frame, formula, { ...flags, maxBytes: getMemoryBudget() });
    if (flags.json) return printJson({ ...report, missing, seconds: measureSeconds(performance.now()) });
    const dropped = {
      title: "Dropped rows",
      columns: ["reason", "rows"],
      rows: missing.map(({ reason, rows }) => [reason, rows]),
    };
    return console.log(
      formatTables([...buildRegressionTables(report), ...(missing.length > 0 ? [dropped] : [])]),
    );
  }

  const { report, modes, missing } = fitFormula(frame, formula, {
    method: flags.ml ? "ML" : "REML",
    weights: flags.weights,
    compareWith: compare,
    modesOf: getRequestedModes(flags),
    maxBytes: getMemoryBudget(),
    onProgress: createProgressReporter(),
  });
  const fitted = performance.now();

  if (modesOut !== undefined) await writeModes(modes, modesOut);
  const shown = flags.modes && modesOut === undefined ? modes : undefined;
  if (flags.json) {
    printJson({ ...report, missing, modes: shown, seconds: measureSeconds(fitted) });
  } else {
    const notes = [
      ...missing.map(({ reason, rows }) => `Rows dropped for ${reason}: ${rows}.`),
      ...report.notes,
    ];
    console.log(formatTables(buildFitTables({ ...report, notes }, shown)));
  }
  if (!report.converged) {
    throw new ChalklineError("NOT_IDENTIFIED", "The fit did not converge, so its figures must not be used.");
  }
}
