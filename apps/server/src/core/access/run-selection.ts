import type { Prisma } from "../../platform/database/prisma.ts";
import { listAmendments, type PublishedRun } from "./published-runs.ts";

/** The rows of some runs, of which amendments replace some units'. */
export interface RunSelection {
  /** The runs that were selected and their amendments, each with the selected run that it stands for. */
  readonly runs: ReadonlyMap<string, string>;
  readonly filter: Prisma.EstimateWhereInput;
}

export function selectWholeRuns(runIds: readonly string[]): RunSelection {
  return { runs: new Map(runIds.map((id) => [id, id])), filter: {} };
}

/** The rows of `run` that were published: all of them, unless it is an amendment for some units. */
export function selectPublishedRows({ runId, unitKeys }: PublishedRun): RunSelection {
  return { ...selectWholeRuns([runId]), filter: unitKeys ? { unitKey: { in: [...unitKeys] } } : {} };
}

/** Selects each unit's result of record in `runIds`: the rows of its latest amendment, or else the run's own. */
export function selectRecordRows(
  published: readonly PublishedRun[],
  runIds: readonly string[],
): RunSelection {
  const runs = new Map<string, string>();
  const exclusions: Prisma.EstimateWhereInput[] = [];
  for (const selectedId of runIds) {
    const layers = [{ runId: selectedId, unitKeys: null }, ...listAmendments(published, selectedId)];
    const replacedKeys = new Set<string>();
    for (const { runId, unitKeys } of layers.toReversed()) {
      runs.set(runId, selectedId);
      if (unitKeys === null) {
        if (replacedKeys.size > 0) exclusions.push({ runId, unitKey: { in: [...replacedKeys] } });
        break;
      }
      exclusions.push({ runId, unitKey: { notIn: unitKeys.filter((key) => !replacedKeys.has(key)) } });
      for (const key of unitKeys) replacedKeys.add(key);
    }
  }
  return { runs, filter: exclusions.length > 0 ? { NOT: exclusions } : {} };
}
