import { ChalklineError, parseSettings } from "@chalkline/estimation/internal";
import { readOptionsSchema } from "@chalkline/intake/internal";
import * as z from "zod";
import type { Context } from "../../core/access/context.ts";
import { type ImportInput, importJob } from "./import-job.ts";
import { uploadedFile } from "./import-request.ts";

export const importDraft = z
  .object({
    name: z.string().nullable().describe("The dataset's name."),
    parentId: z.string().nullable().describe("The dataset that the files are added to."),
    dropLaterVersions: z.boolean().describe("As in `ImportInput`."),
    replace: z.boolean().describe("As in `ImportInput`."),
    files: z.array(uploadedFile).describe("A failed import's files. Their uploads last two hours."),
    errorMessage: z.string().nullable().describe("Why that import failed."),
    options: z.string().describe("The read options, as JSON."),
    optionsSchema: z.string().describe("The read options that exist, as JSON Schema."),
  })
  .meta({ id: "ImportDraft", description: "The initial values of a form that starts an import." });

type ImportDraft = z.output<typeof importDraft>;

/** The request of the import job `jobId`, or else the name and saved options of the dataset `parentId`. */
export async function loadImportDraft(
  { store, scope }: Context,
  parentId: string | null,
  jobId: string | null,
): Promise<ImportDraft> {
  const parent = parentId == null ? null : await scope.getDataset(parentId);
  const draft: ImportDraft = {
    name: parent?.name ?? null,
    parentId: parent?.id ?? null,
    dropLaterVersions: false,
    replace: false,
    files: [],
    errorMessage: null,
    options: parent?.options ?? "{}",
    optionsSchema: JSON.stringify(z.toJSONSchema(readOptionsSchema, { io: "input" })),
  };
  if (jobId == null) return draft;
  const job = await store.db.job.findFirst({ where: { id: jobId, kind: importJob.kind } });
  if (!job) throw new ChalklineError("NOT_FOUND", `There is no import job ${jobId}.`);
  const input = job.input as unknown as ImportInput;
  return {
    ...draft,
    name: input.name,
    parentId: input.parentId,
    dropLaterVersions: input.dropLaterVersions,
    replace: input.replace ?? false,
    files: input.files.map((file) => parseSettings(uploadedFile, file)),
    errorMessage: job.errorMessage,
    options: JSON.stringify(input.options),
  };
}
