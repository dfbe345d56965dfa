import { Ctx, FieldResolver, Resolver, Root } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { formatEstimateId } from "../../core/access/estimate-id.ts";
import type { Estimate as EstimateRow, Run as RunRow } from "../../platform/database/prisma.ts";
import { loadRetention } from "../datasets/index.ts";
import { Estimate } from "../estimates/index.ts";
import { Run } from "../runs/index.ts";
import { hasPermission } from "../../core/roles/role-policies.ts";

@Resolver(() => Run)
export class RunEvidencePaths {
  @FieldResolver(() => String, {
    nullable: true,
    description:
      "Where reviewers and admins get a finished model run's evidence bundle. Null for others, and once its rows are destroyed.",
  })
  async bundlePath(@Root() { id, kind, datasetId }: RunRow, @Ctx() context: Context): Promise<string | null> {
    if (kind !== "model" || datasetId === null || !hasPermission(context.viewer, "bundle:export"))
      return null;
    const { destroyed } = await context.memoize(`retention ${datasetId}`, () =>
      loadRetention(context.store.db, datasetId),
    );
    return destroyed ? null : `/downloads/runs/${id}/bundle.zip`;
  }

  @FieldResolver(() => String, { description: "Where to get its lineage as OpenLineage events." })
  openLineagePath(@Root() { id }: RunRow): string {
    return `/downloads/runs/${id}/openlineage.jsonl`;
  }
}

@Resolver(() => Estimate)
export class EstimateEvidencePaths {
  @FieldResolver(() => String, {
    nullable: true,
    description: "Where to get its signed receipt. Null for researchers, and for a unit that is not rated.",
  })
  receiptPath(@Root() estimate: EstimateRow, @Ctx() { viewer }: Context): string | null {
    const hasReceipt = estimate.rated && hasPermission(viewer, "receipt:export");
    return hasReceipt ? `/downloads/estimates/${formatEstimateId(estimate)}/receipt.json` : null;
  }
}
