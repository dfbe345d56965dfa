import { Context } from "../../core/access/context.ts";
import { listAmendments } from "../../core/access/published-runs.ts";
import { OPERATOR } from "../../core/identity/viewer.ts";
import { createResultCache } from "../../platform/cache/result-cache.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import { listPublicRuns, loadPublicRun } from "../exports/index.ts";
import type { PublicRun } from "../exports/worker-api.ts";
import type { ReleaseRow } from "../releases/index.ts";
import type { GroupsByUnit } from "./report-groups.worker.ts";

const getCachedGroups = createResultCache<GroupsByUnit>(2);

/**
 * The student groups of every district and school, with no scope check. They are suppressed over the whole release,
 * as in its public file, so that no set of reports differs by a suppressed group. Print only those of a unit in scope.
 */
export async function loadReleaseGroups({ store }: Context, release: ReleaseRow): Promise<GroupsByUnit> {
  const unrestricted = new Context(store, OPERATOR);
  const runs = await listPublicRuns(unrestricted, release);
  const published = await unrestricted.scope.listPublishedRuns();
  const cacheKey = runs
    .flatMap(({ id }) => [id, ...listAmendments(published, id).map(({ runId }) => runId)])
    .join();
  return getCachedGroups(store, cacheKey, async () => {
    const publicRuns: PublicRun[] = [];
    for (const run of runs) publicRuns.push(await loadPublicRun(unrestricted, run));
    return runInSubprocess(new URL("./report-groups.worker.js", import.meta.url), publicRuns);
  });
}
