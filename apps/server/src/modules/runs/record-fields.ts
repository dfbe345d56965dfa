import { Ctx, FieldResolver, Resolver, Root } from "type-graphql";
import type * as z from "zod";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import { Job, JobState } from "../../core/api/job-type.ts";
import type { Dataset as DatasetRow, Job as JobRow, Run as RunRow } from "../../platform/database/prisma.ts";
import { createOutputType } from "../../platform/graphql/zod-types.ts";
import { Dataset, isSimulated, loadDataset, namedValue } from "../datasets/index.ts";
import { Lineage, loadLineage } from "./lineage.ts";
import { loadJob, loadOutcome, loadRun } from "./loaders.ts";
import { type OneOf, RunSettings, toFieldName } from "./registry-types.ts";
import { findRegistryEntry, readRunSettings } from "./registry.ts";
import { Run } from "./run.ts";

const NamedValue = createOutputType(namedValue);

/** What a run is: what was asked for, of which data, and how far it has come. */
@Resolver(() => Run)
export class RunRecordFields {
  @FieldResolver(() => String, { description: "The model's or study's name for people." })
  title(@Root() run: RunRow): string {
    return findRegistryEntry(run).title;
  }

  @FieldResolver(() => RunSettings, { description: "Every setting, defaults included." })
  settings(@Root() run: RunRow): OneOf {
    return { [toFieldName(run.name)]: readRunSettings(run) };
  }

  @FieldResolver(() => [NamedValue], { description: "The same settings as a list, each value in JSON." })
  settingValues(@Root() run: RunRow): z.output<typeof namedValue>[] {
    return Object.entries(readRunSettings(run)).map(([name, value]) => {
      return { name, value: JSON.stringify(value) };
    });
  }

  @FieldResolver(() => String, { description: "The version of the code that computed it." })
  async engineVersion(@Root() run: RunRow, @Ctx() context: Context): Promise<string> {
    return ((await loadOutcome(context, run.id)) ?? run).engineVersion;
  }

  @FieldResolver(() => String, {
    nullable: true,
    description: "The SHA-256 of the results alone, once finished.",
  })
  async digest(@Root() { id }: RunRow, @Ctx() context: Context): Promise<string | undefined> {
    return (await loadOutcome(context, id))?.digest;
  }

  @FieldResolver(() => Date, { nullable: true, description: "When its results were stored." })
  async finishedAt(@Root() { id }: RunRow, @Ctx() context: Context): Promise<Date | undefined> {
    return (await loadOutcome(context, id))?.createdAt;
  }

  @FieldResolver(() => JobState, { description: "How far it has come." })
  async state(@Root() { id, jobId }: RunRow, @Ctx() context: Context): Promise<string | undefined> {
    return (await loadOutcome(context, id)) ? "succeeded" : (await loadJob(context, jobId))?.state;
  }

  @Policy("run:inspect")
  @FieldResolver(() => Job, { nullable: true, description: "Its progress and, if it failed, why." })
  job(@Root() { jobId }: RunRow, @Ctx() context: Context): Promise<JobRow | null> {
    return loadJob(context, jobId);
  }

  @Policy("run:inspect")
  @FieldResolver(() => String, { nullable: true, description: "The address of the user who started it." })
  async createdBy(@Root() { jobId }: RunRow, @Ctx() context: Context): Promise<string | undefined> {
    return ((await loadJob(context, jobId))?.requester as { email: string } | undefined)?.email;
  }

  @Policy("dataset:read")
  @FieldResolver(() => Dataset, { nullable: true, description: "The dataset. See also `lineage`." })
  dataset(@Root() { datasetId }: RunRow, @Ctx() context: Context): Promise<DatasetRow | null> | null {
    if (datasetId === null) return null;
    context.reads.recordDataset(datasetId);
    return loadDataset(context, datasetId);
  }

  @Policy("run:inspect")
  @FieldResolver(() => [Run], { nullable: true, description: "The model runs that a study was given." })
  sourceRuns(@Root() { sourceRunIds }: RunRow, @Ctx() context: Context): Promise<(RunRow | null)[]> {
    return Promise.all(sourceRunIds.map((id) => loadRun(context, id)));
  }

  @FieldResolver(() => Boolean, { description: "Whether its data is simulated." })
  simulated(@Root() run: RunRow, @Ctx() context: Context): Promise<boolean> {
    return isSimulated(context, run);
  }

  @FieldResolver(() => Lineage, { description: "How its results were produced, back to the source files." })
  lineage(@Root() run: RunRow, @Ctx() context: Context): Promise<Lineage> {
    return loadLineage(context, run);
  }
}
