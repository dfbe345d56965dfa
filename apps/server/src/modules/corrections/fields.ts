import { buildSubjectTag } from "@chalkline/ledger/internal";
import { Ctx, FieldResolver, Resolver, Root } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { parseEstimateId } from "../../core/access/estimate-id.ts";
import { Policy } from "../../core/access/policy.ts";
import { loadVerifiedEntries } from "../../core/audit/verified-entries.ts";
import type { Estimate as EstimateRow, Run as RunRow } from "../../platform/database/prisma.ts";
import { QUERY_COST } from "../../platform/graphql/limits.ts";
import { Estimate } from "../estimates/index.ts";
import { loadRunDataset } from "../explanations/index.ts";
import { findCurrentEstimate } from "../publication/index.ts";
import { Run } from "../runs/index.ts";
import { Correction, CorrectionOutcome, CorrectionState, OtherTeacher, RowCorrection } from "./types.ts";
import {
  type CorrectionRow,
  findFlaggedEstimate,
  listUnitCorrections,
  loadVisibleDetails,
} from "./visibility.ts";

const DETAIL = "Only for whoever asked, admins and reviewers, and null once the student rows are destroyed.";

@Resolver(() => Correction)
export class CorrectionFields {
  @FieldResolver(() => CorrectionState, { description: "What an admin made of it." })
  state(@Root() { decision }: CorrectionRow): string {
    return decision ? (decision.accepted ? "accepted" : "declined") : "pending";
  }

  @FieldResolver(() => RowCorrection, {
    nullable: true,
    complexity: QUERY_COST,
    description: `What should change. ${DETAIL}`,
  })
  async change(@Root() correction: CorrectionRow, @Ctx() context: Context): Promise<object | undefined> {
    return (await loadVisibleDetails(context, correction))?.change;
  }

  @FieldResolver(() => String, { nullable: true, description: `Why. ${DETAIL}` })
  async reason(@Root() correction: CorrectionRow, @Ctx() context: Context): Promise<string | undefined> {
    return (await loadVisibleDetails(context, correction))?.reason;
  }

  @FieldResolver(() => String, { nullable: true, description: `Why it was accepted or declined. ${DETAIL}` })
  async decisionReason(
    @Root() correction: CorrectionRow,
    @Ctx() context: Context,
  ): Promise<string | null | undefined> {
    return (await loadVisibleDetails(context, correction))?.decisionReason;
  }

  @FieldResolver(() => Estimate, {
    nullable: true,
    complexity: QUERY_COST,
    description: "The estimate that was flagged, if you may still see it. See its `supersededBy`.",
  })
  estimate(@Root() correction: CorrectionRow, @Ctx() context: Context): Promise<EstimateRow | null> {
    return findFlaggedEstimate(context, correction);
  }

  @FieldResolver(() => [Run], {
    complexity: QUERY_COST,
    description: "The runs that accepting it made. Schools get those that they have an estimate in.",
  })
  async newRuns(@Root() { decision }: CorrectionRow, @Ctx() { scope }: Context): Promise<RunRow[]> {
    const runs: RunRow[] = [];
    for (const id of decision?.newRunIds ?? []) {
      const isVisible =
        !scope.rowPolicy.isRestricted || (await (await scope.selectRunEstimates(id)).count()) > 0;
      if (isVisible) runs.push(await scope.getRun(id));
    }
    return runs;
  }

  @FieldResolver(() => Estimate, {
    nullable: true,
    complexity: QUERY_COST,
    description: "What schools see now in place of `estimate`, or that estimate. Null if they see none.",
  })
  async currentEstimate(
    @Root() { estimateId }: CorrectionRow,
    @Ctx() context: Context,
  ): Promise<EstimateRow | null> {
    const key = parseEstimateId(estimateId);
    return key && findCurrentEstimate(context, key);
  }

  @FieldResolver(() => CorrectionOutcome, { nullable: true, description: "Null unless it was accepted." })
  async outcome(@Root() { decision }: CorrectionRow, @Ctx() { scope }: Context): Promise<string | null> {
    if (!decision?.accepted) return null;
    if (decision.newRunIds.length === 0) return "unaffected";
    const runs = (await scope.listPublishedRuns()).filter(({ runId }) => decision.newRunIds.includes(runId));
    if (runs.length === 0) return "unpublished";
    return runs.every(({ state }) => state === "withdrawn") ? "withdrawn" : "amended";
  }

  @Policy("note:read")
  @FieldResolver(() => String, {
    nullable: true,
    complexity: QUERY_COST,
    description: "The reviewer who signed it off.",
  })
  async signedOffBy(@Root() { id }: CorrectionRow, @Ctx() { store }: Context): Promise<string | undefined> {
    const entries = await loadVerifiedEntries(
      store,
      ["correction.signed-off"],
      buildSubjectTag("correction", id),
    );
    return entries.at(0)?.actor?.email;
  }
}

@Resolver(() => Estimate)
export class EstimateCorrectionFields {
  @Policy("correction:request")
  @FieldResolver(() => [OtherTeacher], {
    nullable: true,
    complexity: QUERY_COST,
    description:
      "For a teacher's estimate, the others who taught the subject at the same schools in its last year.",
  })
  otherTeachers(@Root() estimate: EstimateRow, @Ctx() { scope }: Context): Promise<OtherTeacher[]> {
    return scope.listOtherUnits(estimate);
  }

  @Policy("correction:read")
  @FieldResolver(() => [Correction], {
    nullable: true,
    complexity: QUERY_COST,
    description:
      "Corrections asked for on this unit's estimates, in any version of the dataset, newest first.",
  })
  async corrections(@Root() estimate: EstimateRow, @Ctx() context: Context): Promise<CorrectionRow[]> {
    return listUnitCorrections(context, (await loadRunDataset(context, estimate.runId)).familyId, estimate);
  }
}
