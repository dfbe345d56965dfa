import {
  type ComparedEstimate,
  type ComparedRun,
  compareRuns,
  type ModelSummary,
  type RunComparison,
} from "@chalkline/estimation/internal";
import { parseEstimates } from "../runs/worker-api.ts";
import { packChanges, type PackedChanges } from "./packed-changes.ts";

/** All that a comparison reads of a stored estimate. */
export const COMPARED_COLUMNS = [
  "rated",
  "unitKey",
  "span",
  "year",
  "grade",
  "students",
  "raw",
  "rawSe",
  "estimate",
  "se",
  "level",
  "percentile",
] as const;

export interface KeyedRun {
  readonly estimates: readonly (Omit<ComparedEstimate, "unitId"> & { readonly unitKey: string })[];
  readonly variances: ModelSummary["variances"];
  readonly windowYears?: number | null;
}

export interface StoredRun extends Pick<KeyedRun, "variances" | "windowYears"> {
  readonly estimatePages: readonly string[];
}

/** Every `unitId` in it is a unit's key. */
export interface KeyedComparison extends Omit<RunComparison, "changes"> {
  readonly changes: PackedChanges;
}

/** In the pseudonyms' order, since ties keep it, and that of the real ids must not reach a researcher. */
function toPseudonymisedRun({ estimates, variances, windowYears }: KeyedRun): ComparedRun {
  const byUnit = Map.groupBy(estimates, ({ unitKey }) => unitKey);
  const rows = [...byUnit.keys()].sort().flatMap((unitId) =>
    (byUnit.get(unitId) ?? []).map(
      ({ span, year, grade, students, raw, rawSe, estimate, se, level, percentile }) => {
        return { unitId, span, year, grade, students, raw, rawSe, estimate, se, level, percentile };
      },
    ),
  );
  return { variances, windowYears, estimates: rows };
}

export function compareByKey(before: KeyedRun, after: KeyedRun): KeyedComparison {
  const compared = compareRuns(toPseudonymisedRun(before), toPseudonymisedRun(after));
  return { ...compared, changes: packChanges(compared.changes) };
}

export function compareStored(runs: readonly StoredRun[]): KeyedComparison {
  const [before, after] = runs.map(({ estimatePages, ...parameters }) => ({
    estimates: parseEstimates(estimatePages).filter(({ rated }) => rated) as KeyedRun["estimates"],
    ...parameters,
  }));
  return compareByKey(before, after);
}
