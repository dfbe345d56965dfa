import { Arg, Args, ArgsType, Ctx, Field, ID, Int, Mutation, Query, Resolver } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import { Job } from "../../core/api/job-type.ts";
import type { Job as JobRow } from "../../platform/database/prisma.ts";
import { createConnectionType, createPage, type Page, PageArgs } from "../../platform/graphql/connection.ts";
import { QUERY_COST, WORK_COST } from "../../platform/graphql/limits.ts";
import { createListSource } from "../../platform/graphql/list-source.ts";
import { HEAVY_COST } from "../../platform/subprocess/concurrency-limit.ts";
import { startClosing } from "./close-job.ts";
import { importNames, openWindow } from "./open.ts";
import type { SchoolRow } from "./school-roster.ts";
import { approveRoster, updateLinks, getSchool, submitRoster } from "./steps.ts";
import { RosterLinkInput, RosterSchool, RosterWindow } from "./types.ts";
import { findScopedWindow, getWindow, type WindowRow } from "./window.ts";

const RosterWindowConnection = createConnectionType(RosterWindow, "RosterWindow");

const WINDOW_ID = { description: "The roster window's id." };

@ArgsType()
class SchoolArgs {
  @Field(() => ID, WINDOW_ID)
  windowId!: string;

  @Field(() => ID, { description: "The school's id." })
  schoolId!: string;
}

@Resolver()
export class RosterResolver {
  @Policy("roster:read")
  @Query(() => RosterWindowConnection, {
    description: "The roster windows with a school in scope, newest first.",
  })
  async rosterWindows(
    @Ctx() context: Context,
    @Args(() => PageArgs) args: PageArgs,
  ): Promise<Page<WindowRow>> {
    const rows = await context.store.db.rosterWindow.findMany({
      select: { id: true },
      orderBy: { createdAt: "desc" },
    });
    const windows = await Promise.all(rows.map(({ id }) => findScopedWindow(context, id)));
    return createPage(args, createListSource(windows.filter((window) => window !== null)));
  }

  @Policy("roster:read")
  @Query(() => RosterWindow, { nullable: true, complexity: QUERY_COST, description: "One roster window." })
  rosterWindow(@Ctx() context: Context, @Arg("id", () => ID, WINDOW_ID) id: string): Promise<WindowRow> {
    return getWindow(context, id);
  }

  @Policy("roster:read")
  @Query(() => RosterSchool, {
    nullable: true,
    complexity: QUERY_COST,
    description: "One school of a roster window.",
  })
  rosterSchool(@Ctx() context: Context, @Args(() => SchoolArgs) address: SchoolArgs): Promise<SchoolRow> {
    return getSchool(context, address);
  }

  @Policy("roster:manage")
  @Mutation(() => RosterWindow, {
    complexity: HEAVY_COST,
    description: "Lets teachers and principals verify one year's links.",
  })
  async openRosterWindow(
    @Ctx() context: Context,
    @Arg("datasetId", () => ID, { description: "The latest version of a dataset." }) datasetId: string,
    @Arg("year", () => Int, { nullable: true, description: "Default: the dataset's last." })
    year?: number | null,
  ): Promise<WindowRow> {
    const { id } = await context.scope.getDataset(datasetId);
    return getWindow(context, await openWindow(context.store, context.viewer, id, year));
  }

  @Policy("roster:manage")
  @Mutation(() => Int, {
    complexity: HEAVY_COST,
    description:
      "Stores students' names under the dataset's key, for this window. Returns how many were stored.",
  })
  async importStudentNames(
    @Ctx() context: Context,
    @Arg("windowId", () => ID, WINDOW_ID) windowId: string,
    @Arg("uploadId", () => ID, { description: "A file with the columns `student_id` and `student_name`." })
    uploadId: string,
  ): Promise<number> {
    return importNames(context.store, context.viewer, await getWindow(context, windowId), uploadId);
  }

  @Policy("roster:edit")
  @Mutation(() => RosterSchool, {
    complexity: WORK_COST,
    description:
      "Adds, removes or reweights links. A teacher's edit revokes their submission, and anyone else's the approval.",
  })
  setRosterLinks(
    @Ctx() context: Context,
    @Args(() => SchoolArgs) address: SchoolArgs,
    @Arg("links", () => [RosterLinkInput], { description: "Only the links to change." })
    links: RosterLinkInput[],
  ): Promise<SchoolRow> {
    return updateLinks(context, address, links);
  }

  @Policy("roster:submit")
  @Mutation(() => RosterSchool, {
    complexity: WORK_COST,
    description: "Confirms the teacher's own roster at a school.",
  })
  submitRoster(@Ctx() context: Context, @Args(() => SchoolArgs) address: SchoolArgs): Promise<SchoolRow> {
    return submitRoster(context, address);
  }

  @Policy("roster:approve")
  @Mutation(() => RosterSchool, {
    complexity: WORK_COST,
    description: "Approves a school's rosters, which must have no over-claimed student.",
  })
  approveRoster(
    @Ctx() context: Context,
    @Args(() => SchoolArgs) address: SchoolArgs,
    @Arg("allowUnclaimed", () => Boolean, {
      defaultValue: false,
      description: "Accepts students with no teacher.",
    })
    allowUnclaimed: boolean,
    @Arg("allowUnsubmitted", () => Boolean, {
      defaultValue: false,
      description: "Accepts unsubmitted rosters.",
    })
    allowUnsubmitted: boolean,
  ): Promise<SchoolRow> {
    return approveRoster(context, address, { allowUnclaimed, allowUnsubmitted });
  }

  @Policy("roster:manage")
  @Mutation(() => Job, {
    complexity: WORK_COST,
    description:
      "Starts a job that closes a window, and applies its approved changes as one new dataset version.",
  })
  async closeRosterWindow(
    @Ctx() context: Context,
    @Arg("id", () => ID, WINDOW_ID) id: string,
    @Arg("allowOutstanding", () => Boolean, {
      defaultValue: false,
      description: "Closes although some schools are not approved, and discards their edits.",
    })
    allowOutstanding: boolean,
  ): Promise<JobRow> {
    return startClosing(context.store, context.viewer, await getWindow(context, id), allowOutstanding);
  }
}
