import { randomUUID } from "node:crypto";
import { ChalklineError, type ErrorCode } from "@chalkline/estimation/internal";
import { getAuditLog } from "../../core/audit/log.ts";
import type { Viewer } from "../../core/identity/viewer.ts";
import { validateUserText } from "../../platform/graphql/user-text.ts";
import { withAdvisoryLock } from "../../platform/store/advisory-lock.ts";
import type { Store } from "../../platform/store/store.ts";
import { refreshEstimateStatistics } from "../publication/index.ts";
import { addDecision, correctionJob, notifyRequesters } from "./accept-job.ts";
import { writeDetails } from "./details.ts";
import { type AmendmentScope, loadPendingCorrections } from "./plan.ts";

const JOB_TIMEOUT_MILLISECONDS = 300_000;

/** Amends the corrections' release, and waits until that is committed. */
export async function acceptCorrections(
  store: Store,
  actor: Viewer,
  ids: readonly string[],
  decision: { readonly reason: string; readonly scope: AmendmentScope },
): Promise<void> {
  const reason = validateUserText(decision.reason, "The reason");
  const reasons: [string, string][] = [];
  for (const { id, datasetId } of await loadPendingCorrections(store.db, ids)) {
    reasons.push([id, await writeDetails(store, datasetId, { reason })]);
  }
  const input = { reasons, newDatasetId: randomUUID(), scope: decision.scope };
  const jobId = await store.transaction((tx) => store.jobs.enqueue(tx, correctionJob, input, actor));
  const { state, errorCode, errorMessage } = await store.jobs.waitForJob(jobId, JOB_TIMEOUT_MILLISECONDS);
  if (state === "succeeded") return refreshEstimateStatistics(store);
  const message = errorMessage ?? `The corrections will be made once a worker has done job ${jobId}.`;
  throw new ChalklineError((errorCode ?? "UNAVAILABLE") as ErrorCode, message);
}

export async function declineCorrection(
  store: Store,
  actor: Viewer,
  id: string,
  inputReason: string,
): Promise<void> {
  const [{ datasetId }] = await loadPendingCorrections(store.db, [id]);
  const reason = await writeDetails(store, datasetId, {
    reason: validateUserText(inputReason, "The reason"),
  });
  const declined = { accepted: false, reason, newDatasetId: null, oldRunIds: [], newRunIds: [] };
  await withAdvisoryLock(store, async (tx) => {
    const [correction] = await loadPendingCorrections(tx, [id]);
    await getAuditLog(store).append(tx, actor, await addDecision(tx, actor, correction, declined));
    await notifyRequesters(tx, store, actor, [correction]);
  });
}

/** A sign-off is kept in the log alone. */
export function signOffCorrection(store: Store, actor: Viewer, correctionId: string): Promise<void> {
  return withAdvisoryLock(store, async (tx) => {
    await loadPendingCorrections(tx, [correctionId]);
    await getAuditLog(store).append(tx, actor, { action: "correction.signed-off", correctionId });
  });
}
