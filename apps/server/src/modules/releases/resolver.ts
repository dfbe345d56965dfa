import { GraphQLJSONObject } from "graphql-scalars";
import { Arg, Args, Ctx, ID, Int, Mutation, Query, Resolver } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import { createConnectionType, createPage, type Page, PageArgs } from "../../platform/graphql/connection.ts";
import { QUERY_COST, WORK_COST } from "../../platform/graphql/limits.ts";
import { HEAVY_COST } from "../../platform/subprocess/concurrency-limit.ts";
import { createRelease } from "./create.ts";
import {
  DEFAULT_APPEAL_DAYS,
  publishRelease,
  scheduleAppeals,
  signOffRelease,
  withdrawRelease,
} from "./lifecycle.ts";
import { getRelease, listReleases, type ReleaseRow } from "./record.ts";
import { Release } from "./types.ts";

const ReleaseConnection = createConnectionType(Release, "Release");

const RELEASE_ID = { description: "The release's id." };

/** Runs `change` on a release in scope, and returns the release as it then is. */
async function changeRelease(context: Context, id: string, change: () => Promise<void>): Promise<ReleaseRow> {
  await getRelease(context, id);
  await change();
  return getRelease(context, id);
}

@Resolver()
export class ReleaseResolver {
  @Policy("run:read")
  @Query(() => ReleaseConnection, {
    description: "Newest first. Schools get the published and superseded ones with an estimate of theirs.",
  })
  async releases(@Ctx() context: Context, @Args(() => PageArgs) args: PageArgs): Promise<Page<ReleaseRow>> {
    return createPage(args, await listReleases(context, {}));
  }

  @Policy("run:read")
  @Query(() => Release, { nullable: true, complexity: QUERY_COST, description: "One release." })
  release(@Ctx() context: Context, @Arg("id", () => ID, RELEASE_ID) id: string): Promise<ReleaseRow> {
    return getRelease(context, id);
  }

  @Policy("run:publish")
  @Mutation(() => Release, {
    complexity: WORK_COST,
    description:
      "Starts a job that fits and replays a plan's runs. Schools see nothing until it is published.",
  })
  async createRelease(
    @Ctx() context: Context,
    @Arg("datasetId", () => ID, { description: "The dataset version." }) datasetId: string,
    @Arg("name", () => String, { description: "What schools will see it called." }) name: string,
    @Arg("plan", () => GraphQLJSONObject, {
      nullable: true,
      description:
        "`{ settings, models: [{ model, settings }] }`. `{}` is the default plan. Omitted: the saved plan.",
    })
    plan?: object | null,
  ): Promise<ReleaseRow> {
    const { store, viewer, scope } = context;
    const { id } = await createRelease(store, viewer, await scope.getDataset(datasetId), { name, plan });
    return getRelease(context, id);
  }

  @Policy("run:review")
  @Mutation(() => Release, { description: "Approves a draft release for publication." })
  signOffRelease(
    @Ctx() context: Context,
    @Arg("id", () => ID, RELEASE_ID) id: string,
    @Arg("text", () => String, { nullable: true, description: "What was reviewed." }) text?: string | null,
  ): Promise<ReleaseRow> {
    return changeRelease(context, id, () =>
      signOffRelease(context.store, context.viewer, id, text || "Signed off."),
    );
  }

  @Policy("run:publish")
  @Mutation(() => Release, {
    complexity: HEAVY_COST,
    description:
      "Shows all of a release's runs to schools in one transaction. " +
      "Each supersedes the published run of its model, subject and grade band.",
  })
  publishRelease(
    @Ctx() context: Context,
    @Arg("id", () => ID, RELEASE_ID) id: string,
    @Arg("appealDays", () => Int, {
      nullable: true,
      description: `The length of the appeals window. Default: ${DEFAULT_APPEAL_DAYS}.`,
    })
    appealDays?: number | null,
  ): Promise<ReleaseRow> {
    return changeRelease(context, id, () =>
      publishRelease(context.store, context.viewer, id, appealDays ?? undefined),
    );
  }

  @Policy("run:publish")
  @Mutation(() => Release, { description: "Moves the end of a published release's appeals window." })
  scheduleAppeals(
    @Ctx() context: Context,
    @Arg("id", () => ID, RELEASE_ID) id: string,
    @Arg("appealDays", () => Int, { description: "Days from now. 0 closes the window." }) appealDays: number,
  ): Promise<ReleaseRow> {
    return changeRelease(context, id, () => scheduleAppeals(context.store, context.viewer, id, appealDays));
  }

  @Policy("run:publish")
  @Mutation(() => Release, { description: "Takes a release away from schools for good, and tells them why." })
  withdrawRelease(
    @Ctx() context: Context,
    @Arg("id", () => ID, RELEASE_ID) id: string,
    @Arg("reason", () => String, { description: "Why. Schools read it, so name no student or teacher." })
    reason: string,
  ): Promise<ReleaseRow> {
    return changeRelease(context, id, () => withdrawRelease(context.store, context.viewer, id, reason));
  }
}
