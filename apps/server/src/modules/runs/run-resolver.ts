import { ALL_MODELS, STUDIES } from "@chalkline/estimation/internal";
import { GraphQLJSONObject } from "graphql-scalars";
import { Arg, Args, ArgsType, Ctx, Field, ID, Mutation, Query, Resolver } from "type-graphql";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import { Prisma, type Run as RunRow } from "../../platform/database/prisma.ts";
import { createPage, type Page, PageArgs } from "../../platform/graphql/connection.ts";
import { WORK_COST } from "../../platform/graphql/limits.ts";
import { getChosenEntry, ModelSettingsInput, type OneOf, StudySettingsInput } from "./registry-types.ts";
import { Run, RunConnection, RunKind } from "./run.ts";
import { checkRunRequest } from "./check.ts";
import { type RunRequest, startRun } from "./start.ts";

@ArgsType()
export class RunSelection extends PageArgs {
  @Field(() => RunKind, { nullable: true, description: "Only models, or only studies." })
  kind?: RunRow["kind"] | null;

  @Field(() => String, { nullable: true, description: "Only of this model or study." })
  name?: string | null;

  @Field(() => String, { nullable: true, description: "Only in this subject." })
  subject?: string | null;

  @Field(() => Boolean, {
    nullable: true,
    description: "Only those that are now published, or only the others.",
  })
  published?: boolean | null;

  @Field(() => Boolean, { nullable: true, description: "Only those that have a result, or only the others." })
  finished?: boolean | null;
}

@ArgsType()
class StudyInputs {
  @Field(() => ID, { nullable: true, description: "The dataset, unless the study simulates its own." })
  datasetId?: string | null;

  @Field(() => [ID], {
    nullable: true,
    description: "Model runs on it to study. Others are fitted as needed.",
  })
  runIds?: string[] | null;
}

const DATASET_ID = { description: "The dataset to fit." };
const CHECK = {
  nullable: true,
  description:
    "First try the settings on the dataset, and return an error in place of a run that would fail at once.",
};
const JSON_SETTINGS = {
  nullable: true,
  description: "Settings as in a settings file. See `settingsSchema`.",
};

export async function paginateRuns(
  { scope }: Context,
  selection: RunSelection,
  datasetId?: string | null,
): Promise<Page<RunRow>> {
  const { kind, name, subject, published, finished } = selection;
  const runs = await scope.listRuns({
    kind: kind ?? Prisma.skip,
    name: name ?? Prisma.skip,
    subject: subject ?? Prisma.skip,
    datasetId: datasetId ?? Prisma.skip,
    ...(finished != null && { result: finished ? { isNot: null } : { is: null } }),
    ...(published != null && { id: { [published ? "in" : "notIn"]: await scope.listCurrentRunIds() } }),
  });
  return createPage(selection, runs);
}

async function startAsViewer(context: Context, request: RunRequest, check?: boolean | null): Promise<RunRow> {
  const { store, scope, viewer } = context;
  if (check) await checkRunRequest(context, request);
  if (request.datasetId !== null) await scope.getDataset(request.datasetId);
  return store.transaction((tx) => startRun(tx, store, viewer, request));
}

function buildStudyRequest({ datasetId, runIds }: StudyInputs): Omit<RunRequest, "name" | "settings"> {
  return { kind: "study", datasetId: datasetId ?? null, sourceRunIds: runIds ?? [] };
}

@Resolver()
export class RunResolver {
  @Policy("run:read")
  @Query(() => RunConnection, {
    description:
      "Runs, newest first. A principal or teacher gets the published ones with an estimate of theirs.",
  })
  runs(
    @Args(() => RunSelection) selection: RunSelection,
    @Arg("datasetId", () => ID, { nullable: true, description: "Only on this dataset." })
    datasetId: string | null,
    @Ctx() context: Context,
  ): Promise<Page<RunRow>> {
    return paginateRuns(context, selection, datasetId);
  }

  @Policy("run:read")
  @Query(() => Run, { nullable: true, description: "One run." })
  run(
    @Arg("id", () => ID, { description: "The run's id." }) id: string,
    @Ctx() { scope }: Context,
  ): Promise<RunRow> {
    return scope.getRun(id);
  }

  @Policy("run:start")
  @Mutation(() => Run, { complexity: WORK_COST, description: "Starts a model. Follow it through `Run.job`." })
  startRun(
    @Arg("datasetId", () => ID, DATASET_ID) datasetId: string,
    @Arg("model", () => ModelSettingsInput, { description: "The model and its settings." }) model: OneOf,
    @Ctx() context: Context,
  ): Promise<RunRow> {
    return startAsViewer(context, { kind: "model", datasetId, ...getChosenEntry(ALL_MODELS, model) });
  }

  @Policy("run:start")
  @Mutation(() => Run, { complexity: WORK_COST, description: "Starts a study. Follow it through `Run.job`." })
  startStudy(
    @Args(() => StudyInputs) inputs: StudyInputs,
    @Arg("study", () => StudySettingsInput, { description: "The study and its settings." }) study: OneOf,
    @Ctx() context: Context,
  ): Promise<RunRow> {
    return startAsViewer(context, { ...buildStudyRequest(inputs), ...getChosenEntry(STUDIES, study) });
  }

  @Policy("run:start")
  @Mutation(() => Run, { complexity: WORK_COST, description: "`startRun` for a form or a settings file." })
  startRunByName(
    @Arg("datasetId", () => ID, DATASET_ID) datasetId: string,
    @Arg("name", () => String, { description: "The model's name." }) name: string,
    @Arg("settings", () => GraphQLJSONObject, JSON_SETTINGS) settings: unknown,
    @Arg("check", () => Boolean, CHECK) check: boolean | null,
    @Ctx() context: Context,
  ): Promise<RunRow> {
    return startAsViewer(context, { kind: "model", datasetId, name, settings }, check);
  }

  @Policy("run:start")
  @Mutation(() => Run, { complexity: WORK_COST, description: "`startStudy` for a form or a settings file." })
  startStudyByName(
    @Args(() => StudyInputs) inputs: StudyInputs,
    @Arg("name", () => String, { description: "The study's name." }) name: string,
    @Arg("settings", () => GraphQLJSONObject, JSON_SETTINGS) settings: unknown,
    @Arg("check", () => Boolean, CHECK) check: boolean | null,
    @Ctx() context: Context,
  ): Promise<RunRow> {
    return startAsViewer(context, { ...buildStudyRequest(inputs), name, settings }, check);
  }
}
