import { ChalklineError } from "@chalkline/estimation/internal";
import { Arg, Ctx, FieldResolver, ID, Mutation, Resolver, Root } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { formatEstimateId } from "../../core/access/estimate-id.ts";
import { Policy } from "../../core/access/policy.ts";
import type { Estimate as EstimateRow } from "../../platform/database/prisma.ts";
import { QUERY_COST } from "../../platform/graphql/limits.ts";
import { Estimate } from "../estimates/index.ts";
import { findCounterpart, findSuccessorRunId } from "./loaders.ts";
import { addNote } from "./notes.ts";
import { ReviewNote } from "./types.ts";

@Resolver(() => Estimate)
export class EstimateReviewResolver {
  @FieldResolver(() => ID, {
    description: "The run in whose results it is listed: `runId`, or the run that this amends.",
  })
  async reportId(@Root() { runId }: EstimateRow, @Ctx() { scope }: Context): Promise<string> {
    return (await scope.listPublishedRuns()).find((run) => run.runId === runId)?.amendsRunId ?? runId;
  }

  @FieldResolver(() => Estimate, {
    nullable: true,
    complexity: QUERY_COST,
    description:
      "Its counterpart in the run or amendment that replaced it, if there is one that you may see.",
  })
  async supersededBy(@Root() estimate: EstimateRow, @Ctx() context: Context): Promise<EstimateRow | null> {
    const successor = await findSuccessorRunId(context, estimate);
    return successor === null ? null : findCounterpart(context, successor, estimate);
  }

  @Policy("note:read")
  @FieldResolver(() => [ReviewNote], {
    nullable: true,
    complexity: QUERY_COST,
    description: "Notes on this estimate, oldest first.",
  })
  notes(@Root() estimate: EstimateRow, @Ctx() { store }: Context): Promise<ReviewNote[]> {
    const where = { runId: estimate.runId, estimateId: formatEstimateId(estimate) };
    return store.db.reviewNote.findMany({ where, orderBy: { time: "asc" } });
  }

  @Policy("note:add")
  @Mutation(() => ReviewNote, { description: "Adds a note on a run or on one estimate." })
  async addNote(
    @Ctx() { store, viewer, scope }: Context,
    @Arg("text", () => String, { description: "It is kept for good, so name no student." }) text: string,
    @Arg("runId", () => ID, { nullable: true, description: "The run." }) runId?: string | null,
    @Arg("estimateId", () => ID, { nullable: true, description: "Or else the estimate." }) id?: string | null,
  ): Promise<ReviewNote> {
    const note = { text, signOff: false };
    if (id != null) {
      const estimate = await scope.getEstimate(id);
      return addNote(store, viewer, {
        ...note,
        runId: estimate.runId,
        estimateId: formatEstimateId(estimate),
      });
    }
    if (runId == null) throw new ChalklineError("INVALID_INPUT", "Give either `runId` or `estimateId`.");
    return addNote(store, viewer, { ...note, runId: (await scope.getRun(runId)).id, estimateId: null });
  }
}
