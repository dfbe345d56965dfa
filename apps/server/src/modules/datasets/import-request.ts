import { randomUUID } from "node:crypto";
import { ChalklineError, parseSettings } from "@chalkline/estimation/internal";
import { fileRoleSchema, LIMITS, mappingSchema, readOptionsSchema } from "@chalkline/intake/internal";
import * as z from "zod";
import type { Context } from "../../core/access/context.ts";
import type { Dataset, Job } from "../../platform/database/prisma.ts";
import { type ImportInput, importJob, type UploadedFile } from "./import-job.ts";
import { findSavedMapping } from "./sources.ts";
import { requireLatest } from "./versions.ts";

export const uploadedFile = z
  .object({
    uploadId: z.string().describe("The id that `POST /uploads` gave."),
    role: fileRoleSchema.describe("What the file holds."),
    mapping: mappingSchema.nullish().describe("How to read it, if its layout is not a known one."),
    subject: z.string().max(100).nullish().describe("The subject of a file in the SGP wide layout."),
  })
  .meta({ id: "UploadedFile", description: "A file to import." });

export const importRequest = z
  .object({
    files: z
      .array(uploadedFile)
      .max(LIMITS.files)
      .describe("The files. Several may have one role. May be empty with `dropLaterVersions`."),
    name: z.string().trim().min(1).max(200).nullish().describe("The parent's or first file's, unless given."),
    parentId: z.string().nullish().describe("Add the files to this dataset, which makes a new version."),
    dropLaterVersions: z
      .boolean()
      .default(false)
      .describe(
        "Allow a parent that has later versions, whose files the new one will lack. Their corrections are kept.",
      ),
    replace: z
      .boolean()
      .default(false)
      .describe(
        "Let added records replace the parent's records that differ. Otherwise those fail the import.",
      ),
    reuseSaved: z
      .boolean()
      .default(true)
      .describe("Whether saved mappings and options apply. If false, only those in this request do."),
    mappingsFrom: z
      .string()
      .nullish()
      .describe(
        "Reuse this dataset's mappings and options where none are given. The parent's, unless given.",
      ),
    options: readOptionsSchema.nullish().describe("What the files cannot say about themselves."),
  })
  .meta({ id: "Import", description: "Files to check and store as a dataset." });

export function applySavedMapping(file: UploadedFile, saved: Dataset | null): UploadedFile {
  return { ...file, mapping: file.mapping ?? findSavedMapping(saved, file.role) };
}

/** `options` must be unparsed, since schema defaults would override the saved options. */
export function applySavedOptions(options: object | null | undefined, saved: Dataset | null): object {
  const explicitOptions = Object.entries(options ?? {}).filter(([, value]) => value != null);
  return { ...(JSON.parse(saved?.options ?? "{}") as object), ...Object.fromEntries(explicitOptions) };
}

/** Only the demo says that its files are `simulated`. Later versions of its dataset keep the label. */
export async function startImport(
  { store, scope, viewer }: Context,
  request: z.input<typeof importRequest>,
  simulated = false,
): Promise<Job> {
  const { files, name, parentId, dropLaterVersions, replace, reuseSaved, mappingsFrom } = parseSettings(
    importRequest,
    request,
  );
  if (files.length === 0 && !(dropLaterVersions && parentId != null))
    throw new ChalklineError("INVALID_INPUT", "Give at least one file in `files`.");
  if (replace && parentId == null)
    throw new ChalklineError(
      "INVALID_INPUT",
      "`replace` needs a dataset to add to (--add-to, or `parentId`).",
    );
  const parent = parentId == null ? null : await scope.getDataset(parentId);
  if (parent && !dropLaterVersions) await requireLatest(store.db, parent);
  const source = mappingsFrom == null ? parent : await scope.getDataset(mappingsFrom);
  const saved = reuseSaved ? source : null;
  const [first] = await Promise.all(files.map(({ uploadId }) => store.uploads.find(uploadId)));
  const input: ImportInput = {
    id: randomUUID(),
    name: name ?? parent?.name ?? first.name,
    parentId: parent?.id ?? null,
    dropLaterVersions,
    replace,
    simulated: parent?.simulated ?? simulated,
    files: files.map((file) => applySavedMapping(file, saved)),
    options: applySavedOptions(request.options, saved),
  };
  const jobId = await store.transaction((tx) => store.jobs.enqueue(tx, importJob, input, viewer));
  return store.jobs.waitForJob(jobId, 0);
}
