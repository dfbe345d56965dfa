import { Arg, Args, Ctx, ID, Mutation, Query, Resolver } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import { createConnectionType, createPage, type Page } from "../../platform/graphql/connection.ts";
import { QUERY_COST, WORK_COST } from "../../platform/graphql/limits.ts";
import { HEAVY_COST } from "../../platform/subprocess/concurrency-limit.ts";
import { acceptCorrections, declineCorrection, signOffCorrection } from "./decide.ts";
import type { AmendmentScope } from "./plan.ts";
import { previewCorrections } from "./preview.ts";
import { requestCorrection } from "./request.ts";
import {
  AmendmentScopeType,
  Correction,
  CorrectionArgs,
  CorrectionPreview,
  RowCorrectionInput,
  STATE_CONDITIONS,
} from "./types.ts";
import { type CorrectionRow, findCorrection, queryVisibleCorrections } from "./visibility.ts";

const CorrectionConnection = createConnectionType(Correction, "Correction");

const ONE = { description: "The correction's id." };
const SEVERAL = { description: "Pending corrections to one release, in the order in which to make them." };
const REASON = { description: "Why. Reviewers read it, so give a student's id and never their name." };
const SCOPE = { nullable: true, description: "Who gets new figures. Default: `OWN`." };

@Resolver()
export class CorrectionResolver {
  @Policy("correction:read")
  @Query(() => CorrectionConnection, {
    description: "Newest first. Principals and teachers get those that they asked for.",
  })
  corrections(
    @Ctx() context: Context,
    @Args(() => CorrectionArgs) args: CorrectionArgs,
  ): Page<CorrectionRow> {
    return createPage(args, queryVisibleCorrections(context, args.state ? STATE_CONDITIONS[args.state] : {}));
  }

  @Policy("correction:read")
  @Query(() => Correction, { nullable: true, complexity: QUERY_COST, description: "One correction." })
  correction(@Ctx() context: Context, @Arg("id", () => ID, ONE) id: string): Promise<CorrectionRow> {
    return findCorrection(context, id);
  }

  @Policy("correction:request")
  @Mutation(() => Correction, { complexity: WORK_COST, description: "Flags a wrong score or roster link." })
  async requestCorrection(
    @Ctx() context: Context,
    @Arg("estimateId", () => ID, { description: "The estimate that it affects." }) estimateId: string,
    @Arg("change", () => RowCorrectionInput, { description: "What should change." }) change: unknown,
    @Arg("reason", () => String, REASON) reason: string,
  ): Promise<CorrectionRow> {
    const estimate = await context.scope.getEstimate(estimateId);
    return { ...(await requestCorrection(context, estimate, { change, reason })), decision: null };
  }

  @Policy("correction:decide")
  @Query(() => CorrectionPreview, {
    nullable: true,
    complexity: HEAVY_COST,
    description: "What accepting would do to the results of one run. It takes a fit, and stores nothing.",
  })
  previewCorrections(
    @Ctx() context: Context,
    @Arg("ids", () => [ID], SEVERAL) ids: string[],
    @Arg("runId", () => ID, {
      nullable: true,
      description: "One of the preview's `runs`: the first, unless given.",
    })
    runId?: string | null,
    @Arg("scope", () => AmendmentScopeType, SCOPE) scope?: AmendmentScope | null,
  ): Promise<CorrectionPreview> {
    return previewCorrections(context, ids, { runId: runId ?? null, scope: scope ?? "own" });
  }

  @Policy("correction:decide")
  @Mutation(() => [Correction], {
    complexity: HEAVY_COST,
    description:
      "Amends the release on its own dataset version, in one transaction, and corrects the latest version too.",
  })
  async acceptCorrections(
    @Ctx() context: Context,
    @Arg("ids", () => [ID], SEVERAL) ids: string[],
    @Arg("reason", () => String, REASON) reason: string,
    @Arg("scope", () => AmendmentScopeType, SCOPE) scope?: AmendmentScope | null,
  ): Promise<CorrectionRow[]> {
    await acceptCorrections(context.store, context.viewer, ids, { reason, scope: scope ?? "own" });
    return queryVisibleCorrections(context, { id: { in: ids } }).loadRows(0, ids.length);
  }

  @Policy("run:review")
  @Mutation(() => Correction, { description: "Approves a pending correction, where sign-off is required." })
  async signOffCorrection(
    @Ctx() context: Context,
    @Arg("id", () => ID, ONE) id: string,
  ): Promise<CorrectionRow> {
    await signOffCorrection(context.store, context.viewer, id);
    return findCorrection(context, id);
  }

  @Policy("correction:decide")
  @Mutation(() => Correction, { complexity: WORK_COST, description: "Turns a correction down." })
  async declineCorrection(
    @Ctx() context: Context,
    @Arg("id", () => ID, ONE) id: string,
    @Arg("reason", () => String, REASON) reason: string,
  ): Promise<CorrectionRow> {
    await declineCorrection(context.store, context.viewer, id, reason);
    return findCorrection(context, id);
  }
}
