"use server";

import { submitMutation } from "../api/client.ts";
import { graphql, type VariablesOf } from "../api/graphql.ts";
import type { ActionResult, FormAction } from "../components/action-form.tsx";
import { getFieldText, getFieldTexts } from "../components/form-data.ts";
import { buildPath } from "../text/url.ts";
import { loadDraft } from "./draft.ts";
import { isEmptyMapping } from "./mapping.ts";
import { loadPreview, type PreviewResult, type ReadOptionsInput } from "./preview.ts";
import { buildOptionsInput } from "./read-options.ts";
import type { MappedUpload } from "./uploads.ts";

const IMPORT = graphql(`
  mutation Import($input: ImportInput!) {
    importDataset(input: $input) {
      id
    }
  }
`);

function startImport(input: VariablesOf<typeof IMPORT>["input"]): Promise<ActionResult> {
  return submitMutation(IMPORT, { input }, ({ importDataset }) => ({
    tone: "good",
    message: "The import has started.",
    next: buildPath`/imports/${importDataset.id}`,
  }));
}

async function readOptions(form: FormData): Promise<ReadOptionsInput> {
  const [parentId, jobId] = ["dataset", "retry"].map((name) => getFieldText(form, name) || undefined);
  return buildOptionsInput(await loadDraft(parentId, jobId), form);
}

export async function previewAgain(file: MappedUpload, form: FormData): Promise<PreviewResult> {
  return loadPreview(file, await readOptions(form));
}

/** Validates each mapping against its file's first rows, so that errors appear in the form and not after the job. */
export const importFiles: FormAction = async (_, form) => {
  const files = getFieldTexts(form, "file").map((text) => JSON.parse(text) as MappedUpload);
  const options = await readOptions(form);
  for (const file of files) {
    const { preview, problems } = await loadPreview(file, options);
    if (problems.length > 0)
      return { tone: "problem", message: `${preview ? `${preview.name}: ` : ""}${problems.join(" ")}` };
  }
  return startImport({
    files: files.map(({ mapping, ...file }) => ({
      ...file,
      mapping: isEmptyMapping(mapping) ? null : mapping,
    })),
    options,
    reuseSaved: false,
    parentId: getFieldText(form, "dataset") || null,
    name: getFieldText(form, "name") || null,
    replace: form.has("replace"),
    dropLaterVersions: form.has("dropLaterVersions"),
  });
};

/** Makes the next version from an earlier one, with no further files. */
export const restoreVersion: FormAction = async (_, form) =>
  startImport({ files: [], parentId: getFieldText(form, "id"), dropLaterVersions: true });
