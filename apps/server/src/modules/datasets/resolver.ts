import { parseSettings } from "@chalkline/estimation/internal";
import {
  filePreviewSchema,
  qualityReportSchema,
  readOptionsSchema,
  sourceSchema,
} from "@chalkline/intake/internal";
import { Arg, Args, Ctx, FieldResolver, ID, Int, Mutation, Query, Resolver, Root } from "type-graphql";
import type * as z from "zod";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import { Job } from "../../core/api/job-type.ts";
import type { Dataset as DatasetRow, Job as JobRow } from "../../platform/database/prisma.ts";
import { createPage, type Page, PageArgs } from "../../platform/graphql/connection.ts";
import { WORK_COST } from "../../platform/graphql/limits.ts";
import { createInputType, createOutputType } from "../../platform/graphql/zod-types.ts";
import { Dataset, DatasetConnection } from "./dataset.ts";
import { importDraft, loadImportDraft } from "./import-draft.ts";
import {
  applySavedMapping,
  applySavedOptions,
  importRequest,
  startImport,
  uploadedFile,
} from "./import-request.ts";
import { previewUpload } from "./inspect.ts";
import { LineageStep } from "./lineage-step.ts";
import { loadDataset } from "./loaders.ts";
import { getVisibleSources } from "./sources.ts";
import { listLaterVersions } from "./versions.ts";

const ImportInput = createInputType(importRequest);
const UploadedFileInput = createInputType(uploadedFile);
const ImportDraft = createOutputType(importDraft);
const FilePreview = createOutputType(filePreviewSchema);
const QualityReport = createOutputType(qualityReportSchema);
const ReadOptionsInput = createInputType(readOptionsSchema);
const ReadOptions = createOutputType(readOptionsSchema);
const SourceFile = createOutputType(sourceSchema);

@Resolver(() => Dataset)
export class DatasetResolver {
  @Policy("dataset:read")
  @Query(() => DatasetConnection, { description: "Every version of every dataset, newest first." })
  datasets(
    @Args(() => PageArgs) page: PageArgs,
    @Arg("familyId", () => ID, { nullable: true, description: "Only the versions of this one." })
    familyId: string | null,
    @Ctx() { scope }: Context,
  ): Page<DatasetRow> {
    return createPage(page, scope.listDatasets(familyId == null ? {} : { familyId }));
  }

  @Policy("dataset:read")
  @Query(() => Dataset, { nullable: true, description: "One version of a dataset." })
  dataset(
    @Arg("id", () => ID, { description: "The version's id." }) id: string,
    @Ctx() { scope }: Context,
  ): Promise<DatasetRow> {
    return scope.getDataset(id);
  }

  @Policy("dataset:import")
  @Query(() => FilePreview, { complexity: WORK_COST, description: "How an uploaded file would be read." })
  async previewUpload(
    @Arg("file", () => UploadedFileInput, { description: "The file, with any mapping to try." })
    file: unknown,
    @Arg("mappingsFrom", () => ID, { nullable: true, description: "Else try this dataset's saved mapping." })
    mappingsFrom: string | null,
    @Arg("options", () => ReadOptionsInput, {
      nullable: true,
      description: "Else that dataset's saved options.",
    })
    options: object | null,
    @Ctx() { store, scope }: Context,
  ): Promise<object> {
    const saved = mappingsFrom == null ? null : await scope.getDataset(mappingsFrom);
    const { encoding } = parseSettings(readOptionsSchema, applySavedOptions(options, saved));
    return previewUpload(store, applySavedMapping(parseSettings(uploadedFile, file), saved), encoding);
  }

  @Policy("dataset:import")
  @Query(() => ImportDraft, {
    description: "The values to start a new import from, or to retry a failed one.",
  })
  importDraft(
    @Arg("parentId", () => ID, { nullable: true, description: "The dataset to add files to." })
    parentId: string | null,
    @Arg("jobId", () => ID, { nullable: true, description: "The import job to retry." }) jobId: string | null,
    @Ctx() context: Context,
  ): Promise<object> {
    return loadImportDraft(context, parentId, jobId);
  }

  @Policy("dataset:import")
  @Mutation(() => Job, {
    complexity: WORK_COST,
    description:
      "Starts an import. If a file is bad, the job fails with its line and cause, and nothing is stored.",
  })
  importDataset(
    @Arg("input", () => ImportInput, { description: "What to import." }) input: z.input<typeof importRequest>,
    @Ctx() context: Context,
  ): Promise<JobRow> {
    return startImport(context, input);
  }

  @FieldResolver(() => Dataset, { nullable: true, description: "The version that it was made from." })
  parent(@Root() { parentId }: DatasetRow, @Ctx() context: Context): Promise<DatasetRow | null> | null {
    return parentId === null ? null : loadDataset(context, parentId);
  }

  @FieldResolver(() => Int, { description: "The number of the dataset's newest version." })
  async latestVersion(@Root() dataset: DatasetRow, @Ctx() { store }: Context): Promise<number> {
    return ((await listLaterVersions(store.db, dataset)).at(0) ?? dataset).version;
  }

  @FieldResolver(() => [SourceFile], { description: "Its files and their mappings, with earlier versions'." })
  sources(@Root() dataset: DatasetRow, @Ctx() { viewer }: Context): unknown {
    return getVisibleSources(dataset, viewer);
  }

  @FieldResolver(() => [LineageStep], { description: "The steps from those files to it." })
  lineage(@Root() { lineage }: DatasetRow): unknown {
    return JSON.parse(lineage);
  }

  @FieldResolver(() => ReadOptions, { description: "The options that the files were read with." })
  options(@Root() { options }: DatasetRow): unknown {
    return JSON.parse(options);
  }

  @FieldResolver(() => QualityReport, {
    description: "What the files hold, how they match and what was set aside.",
  })
  quality(@Root() { quality }: DatasetRow): unknown {
    return JSON.parse(quality);
  }

  @FieldResolver(() => String, { description: "Where an admin gets the rows that were set aside, as CSV." })
  setAsidePath(@Root() { id }: DatasetRow): string {
    return `/downloads/datasets/${id}/set-aside.csv`;
  }
}
