import { findModel, getVariants } from "@chalkline/estimation/internal";
import { createBatchLoader } from "../../platform/cache/batch-loader.ts";
import { memoizeByStore } from "../../platform/cache/memoize-by-store.ts";
import { getOrLoadCached } from "../../platform/cache/query-cache.ts";
import type { PublicationState, Run, Transaction } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { getPublicationState } from "./publication-state.ts";

/** A run that has been published, in any state since. */
export interface PublishedRun {
  readonly runId: string;
  readonly state: PublicationState | "draft";
  /** Null for a run that was published by itself. */
  readonly releaseId: string | null;
  readonly slot: string;
  readonly dataset: { readonly id: string; readonly familyId: string; readonly version: number };
  /** Set if the run is an amendment: it then replaces only `unitKeys` of that run. */
  readonly amendsRunId: string | null;
  /** Null for every unit. */
  readonly unitKeys: readonly string[] | null;
}

export const DATASET_FIELDS = { select: { id: true, familyId: true, version: true } } as const;

/** The settings that tell apart runs of one model and subject that are published side by side, in words. */
export function describeVariant({ name, settings }: Pick<Run, "name" | "settings">): string | null {
  const variants = getVariants(findModel(name));
  return variants?.describe((JSON.parse(settings) as Record<string, number>)[variants.setting]) ?? null;
}

/** At most one run of a dataset family is current in each slot: a model, a subject and a variant. */
export function getPublicationSlot(
  run: Pick<Run, "name" | "subject" | "settings">,
  familyId: string,
): string {
  return JSON.stringify([familyId, run.name, run.subject, describeVariant(run)]);
}

/** Every run that has been published, ordered by dataset version, so that a later amendment comes later. */
export async function fetchPublishedRuns(db: Transaction): Promise<PublishedRun[]> {
  const runs = await db.run.findMany({
    where: { publications: { some: {} } },
    include: { dataset: DATASET_FIELDS, publications: { omit: { checks: true }, orderBy: { state: "asc" } } },
    orderBy: [{ dataset: { version: "asc" } }, { id: "asc" }],
  });
  return runs.flatMap(({ dataset, publications, ...run }) => {
    if (!dataset) return [];
    const [{ releaseId, amendsRunId, amendedUnits }] = publications;
    return {
      runId: run.id,
      state: getPublicationState(publications),
      releaseId,
      slot: getPublicationSlot(run, dataset.familyId),
      dataset,
      amendsRunId,
      unitKeys: JSON.parse(amendedUnits ?? "null") as string[] | null,
    };
  });
}

const getEventCountLoader = memoizeByStore(({ db }) =>
  createBatchLoader<"events", number>(async (keys) => {
    const count = await db.publicationEvent.count();
    return keys.map(() => count);
  }),
);

/**
 * A cached `fetchPublishedRuns`. Publication events are append-only, so their count is the cache version,
 * and a withdrawal in any process takes effect on the next request.
 */
export async function loadPublishedRuns(store: Store): Promise<PublishedRun[]> {
  const cacheKey = ["published", await getEventCountLoader(store)("events")];
  return getOrLoadCached(store, cacheKey, () => fetchPublishedRuns(store.db));
}

export function isCurrent({ state, amendsRunId }: PublishedRun): boolean {
  return state === "published" && amendsRunId === null;
}

/** The amendments of `runId` that are in force, oldest first. */
export function listAmendments(published: readonly PublishedRun[], runId: string): PublishedRun[] {
  return published.filter(({ amendsRunId, state }) => amendsRunId === runId && state !== "withdrawn");
}

/** The run that holds the result of record of `unitKey` in `runId`: its latest amendment there, or itself. */
export function findRecordRunId(published: readonly PublishedRun[], runId: string, unitKey: string): string {
  const amendment = listAmendments(published, runId).findLast(
    ({ unitKeys }) => unitKeys?.includes(unitKey) ?? true,
  );
  return amendment?.runId ?? runId;
}
