import { findModel } from "@chalkline/estimation/internal";
import { GraphQLJSONObject } from "graphql-scalars";
import { Ctx, FieldResolver, Resolver, Root } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import { describeVariant, isCurrent, loadPublishedRuns } from "../../core/access/published-runs.ts";
import { Job } from "../../core/api/job-type.ts";
import type { Dataset as DatasetRow, Job as JobRow, Run as RunRow } from "../../platform/database/prisma.ts";
import { QUERY_COST } from "../../platform/graphql/limits.ts";
import { Dataset } from "../datasets/index.ts";
import { loadJob, loadRun, Run } from "../runs/index.ts";
import { loadSavedPlan } from "./create.ts";
import {
  findEvent,
  findRelease,
  getAppealsDeadline,
  isOpenToAppeals,
  readEntries,
  type ReleaseRow,
} from "./record.ts";
import {
  Amendment,
  Release,
  RELEASE_STATES,
  ReleaseEntryType,
  ReleaseEventType,
  ReleaseState,
} from "./types.ts";

/** The release's runs that have an estimate in scope, in the plan's order. */
export async function listReleaseRuns(context: Context, { result }: ReleaseRow): Promise<RunRow[]> {
  const runIds = result?.runIds ?? [];
  const { scope } = context;
  const visibleIds = scope.rowPolicy.isRestricted
    ? await (await scope.selectEstimates(runIds)).listDistinct("runId")
    : runIds;
  const runs = await Promise.all(
    runIds.filter((id) => visibleIds.includes(id)).map((id) => loadRun(context, id)),
  );
  return runs.filter((run) => run !== null);
}

@Resolver(() => Release)
export class ReleaseFields {
  @FieldResolver(() => ReleaseState, { description: "How far it has come." })
  async state(
    @Root() release: ReleaseRow,
    @Ctx() context: Context,
  ): Promise<(typeof RELEASE_STATES)[number]> {
    if (!release.result) {
      const job = await loadJob(context, release.jobId);
      return job?.state === "failed" || job?.state === "cancelled" ? "failed" : "running";
    }
    if (!findEvent(release, "published")) return "draft";
    const runs = (await loadPublishedRuns(context.store)).filter(({ releaseId }) => releaseId === release.id);
    if (runs.some(isCurrent)) return "published";
    return runs.some(({ state }) => state === "superseded") ? "superseded" : "withdrawn";
  }

  @FieldResolver(() => Date, { nullable: true, description: "When it was published." })
  publishedAt(@Root() release: ReleaseRow): Date | undefined {
    return findEvent(release, "published")?.time;
  }

  @FieldResolver(() => Date, { nullable: true, description: "When its appeals window ends or ended." })
  appealsCloseAt(@Root() release: ReleaseRow): Date | null {
    return getAppealsDeadline(release);
  }

  @FieldResolver(() => Boolean, { description: "Whether schools can request corrections to it now." })
  appealsOpen(@Root() release: ReleaseRow): boolean {
    return isOpenToAppeals(release);
  }

  @FieldResolver(() => [Run], { complexity: QUERY_COST, description: "Those of its runs that you may see." })
  runs(@Root() release: ReleaseRow, @Ctx() context: Context): Promise<RunRow[]> {
    return listReleaseRuns(context, release);
  }

  @Policy("run:inspect")
  @FieldResolver(() => [ReleaseEntryType], {
    nullable: true,
    description: "Each planned run, once finished.",
  })
  entries(@Root() release: ReleaseRow, @Ctx() context: Context): Promise<ReleaseEntryType[]> {
    return Promise.all(
      readEntries(release).map(async (entry) => ({
        ...entry,
        title: findModel(entry.model).title,
        run: entry.runId === null ? null : await loadRun(context, entry.runId),
      })),
    );
  }

  @Policy("run:inspect")
  @FieldResolver(() => GraphQLJSONObject, {
    nullable: true,
    description: "Its plan, as `createRelease` takes one.",
  })
  plan(@Root() { plan }: ReleaseRow): unknown {
    return JSON.parse(plan);
  }

  @Policy("run:inspect")
  @FieldResolver(() => Job, { nullable: true, description: "Its progress and, if it failed, why." })
  job(@Root() { jobId }: ReleaseRow, @Ctx() context: Context): Promise<JobRow | null> {
    return loadJob(context, jobId);
  }

  @Policy("dataset:read")
  @FieldResolver(() => Dataset, { nullable: true, description: "The dataset version that it was made from." })
  dataset(@Root() { datasetId }: ReleaseRow, @Ctx() { scope }: Context): Promise<DatasetRow> {
    return scope.getDataset(datasetId);
  }

  @Policy("note:read")
  @FieldResolver(() => [ReleaseEventType], {
    nullable: true,
    description: "Its sign-offs, publication, appeals deadlines and withdrawal, oldest first.",
  })
  history(@Root() { events }: ReleaseRow): ReleaseEventType[] {
    return events;
  }

  @Policy("run:inspect")
  @FieldResolver(() => [Amendment], { nullable: true, complexity: QUERY_COST, description: "Oldest first." })
  async amendments(@Root() { id }: ReleaseRow, @Ctx() { store }: Context): Promise<Amendment[]> {
    const events = await store.db.publicationEvent.findMany({
      where: { releaseId: id, amendsRunId: { not: null } },
      include: { run: true },
      orderBy: { time: "asc" },
    });
    return Array.from(Map.groupBy(events, ({ run }) => run.jobId).values(), (group) => {
      const unitKeys = group.flatMap(
        ({ amendedUnits }) => JSON.parse(amendedUnits ?? "null") as string[] | null,
      );
      const unitCount = unitKeys.includes(null) ? null : new Set(unitKeys).size;
      return { time: group[0].time, author: group[0].author, unitCount, runs: group.map(({ run }) => run) };
    });
  }
}

@Resolver(() => Run)
export class RunReleaseFields {
  @FieldResolver(() => Release, {
    nullable: true,
    complexity: QUERY_COST,
    description: "The release that it belongs to or amends.",
  })
  release(@Root() { id, jobId }: RunRow, @Ctx() context: Context): Promise<ReleaseRow | null> {
    return context.memoize(`release of job ${jobId}`, async () => {
      const releaseId = (await context.scope.listPublishedRuns()).find(
        ({ runId }) => runId === id,
      )?.releaseId;
      return findRelease(context, releaseId == null ? { jobId } : { id: releaseId });
    });
  }

  @FieldResolver(() => String, {
    nullable: true,
    description: "Its grade band, such as `grades 3–5`, if its model is published once for each.",
  })
  variant(@Root() run: RunRow): string | null {
    return run.kind === "model" ? describeVariant(run) : null;
  }
}

@Resolver(() => Dataset)
export class DatasetReleaseFields {
  @FieldResolver(() => GraphQLJSONObject, {
    complexity: QUERY_COST,
    description:
      "The plan that a release of it takes unless given one: that of the latest release on any version.",
  })
  savedPlan(@Root() dataset: DatasetRow, @Ctx() { store }: Context): Promise<object> {
    return loadSavedPlan(store.db, dataset);
  }
}
