import { ChalklineError } from "@chalkline/estimation/internal";
import { Arg, Ctx, FieldResolver, Float, ID, Mutation, Query, Resolver, Root } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import { Job } from "../../core/api/job-type.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import type { Dataset as DatasetRow, Job as JobRow, Run as RunRow } from "../../platform/database/prisma.ts";
import { QUERY_COST, WORK_COST } from "../../platform/graphql/limits.ts";
import { Dataset, importJob } from "../datasets/index.ts";
import { buildTerminationEvent, runJob } from "./run-job.ts";
import { Run } from "./run.ts";
import { hasPermission } from "../../core/roles/role-policies.ts";

const MAX_WAIT_SECONDS = 30;

/** An import's errors quote its files, which only those who may import can see. */
async function findJob(context: Context, id: string): Promise<JobRow> {
  // Not through the loader, which would keep the state from before a wait.
  const job = await context.store.db.job.findUnique({ where: { id } });
  const isVisible = job && (job.kind === runJob.kind || hasPermission(context.viewer, "dataset:import"));
  return isVisible ? job : context.scope.throwNotFound("job");
}

async function cancelAsViewer({ store, viewer, scope }: Context, job: JobRow): Promise<JobRow> {
  if (!scope.rowPolicy.canCancelJob(job)) {
    throw new ChalklineError("FORBIDDEN", "Only an admin can cancel what someone else started.");
  }
  const event =
    job.kind === runJob.kind
      ? buildTerminationEvent(job.input as Pick<RunRow, "id" | "kind">, "cancelled")
      : ({
          action: job.kind === importJob.kind ? "import.cancelled" : "job.cancelled",
          jobId: job.id,
        } as const);
  return store.jobs.cancel(job.id, (tx) => getAuditLog(store).append(tx, viewer, event));
}

@Resolver(() => Job)
export class JobResolver {
  @Policy("run:inspect")
  @Query(() => Job, {
    nullable: true,
    complexity: WORK_COST,
    description: "An import's or a run's progress.",
  })
  async job(
    @Arg("id", () => ID, { description: "The job's id." }) id: string,
    @Arg("waitSeconds", () => Float, {
      nullable: true,
      description: `Hold the answer until the job ends, for up to this long (at most ${MAX_WAIT_SECONDS}).`,
    })
    waitSeconds: number | null,
    @Ctx() context: Context,
  ): Promise<JobRow> {
    const job = await findJob(context, id);
    return waitSeconds
      ? context.store.jobs.waitForJob(id, 1000 * Math.min(waitSeconds, MAX_WAIT_SECONDS))
      : job;
  }

  @Policy("run:start")
  @Mutation(() => Job, { description: "Stops an import or a run, of which nothing is then stored." })
  async cancelJob(
    @Arg("id", () => ID, { description: "The job's id. One that has ended stays as it is." }) id: string,
    @Ctx() context: Context,
  ): Promise<JobRow> {
    return cancelAsViewer(context, await findJob(context, id));
  }

  @Policy("run:start")
  @Mutation(() => Run, { description: "Cancels a run's job." })
  async cancelRun(
    @Arg("id", () => ID, { description: "The run's id." }) id: string,
    @Ctx() context: Context,
  ): Promise<RunRow> {
    const run = await context.scope.getRun(id);
    await cancelAsViewer(context, await context.store.jobs.waitForJob(run.jobId, 0));
    return run;
  }

  @FieldResolver(() => Run, {
    nullable: true,
    complexity: QUERY_COST,
    description: "The run that it works on.",
  })
  run(@Root() { kind, input }: JobRow, @Ctx() { scope }: Context): Promise<RunRow> | null {
    return kind === runJob.kind ? scope.getRun((input as { id: string }).id) : null;
  }

  @FieldResolver(() => Dataset, {
    nullable: true,
    complexity: QUERY_COST,
    description: "What an import stored, once it has succeeded.",
  })
  dataset(@Root() { kind, state, input }: JobRow, @Ctx() { scope }: Context): Promise<DatasetRow> | null {
    return kind === importJob.kind && state === "succeeded"
      ? scope.getDataset((input as { id: string }).id)
      : null;
  }
}
