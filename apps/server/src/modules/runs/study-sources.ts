import { ChalklineError, ENGINE_VERSION } from "@chalkline/estimation/internal";
import { readEstimatePages } from "../../core/access/estimate-pages.ts";
import type { Run, Transaction } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import type { StudySource } from "./study-compute.ts";

/** The runs that a study reads, in the order given. Each must be a finished model run on its dataset. */
export async function listStudySources(
  db: Transaction,
  { datasetId, sourceRunIds }: Pick<Run, "datasetId" | "sourceRunIds">,
): Promise<StudySource[]> {
  if (sourceRunIds.length === 0) return [];
  const runs = await db.run.findMany({
    where: { id: { in: sourceRunIds }, kind: "model", datasetId },
    include: { result: true },
  });
  return sourceRunIds.map((id) => {
    const run = runs.find((candidate) => candidate.id === id);
    if (!run?.result) {
      throw new ChalklineError(
        "INVALID_INPUT",
        `Run ${id} is not a finished model run on the study's dataset.`,
      );
    }
    const { result: outcome, ...record } = run;
    return { run: record, outcome };
  });
}

/** The sources with all that `computeStudy` needs to check its refits against them. */
export async function loadStudySources(
  store: Store,
  study: Pick<Run, "datasetId" | "sourceRunIds">,
): Promise<StudySource[]> {
  const sources = await listStudySources(store.db, study);
  return Array.fromAsync(sources, async (source) =>
    source.outcome.engineVersion === ENGINE_VERSION
      ? source
      : { ...source, estimatePages: await readEstimatePages(store, source.run.id) },
  );
}
