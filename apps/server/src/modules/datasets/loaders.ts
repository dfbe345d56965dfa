import { type Context, createCachedLoader } from "../../core/access/context.ts";
import type { Dataset, Run } from "../../platform/database/prisma.ts";

/** Follows a link from something that is already in scope. An id from a request goes through `Scope`. */
export const loadDataset = createCachedLoader<Dataset>("dataset", async ({ store }, ids) => {
  const datasets = await store.db.dataset.findMany({ where: { id: { in: ids } } });
  return datasets.map((dataset) => [dataset.id, dataset]);
});

export async function isSimulated(context: Context, { datasetId }: Run): Promise<boolean> {
  return datasetId === null || (await loadDataset(context, datasetId))?.simulated === true;
}
