import { Arg, Ctx, FieldResolver, ID, Mutation, Query, Resolver, Root } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import type { Run as RunRow } from "../../platform/database/prisma.ts";
import { QUERY_COST } from "../../platform/graphql/limits.ts";
import { HEAVY_COST } from "../../platform/subprocess/concurrency-limit.ts";
import { loadVerifiedRun, Run } from "../runs/index.ts";
import { loadPublication } from "./loaders.ts";
import { addNote } from "./notes.ts";
import { requiresSignOff, setRequireSignOff } from "./policy.ts";
import { publishRun, withdrawRun } from "./publish.ts";
import { Publication, ReviewNote } from "./types.ts";

@Resolver(() => Run)
export class PublicationResolver {
  @FieldResolver(() => Publication, { description: "Whether schools see it." })
  publication(@Root() { id }: RunRow, @Ctx() context: Context): Promise<Publication> {
    return loadPublication(context, id);
  }

  @Policy("note:read")
  @FieldResolver(() => [ReviewNote], {
    nullable: true,
    complexity: QUERY_COST,
    description: "Notes on the run and its estimates, with any sign-off, oldest first.",
  })
  notes(@Root() { id }: RunRow, @Ctx() { store }: Context): Promise<ReviewNote[]> {
    return store.db.reviewNote.findMany({ where: { runId: id }, orderBy: { time: "asc" } });
  }

  @Policy("run:publish")
  @Mutation(() => Run, {
    complexity: HEAVY_COST,
    description:
      "Shows a run to schools, if it converged, replays exactly and passes the checks on multi-year ratings. " +
      "It supersedes the published run of the same model and subject on any version of its dataset.",
  })
  async publishRun(
    @Ctx() { store, viewer, scope }: Context,
    @Arg("id", () => ID, { description: "A finished model run." }) id: string,
    @Arg("supersedes", () => [ID], { nullable: true, description: "Other published runs that it replaces." })
    supersedes?: string[] | null,
  ): Promise<RunRow> {
    const run = await scope.getRun(id);
    await publishRun(store, viewer, run.id, supersedes ?? []);
    return run;
  }

  @Policy("run:publish")
  @Mutation(() => Run, { description: "Takes a published or superseded run away from schools for good." })
  async withdrawRun(
    @Ctx() { store, viewer, scope }: Context,
    @Arg("id", () => ID, { description: "The run." }) id: string,
    @Arg("reason", () => String, { description: "Why. Schools read it, so name no student or teacher." })
    reason: string,
  ): Promise<RunRow> {
    const run = await scope.getRun(id);
    await withdrawRun(store, viewer, run.id, reason);
    return run;
  }

  @Policy("run:review")
  @Mutation(() => ReviewNote, { description: "Approves a finished run for publication." })
  async signOffRun(
    @Ctx() { store, viewer, scope }: Context,
    @Arg("id", () => ID, { description: "The run." }) id: string,
    @Arg("text", () => String, { nullable: true, description: "What was reviewed." }) text?: string | null,
  ): Promise<ReviewNote> {
    const { run } = await loadVerifiedRun(store, (await scope.getRun(id)).id);
    return addNote(store, viewer, {
      runId: run.id,
      estimateId: null,
      signOff: true,
      text: text || "Signed off.",
    });
  }

  @Policy("run:inspect")
  @Query(() => Boolean, {
    complexity: QUERY_COST,
    description: "Whether publishing needs a reviewer's sign-off.",
  })
  signOffRequired(@Ctx() { store }: Context): Promise<boolean> {
    return requiresSignOff(store);
  }

  @Policy("run:publish")
  @Mutation(() => Boolean, {
    description: "Sets whether publishing needs a reviewer's sign-off. This is logged.",
  })
  async requireSignOff(
    @Ctx() { store, actor }: Context,
    @Arg("required", () => Boolean, { description: "The new setting." }) required: boolean,
  ): Promise<boolean> {
    await setRequireSignOff(store, actor, required);
    return required;
  }
}
