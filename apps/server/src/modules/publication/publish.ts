import { ChalklineError } from "@chalkline/estimation/internal";
import { buildSubjectTag } from "@chalkline/ledger/internal";
import { getPublicationState } from "../../core/access/publication-state.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import type { Viewer } from "../../core/identity/viewer.ts";
import type { Transaction } from "../../platform/database/prisma.ts";
import { validateUserText } from "../../platform/graphql/user-text.ts";
import { withAdvisoryLock } from "../../platform/store/advisory-lock.ts";
import type { Store } from "../../platform/store/store.ts";
import { replayRun } from "../replay/index.ts";
import { addPublication, addWithdrawals, requirePassed } from "./events.ts";
import { notifyAffectedUsers } from "./notify.ts";
import { checkSignOff } from "./policy.ts";

async function isAlreadyPublished(db: Transaction, runId: string): Promise<boolean> {
  const state = getPublicationState(await db.publicationEvent.findMany({ where: { runId } }));
  if (state === "draft" || state === "published") return state === "published";
  throw new ChalklineError(
    "CONFLICT",
    `Run ${runId} was ${state}. To publish its model again, start a new run.`,
  );
}

/** Shows a run to schools if it passes every check. Publishing it again changes nothing. */
export async function publishRun(
  store: Store,
  actor: Viewer,
  runId: string,
  supersededIds: readonly string[] = [],
): Promise<void> {
  const run = await store.db.run.findUniqueOrThrow({ where: { id: runId } });
  if (run.kind !== "model") throw new ChalklineError("INVALID_INPUT", "A study has no estimates to publish.");
  if (await isAlreadyPublished(store.db, runId)) return;
  const release = await store.db.release.findUnique({ where: { jobId: run.jobId } });
  if (release) {
    throw new ChalklineError(
      "CONFLICT",
      `Run ${runId} belongs to release ${release.id}, whose runs are published together. Publish the release.`,
    );
  }

  const signOff = await checkSignOff(store, "run.signed-off", buildSubjectTag("run", runId));
  requirePassed(`Run ${runId}`, signOff);
  const { matches, message, checks: resultChecks } = await replayRun(store, actor, runId);
  const checks = [{ name: "replay", passed: matches, detail: message }, ...resultChecks, ...signOff];
  requirePassed(`Run ${runId}`, checks);

  await refreshEstimateStatistics(store);
  await withAdvisoryLock(store, async (tx) => {
    if (await isAlreadyPublished(tx, runId)) return;
    const events = await addPublication(tx, actor, { runId, checks }, { supersededIds });
    await getAuditLog(store).append(tx, actor, ...events);
  });
}

/** Permanently hides a run from schools. Nothing is deleted. */
export function withdrawRun(store: Store, actor: Viewer, runId: string, inputReason: string): Promise<void> {
  const reason = validateUserText(inputReason, "The reason");
  return withAdvisoryLock(store, async (tx) => {
    const state = getPublicationState(await tx.publicationEvent.findMany({ where: { runId } }));
    if (state === "draft" || state === "withdrawn") {
      throw new ChalklineError("CONFLICT", `Run ${runId} cannot be withdrawn, since its state is ${state}.`);
    }
    await getAuditLog(store).append(tx, actor, ...(await addWithdrawals(tx, actor, [runId], reason)));
    await notifyAffectedUsers(tx, { store, actor }, "withdrawn", [{ runId }]);
  });
}

/** Without statistics on a new run, the planner scans all of its estimates to find one school's. */
export async function refreshEstimateStatistics({ db }: Store): Promise<void> {
  await db.$executeRaw`SELECT gin_clean_pending_list('"Estimate_schoolIds_idx"')`;
  await db.$executeRaw`ANALYZE (SKIP_LOCKED) "Estimate" ("runId", "unitKey", "schoolIds", span, year, rated)`;
}
