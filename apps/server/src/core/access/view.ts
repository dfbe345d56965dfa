import { ChalklineError } from "@chalkline/estimation/internal";
import type { Store } from "../../platform/store/store.ts";
import type { Viewer } from "../identity/viewer.ts";
import { hasPermission } from "../roles/role-policies.ts";
import {
  DATASET_FIELDS,
  getPublicationSlot,
  loadPublishedRuns,
  type PublishedRun,
} from "./published-runs.ts";

/** Which release a request reads, and as whom. */
export interface RequestView {
  /** Read in place of what is published now. */
  readonly releaseId?: string | undefined;
  /** The school whose principal's view an admin previews. The request is then read-only. */
  readonly previewSchoolId?: string | undefined;
}

export function checkView(viewer: Viewer, { previewSchoolId }: RequestView): void {
  if (previewSchoolId === undefined || hasPermission(viewer, "run:publish")) return;
  throw new ChalklineError("FORBIDDEN", `The ${viewer.role} role does not allow previewing a school.`);
}

/** The viewer whose role and schools decide what the request reads. */
export function getEffectiveViewer(viewer: Viewer, { previewSchoolId }: RequestView): Viewer {
  if (previewSchoolId === undefined || !hasPermission(viewer, "run:publish")) return viewer;
  return { ...viewer, role: "principal", schoolIds: [previewSchoolId] };
}

/** The published runs as they would be once draft `releaseId` is published. */
async function simulatePublication(
  { db }: Store,
  published: readonly PublishedRun[],
  releaseId: string,
): Promise<PublishedRun[]> {
  const result = await db.releaseResult.findUnique({ where: { releaseId }, select: { runIds: true } });
  const runs = await db.run.findMany({
    where: { id: { in: result?.runIds ?? [] } },
    include: { dataset: DATASET_FIELDS },
  });
  const drafts = runs.flatMap(({ dataset, ...run }): PublishedRun[] => {
    if (!dataset) return [];
    const slot = getPublicationSlot(run, dataset.familyId);
    return [
      { runId: run.id, state: "published", releaseId, slot, dataset, amendsRunId: null, unitKeys: null },
    ];
  });
  const isReplaced = ({ slot, state, amendsRunId }: PublishedRun): boolean =>
    state === "published" && amendsRunId === null && drafts.some((draft) => draft.slot === slot);
  return [
    ...published.map((run) => (isReplaced(run) ? { ...run, state: "superseded" as const } : run)),
    ...drafts,
  ];
}

/** The published runs, in which those of `releaseId` are the current ones if it is given. */
export async function loadViewedRuns(
  store: Store,
  releaseId: string | undefined,
  canReadDrafts: boolean,
): Promise<PublishedRun[]> {
  const published = await loadPublishedRuns(store);
  if (releaseId === undefined) return published;
  if (canReadDrafts && !published.some((run) => run.releaseId === releaseId))
    return simulatePublication(store, published, releaseId);
  return published.map((run) =>
    run.state === "withdrawn"
      ? run
      : { ...run, state: run.releaseId === releaseId ? "published" : "superseded" },
  );
}
