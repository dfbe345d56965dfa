import { Arg, Args, Ctx, FieldResolver, Resolver, Root } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { formatEstimateId } from "../../core/access/estimate-id.ts";
import {
  createConnectionType,
  createPage,
  type Page,
  PageArgs,
  type PageSource,
} from "../../platform/graphql/connection.ts";
import { createListSource } from "../../platform/graphql/list-source.ts";
import type { KeyedComparison } from "./compare.ts";
import { type Change, createChangeSource } from "./packed-changes.ts";
import { EstimateChange, EstimateDifferences, RatingChange } from "./types.ts";

/** A comparison by units' keys. What is not stored, as in a preview, has no run. */
export interface Differences extends KeyedComparison {
  readonly beforeRunId: string | null;
  readonly afterRunId: string | null;
}

type Named<Row> = Row & { readonly unitName: string | null };

/** One page of `source`, with unit ids and names redacted for the viewer. Records the units as read. */
function paginateWithUnitNames<Row extends { readonly unitId: string }>(
  { store, scope, reads }: Context,
  source: PageSource<Row>,
  args: PageArgs,
): Page<Named<Row>> {
  return createPage(args, {
    ...source,
    async loadRows(skip, take) {
      const page = await source.loadRows(skip, take);
      const units = await store.db.unit.findMany({
        where: { key: { in: page.map(({ unitId }) => unitId) } },
      });
      for (const { kind, unitId } of units) reads.recordUnit(kind, unitId);
      const visibleUnits = new Map(units.map((unit) => [unit.key, scope.rowPolicy.redactUnit(unit)]));
      return page.map((row) => {
        const { unitId = row.unitId, name = null } = visibleUnits.get(row.unitId) ?? {};
        return { ...row, unitId, unitName: name };
      });
    },
  });
}

function attachEstimateId(change: Change, side: "before" | "after", runId: string | null): object | null {
  const values = change[side];
  return values && { ...values, id: runId && formatEstimateId({ ...change, runId, unitKey: change.unitId }) };
}

const ChangeConnection = createConnectionType(EstimateChange, "EstimateChange");
const RatingConnection = createConnectionType(RatingChange, "RatingChange");

@Resolver(() => EstimateDifferences)
export class DifferencesResolver {
  @FieldResolver(() => ChangeConnection, {
    description: "The estimates that moved, changed level, came or went. The largest move is first.",
  })
  changes(
    @Root() { changes, beforeRunId, afterRunId }: Differences,
    @Ctx() context: Context,
    @Args(() => PageArgs) args: PageArgs,
    @Arg("levelChanged", () => Boolean, {
      nullable: true,
      description: "Only those that changed level, or only the others.",
    })
    levelChanged?: boolean | null,
  ): Page<object> {
    const source = createChangeSource(changes, levelChanged);
    // Ids are made while a change still names its unit by its key.
    const loadRows = async (skip: number, take: number): Promise<{ unitId: string }[]> =>
      (await source.loadRows(skip, take)).map((change) => ({
        ...change,
        before: attachEstimateId(change, "before", beforeRunId),
        after: attachEstimateId(change, "after", afterRunId),
      }));
    return paginateWithUnitNames(context, { ...source, loadRows }, args);
  }

  @FieldResolver(() => RatingConnection, {
    description: "Why each unit's latest multi-year rating changed. The largest change is first.",
  })
  ratings(
    @Root() { ratings }: Differences,
    @Ctx() context: Context,
    @Args(() => PageArgs) args: PageArgs,
  ): Page<object> {
    return paginateWithUnitNames(context, createListSource(ratings), args);
  }
}
