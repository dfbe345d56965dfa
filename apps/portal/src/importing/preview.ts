import { tryOperation } from "../api/client.ts";
import { graphql, type ResultOf, type VariablesOf } from "../api/graphql.ts";
import { EMPTY_MAPPING, isEmptyMapping, type Mapping, suggestMapping } from "./mapping.ts";
import type { MappedUpload, Upload } from "./uploads.ts";

const PREVIEW = graphql(`
  query PreviewUpload($file: UploadedFileInput!, $options: ReadOptionsInput) {
    previewUpload(file: $file, options: $options) {
      name
      format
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
        suggestion
      }
    }
  }
`);

export type Preview = ResultOf<typeof PREVIEW>["previewUpload"];
export type ReadOptionsInput = VariablesOf<typeof PREVIEW>["options"];

export interface PreviewResult {
  /** Null if the file cannot be opened. */
  readonly preview: Preview | null;
  readonly problems: readonly string[];
}

export async function loadPreview(file: MappedUpload, options: ReadOptionsInput): Promise<PreviewResult> {
  const { data, problem } = await tryOperation(PREVIEW, { file, options });
  return data
    ? { preview: data.previewUpload, problems: data.previewUpload.problems }
    : { preview: null, problems: [problem] };
}

/** Previews `upload` with the mapping that `savedMappings` suggest for its headers. */
export async function loadSuggestedMapping(
  upload: Upload,
  savedMappings: readonly Mapping[],
  options: ReadOptionsInput,
): Promise<{ file: MappedUpload; result: PreviewResult }> {
  let sheet: string | null = null;
  let result = await loadPreview({ ...upload, mapping: EMPTY_MAPPING }, options);
  const savedSheet = savedMappings.at(-1)?.sheet ?? null;
  if (savedSheet !== null && (result.preview?.format ?? "XLSX") === "XLSX" && result.problems.length > 0) {
    const sheetResult = await loadPreview(
      { ...upload, mapping: { ...EMPTY_MAPPING, sheet: savedSheet } },
      options,
    );
    if (sheetResult.preview) [sheet, result] = [savedSheet, sheetResult];
  }
  const headers = result.preview?.headers.map(({ header }) => header) ?? [];
  const file = { ...upload, mapping: { ...suggestMapping(savedMappings, headers), sheet } };
  const isPreviewed = result.preview === null || isEmptyMapping({ ...file.mapping, sheet: null });
  return { file, result: isPreviewed ? result : await loadPreview(file, options) };
}
