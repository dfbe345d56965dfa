import {
  ChalklineError,
  type ModelResult,
  type Panel,
  type ProgressListener,
  runModel,
  runStudy,
  type SourceRun,
  type StudyRun,
} from "@chalkline/estimation/internal";
import { compareModelResult, computeFiguresDigest } from "@chalkline/ledger/internal";
import type { Run, RunResult } from "../../platform/database/prisma.ts";
import { buildModelResult, parseEstimates } from "./integrity.ts";
import { readRunSettings } from "./registry.ts";
import { replaceIdsWithAliases, stripAliases } from "./study-aliases.ts";

/** A finished model run that a study reads. */
export interface StudySource {
  readonly run: Run;
  readonly outcome: RunResult;
  /** Loaded only for a run of another engine version, whose digest may differ from a matching refit's. */
  readonly estimatePages?: readonly string[];
}

export interface StudyTask {
  readonly run: Pick<Run, "kind" | "name" | "settings" | "engineVersion">;
  readonly sources: readonly StudySource[];
}

/** A study as it is stored and digested: with aliases in place of people's ids. `onStudyProgress` omits the refits of `sources`. */
export function computeStudy(
  { run, sources }: StudyTask,
  panel: Panel | undefined,
  onProgress?: ProgressListener,
  onStudyProgress = onProgress,
): StudyRun {
  const anonymous = panel && replaceIdsWithAliases(panel);
  try {
    const runs = anonymous ? sources.map((source) => refit(source, anonymous, onProgress)) : [];
    return runStudy(
      run.name,
      { panel: anonymous, runs, engineVersion: run.engineVersion },
      readRunSettings(run),
      onStudyProgress,
    );
  } catch (error) {
    throw error instanceof ChalklineError
      ? new ChalklineError(error.code, stripAliases(error.message))
      : error;
  }
}

function matchesSource({ run, outcome, estimatePages }: StudySource, refitted: ModelResult): boolean {
  if (!estimatePages) return computeFiguresDigest(refitted) === outcome.figuresDigest;
  const result = buildModelResult({ run, outcome }, parseEstimates(estimatePages));
  // The refit has aliases in place of unit ids.
  const unitIds = new Map(result.estimates.map(({ unit, unitId }) => [unit, unitId]));
  const estimates = refitted.estimates.map((row) => ({
    ...row,
    unitId: unitIds.get(row.unit) ?? row.unitId,
  }));
  const recorded = { result, resultDigest: outcome.digest, engineVersion: outcome.engineVersion };
  return compareModelResult(recorded, { ...refitted, estimates }).matches;
}

/** Fitting again is quicker than reading a state's estimates back, and keeps that work off the request thread. */
function refit(source: StudySource, panel: Panel, onProgress?: ProgressListener): SourceRun {
  const run = runModel(source.run.name, panel, readRunSettings(source.run), onProgress);
  if (matchesSource(source, run.result)) return run;
  throw new ChalklineError(
    "CONFLICT",
    `This engine no longer reproduces run ${source.run.id}. Run its model again, and study the new run.`,
  );
}
