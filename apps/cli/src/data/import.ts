import assert from "node:assert";
import { basename } from "node:path";
import { graphql, type VariablesOf } from "@chalkline/api-client";
import { ChalklineError, parseSettings } from "@chalkline/estimation/internal";
import {
  type FilePreview,
  mappingSchema,
  type PanelFile,
  type QualityReport,
  type ReadOptionsInput,
} from "@chalkline/intake/internal";
import type { FileFlags } from "../files/flags.ts";
import { buildFileRequest } from "../files/options.ts";
import { printPreview, printQuality } from "../files/quality-text.ts";
import { printJson } from "../output/print.ts";
import { executeOperation, type StoreClient, withStoreClient } from "../store/client.ts";
import { downloadJson } from "../store/downloads.ts";
import { formatEnumValue, toEnumValue } from "../store/enum-values.ts";
import type { StoreFlags } from "../store/options.ts";
import { JOB_PROGRESS, waitForJob } from "../store/wait-for-job.ts";

export interface ImportFlags extends FileFlags, StoreFlags {
  readonly name?: string;
  readonly addTo?: string;
  readonly dropLaterVersions?: boolean;
  readonly replace?: boolean;
  readonly mappingsFrom?: string;
  readonly setAside?: string;
  readonly preview?: boolean;
  readonly json?: boolean;
}

const UPLOAD_PROGRESS_MILLISECONDS = 1000;

const IMPORT = graphql(`
  mutation Import($input: ImportInput!) {
    importDataset(input: $input) {
      id
    }
  }
`);

const IMPORT_JOB = graphql(
  `
    query ImportJob($id: ID!, $waitSeconds: Float!) {
      job(id: $id, waitSeconds: $waitSeconds) {
        ...JobProgress
        dataset {
          id
          name
          version
          digest
        }
      }
    }
  `,
  [JOB_PROGRESS],
);

const PREVIEW = graphql(`
  query PreviewUpload($file: UploadedFileInput!, $mappingsFrom: ID, $options: ReadOptionsInput) {
    previewUpload(file: $file, mappingsFrom: $mappingsFrom, options: $options) {
      name
      role
      format
      layout
      headerLine
      problems
      columns {
        field
        column
        value
      }
      headers {
        header
        samples
      }
      fields {
        field
        required
        found
        suggestion
      }
    }
  }
`);

type ImportInput = VariablesOf<typeof IMPORT>["input"];
type UploadedFile = ImportInput["files"][number];

/** Options without a flag stay undefined, so that the options saved with a dataset apply. */
function buildOptionsInput({
  ids,
  studentIds,
  decimalMark,
  dateOrder,
  ...others
}: ReadOptionsInput): ImportInput["options"] {
  return {
    ...others,
    detectPlaceholders: others.detectPlaceholders === false ? false : undefined,
    ids: ids && toEnumValue(ids),
    studentIds: studentIds && toEnumValue(studentIds),
    decimalMark: decimalMark && toEnumValue(decimalMark),
    dateOrder: dateOrder && toEnumValue(dateOrder),
    encoding: others.encoding && toEnumValue(others.encoding),
    priorTerm: others.priorTerm && toEnumValue(others.priorTerm),
    retests: others.retests && toEnumValue(others.retests),
    sharedIds: others.sharedIds && toEnumValue(others.sharedIds),
    offScale: others.offScale && toEnumValue(others.offScale),
    leadingZeros: others.leadingZeros && toEnumValue(others.leadingZeros),
    teacherLists: others.teacherLists && toEnumValue(others.teacherLists),
  };
}

async function uploadAll(client: StoreClient, files: readonly PanelFile[]): Promise<UploadedFile[]> {
  const uploaded = [];
  for (const { role, path, subject, mapping } of files) {
    const checkedMapping = mapping && parseSettings(mappingSchema, mapping);
    const progress = setInterval(
      () => console.error(`Copying ${basename(path)}`),
      UPLOAD_PROGRESS_MILLISECONDS,
    );
    uploaded.push({
      role: toEnumValue(role),
      subject,
      mapping: checkedMapping,
      uploadId: await client.upload(path).finally(() => clearInterval(progress)),
    });
  }
  return uploaded;
}

export async function importFiles(flags: ImportFlags): Promise<void> {
  const { files, options } = await buildFileRequest(flags);
  if (files.length === 0 && !flags.dropLaterVersions)
    throw new ChalklineError("INVALID_INPUT", "Give at least one file, such as --scores FILE.");
  const work = async (client: StoreClient): Promise<void> => {
    const uploaded = await uploadAll(client, files);
    await (flags.preview
      ? previewUploads(client, uploaded, options, flags)
      : storeDataset(client, uploaded, options, flags));
  };
  await withStoreClient(flags, work, { create: flags.addTo === undefined });
}

async function storeDataset(
  client: StoreClient,
  files: UploadedFile[],
  options: ReadOptionsInput,
  flags: ImportFlags,
): Promise<void> {
  const { name, addTo: parentId, dropLaterVersions, replace, mappingsFrom } = flags;
  const input = {
    files,
    name,
    parentId,
    dropLaterVersions,
    replace,
    mappingsFrom,
    options: buildOptionsInput(options),
  };
  const { importDataset: job } = await executeOperation(client, IMPORT, { input });
  const { dataset } = await waitForJob(client, IMPORT_JOB, job.id);
  assert(dataset, `Import job ${job.id} succeeded without a dataset`);
  const quality = await downloadJson<QualityReport>(client, `datasets/${dataset.id}/quality.json`);
  if (flags.json) {
    for (const warning of quality.warnings) console.error(`warning: ${warning}`);
    printJson({ ...dataset, quality });
  } else {
    printQuality(quality);
    console.log(`Stored ${dataset.name}, version ${dataset.version}, as dataset ${dataset.id}`);
  }
  if (flags.setAside !== undefined)
    await client.download(`datasets/${dataset.id}/set-aside.csv`, flags.setAside);
}

async function previewUploads(
  client: StoreClient,
  files: UploadedFile[],
  options: ReadOptionsInput,
  flags: ImportFlags,
): Promise<void> {
  const previews: FilePreview[] = [];
  for (const file of files) {
    const variables = {
      file,
      mappingsFrom: flags.mappingsFrom ?? flags.addTo,
      options: buildOptionsInput(options),
    };
    const { previewUpload: preview } = await executeOperation(client, PREVIEW, variables);
    previews.push({
      ...preview,
      role: formatEnumValue(preview.role),
      format: formatEnumValue(preview.format),
      layout: formatEnumValue(preview.layout),
    });
  }
  if (flags.json) printJson({ files: previews });
  else previews.forEach(printPreview);
}
