import { ChalklineError } from "@chalkline/estimation/internal";
import { type Correction as RowCorrection, LIMITS } from "@chalkline/intake/internal";
import { parseEstimateId } from "../../core/access/estimate-id.ts";
import type { Correction, Dataset, Run, Transaction } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { loadVerifiedDataset } from "../datasets/index.ts";
import { readRequest } from "./details.ts";
import { type CorrectionTarget, findTarget } from "./target.ts";

/** Who gets new figures: the units whose own rows change, or every unit. */
export const AMENDMENT_SCOPES = ["own", "all"] as const;
export type AmendmentScope = (typeof AMENDMENT_SCOPES)[number];

/** What accepting some corrections would do. */
export interface CorrectionPlan {
  readonly corrections: readonly Correction[];
  readonly changes: readonly RowCorrection[];
  readonly target: CorrectionTarget;
  /** The target's dataset version. */
  readonly base: Dataset;
  /** The target's runs. Those with an affected unit are computed again. */
  readonly runs: readonly Run[];
  readonly scope: AmendmentScope;
  /** The units whose estimates were flagged for a wrong score, each with its run among `runs`. */
  readonly flaggedUnits: readonly { readonly runId: string; readonly unitKey: string }[];
}

/** In the order given. */
export async function loadPendingCorrections(db: Transaction, ids: readonly string[]): Promise<Correction[]> {
  if (ids.length === 0 || ids.length > LIMITS.corrections) {
    throw new ChalklineError("INVALID_INPUT", `Give from 1 to ${LIMITS.corrections} corrections.`);
  }
  const found = await db.correction.findMany({
    where: { id: { in: [...ids] } },
    include: { decision: true },
  });
  return [...new Set(ids)].map((id) => {
    const correction = found.find((candidate) => candidate.id === id);
    if (!correction) throw new ChalklineError("NOT_FOUND", `There is no correction ${id}.`);
    if (!correction.decision) return correction;
    const outcome = correction.decision.accepted ? "accepted" : "declined";
    throw new ChalklineError("CONFLICT", `Correction ${id} has already been ${outcome}.`);
  });
}

/** The one target that all of `corrections` have. */
export async function findCommonTarget(
  db: Transaction,
  corrections: readonly Correction[],
): Promise<CorrectionTarget> {
  const targets: CorrectionTarget[] = [];
  for (const runId of new Set(corrections.map((correction) => correction.runId)))
    targets.push(await findTarget(db, runId));
  if (
    new Set(
      targets.map(({ datasetId, releaseId, isPublished }) => [datasetId, releaseId, isPublished].join()),
    ).size > 1
  )
    throw new ChalklineError(
      "INVALID_INPUT",
      "These corrections are to different releases. Take them separately.",
    );
  return { ...targets[0], runIds: [...new Set(targets.flatMap(({ runIds }) => runIds))] };
}

export async function planCorrections(
  store: Store,
  ids: readonly string[],
  scope: AmendmentScope,
): Promise<CorrectionPlan> {
  const corrections = await loadPendingCorrections(store.db, ids);
  const target = await findCommonTarget(store.db, corrections);
  const base = await loadVerifiedDataset(store, target.datasetId);
  const changes: RowCorrection[] = [];
  const flaggedUnits = [];
  for (const correction of corrections) {
    const request = await readRequest(store, correction);
    if (!request) throw new ChalklineError("NOT_FOUND", `The key to correction ${correction.id} is missing.`);
    changes.push(request.change);
    const unitKey = parseEstimateId(correction.estimateId)?.unitKey;
    if (request.change.kind === "score" && unitKey !== undefined)
      flaggedUnits.push({ runId: (await findTarget(store.db, correction.runId)).runIds[0], unitKey });
  }
  const runs = await store.db.run.findMany({ where: { id: { in: [...target.runIds] } } });
  runs.sort((a, b) => target.runIds.indexOf(a.id) - target.runIds.indexOf(b.id));
  return { corrections, changes, target, base, runs, scope, flaggedUnits };
}
