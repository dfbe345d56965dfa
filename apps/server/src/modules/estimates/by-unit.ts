import type { Context } from "../../core/access/context.ts";
import type { Estimate } from "../../platform/database/prisma.ts";

export interface UnitEstimateOptions {
  /** One run, in place of all that are now published. */
  readonly runId?: string | null;
  readonly includeUnrated?: boolean | null;
  /** The rows that `runId` computed, even where an amendment has replaced them. */
  readonly asComputed?: boolean;
}

/** Batches a request's loads that share `loaderKey` into one call of `fetch`. */
function loadByUnit(
  context: Context,
  loaderKey: unknown,
  unitKey: string,
  fetch: (unitKeys: string[]) => Promise<Estimate[]>,
): Promise<Estimate[]> {
  const batch = context.memoize(JSON.stringify(loaderKey), () => async (keys: readonly string[]) => {
    const byKey = new Map(keys.map((key) => [key, new Array<Estimate>()]));
    for (const row of await fetch([...keys])) byKey.get(row.unitKey)?.push(row);
    return [...byKey.values()];
  });
  return context.getLoader(batch).load(unitKey);
}

export function loadUnitEstimates(
  context: Context,
  unitKey: string,
  { runId = null, includeUnrated, asComputed }: UnitEstimateOptions,
): Promise<Estimate[]> {
  return loadByUnit(context, ["visible", runId, includeUnrated, asComputed], unitKey, async (keys) => {
    const visible = await (asComputed && runId !== null
      ? context.scope.selectRunEstimates(runId)
      : context.scope.selectEstimates(runId));
    return visible.where({ unitKey: { in: keys }, ...(!includeUnrated && { rated: true }) }).listRows();
  });
}

/** The unit's estimates at other schools. They are inputs to a computation, and must never be returned. */
export function loadOutOfScopeEstimates(context: Context, { runId, unitKey }: Estimate): Promise<Estimate[]> {
  return loadByUnit(context, ["hidden", runId], unitKey, (keys) =>
    context.scope.findOutOfScopeEstimates(runId, keys),
  );
}
