import { ChalklineError, findModel, reportSettings } from "@chalkline/estimation/internal";
import type { PrintedRelease, PrintedRun } from "@chalkline/reports/pdf";
import type { Context } from "../../core/access/context.ts";
import { describeVariant, isCurrent } from "../../core/access/published-runs.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import { hasPermission } from "../../core/roles/role-policies.ts";
import type { Run } from "../../platform/database/prisma.ts";
import { isSimulated } from "../datasets/index.ts";
import { findEvent, getAppealsDeadline, listReleaseRuns, type ReleaseRow } from "../releases/index.ts";
import { loadOutcome, loadSummary, readRunSettings } from "../runs/index.ts";

async function loadPrintedRun(context: Context, run: Run): Promise<PrintedRun> {
  const [outcome, summary] = await Promise.all([loadOutcome(context, run.id), loadSummary(context, run)]);
  const { levelBasis, levelCut, outerLevelCut } = reportSettings.loose().parse(readRunSettings(run));
  return {
    id: run.id,
    name: run.name,
    subject: run.subject,
    finishedAt: outcome?.createdAt.toISOString() ?? null,
    title: findModel(run.name).title,
    variant: describeVariant(run),
    levelRule: { levelBasis: levelBasis === "raw" ? "RAW" : "ESTIMATE", levelCut, outerLevelCut },
    labels: summary?.labels ?? [],
    notes: summary?.notes ?? [],
    latestYear: Math.max(0, ...(outcome?.overview?.periods ?? []).map(({ year }) => year ?? 0)),
  };
}

/** What all of a release's reports share. It has the runs in scope that have not been withdrawn. */
export async function loadPrintedRelease(context: Context, release: ReleaseRow): Promise<PrintedRelease> {
  const published = (await context.scope.listPublishedRuns()).filter(
    ({ releaseId }) => releaseId === release.id,
  );
  const runs = (await listReleaseRuns(context, release)).filter(
    ({ id }) => !published.some(({ runId, state }) => runId === id && state === "withdrawn"),
  );
  if (runs.length === 0)
    throw new ChalklineError(
      "NOT_FOUND",
      `Release ${release.id} has no reports: it is unfinished or withdrawn.`,
    );
  const digests: Record<string, string> = {};
  for (const id of new Set([...runs.map((run) => run.id), ...published.map(({ runId }) => runId)]))
    digests[id] = (await loadOutcome(context, id))?.digest ?? "";
  return {
    id: release.id,
    name: release.name,
    publishedAt: findEvent(release, "published")?.time.toISOString() ?? null,
    appealsCloseAt: getAppealsDeadline(release)?.toISOString() ?? null,
    printedAt: new Date().toISOString(),
    isSuperseded: published.length > 0 && !published.some(isCurrent),
    isSimulated: await isSimulated(context, runs[0]),
    runs: await Promise.all(runs.map((run) => loadPrintedRun(context, run))),
    keyFingerprint: hasPermission(context.viewer, "receipt:export")
      ? getAuditLog(context.store).signer.verifier.fingerprint
      : null,
    digests,
  };
}
