import {
  fetchPublishedRuns,
  isCurrent,
  listAmendments,
  type PublishedRun,
} from "../../core/access/published-runs.ts";
import type { Transaction } from "../../platform/database/prisma.ts";

/** The runs that a correction to one run's estimate is made to. */
export interface CorrectionTarget {
  /** The flagged run, or the one that took its place, comes first. */
  readonly runIds: readonly string[];
  /** The dataset version behind what schools see of those runs, earlier amendments included. */
  readonly datasetId: string;
  readonly releaseId: string | null;
  /** False for a draft or a withdrawn run, which is repeated as a draft on the latest version. */
  readonly isPublished: boolean;
}

export async function findLatestDatasetId(db: Transaction, datasetId: string): Promise<string> {
  const { familyId } = await db.dataset.findUniqueOrThrow({
    where: { id: datasetId },
    select: { familyId: true },
  });
  const latest = { where: { familyId }, orderBy: { version: "desc" }, select: { id: true } } as const;
  return (await db.dataset.findFirstOrThrow(latest)).id;
}

/** The published run that `runId` is or amends. For one that was published by itself, its current successor. */
function findAmendableRun(published: readonly PublishedRun[], runId: string): PublishedRun | undefined {
  const amendedId = published.find((run) => run.runId === runId)?.amendsRunId ?? runId;
  const run = published.find((other) => other.runId === amendedId && other.state !== "withdrawn");
  if (run?.releaseId !== null) return run;
  return published.find((other) => isCurrent(other) && other.slot === run.slot);
}

/**
 * A release's runs are amended together. Runs that were published one at a time count as one release for
 * each dataset version.
 */
export async function findTarget(db: Transaction, runId: string): Promise<CorrectionTarget> {
  const published = await fetchPublishedRuns(db);
  const flagged = findAmendableRun(published, runId);
  if (!flagged) {
    const { datasetId } = await db.run.findUniqueOrThrow({ where: { id: runId } });
    const latestId = await findLatestDatasetId(db, datasetId ?? "");
    return { runIds: [runId], datasetId: latestId, releaseId: null, isPublished: false };
  }
  const { releaseId } = flagged;
  const isPublishedWith = (run: PublishedRun): boolean =>
    releaseId === null
      ? isCurrent(run) && run.releaseId === null && run.dataset.id === flagged.dataset.id
      : run.releaseId === releaseId && run.amendsRunId === null && run.state !== "withdrawn";
  const runs = [flagged, ...published.filter((run) => run !== flagged && isPublishedWith(run))];
  const [{ dataset }] = runs
    .flatMap((run) => [run, ...listAmendments(published, run.runId)])
    .sort((a, b) => b.dataset.version - a.dataset.version);
  return { runIds: runs.map((run) => run.runId), datasetId: dataset.id, releaseId, isPublished: true };
}
