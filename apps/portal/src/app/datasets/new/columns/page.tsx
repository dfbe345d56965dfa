import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { requireViewer } from "../../../../api/viewer.ts";
import { ActionForm } from "../../../../components/action-form.tsx";
import { importFiles } from "../../../../importing/actions.ts";
import { loadDraft, loadParent } from "../../../../importing/draft.ts";
import { FileColumns } from "../../../../importing/file-columns.tsx";
import { ImportSettings } from "../../../../importing/import-settings.tsx";
import { EMPTY_MAPPING } from "../../../../importing/mapping.ts";
import { loadPreview, loadSuggestedMapping } from "../../../../importing/preview.ts";
import { buildOptionsInput } from "../../../../importing/read-options.ts";
import { ImportPage } from "../../../../importing/steps.tsx";
import { parseUploads } from "../../../../importing/uploads.ts";
import { parseRouteParams, type RouteProps } from "../../../../text/url.ts";

export default async function ColumnsPage(props: RouteProps): Promise<ReactNode> {
  await requireViewer("dataset:import");
  const { files, dataset, retry } = (await parseRouteParams(props)).query;
  const draft = await loadDraft(dataset, retry);
  const uploads = parseUploads(files);
  if (uploads.length === 0 && retry === undefined) redirect("/datasets/new");
  const parent = await loadParent(draft.parentId);
  const options = buildOptionsInput(draft);
  const previews = await Promise.all([
    ...draft.files.map(async ({ mapping, ...upload }) => {
      const file = { ...upload, mapping: mapping ?? EMPTY_MAPPING };
      return { file, result: await loadPreview(file, options) };
    }),
    ...uploads.map((upload) => {
      const sources = parent?.sources.filter(({ role }) => role === upload.role) ?? [];
      return loadSuggestedMapping(
        upload,
        sources.map(({ mapping }) => mapping ?? EMPTY_MAPPING),
        options,
      );
    }),
  ]);
  return (
    <ImportPage
      step="Confirm the columns"
      description="Each field shows the column that it is read from, and that column's first values. Nothing is stored yet."
    >
      <ActionForm
        action={importFiles}
        submit="Import"
        variant="primary"
        values={{ dataset: draft.parentId ?? "", retry: retry ?? "" }}
      >
        <ImportSettings
          draft={draft}
          parent={parent}
          problems={previews.flatMap(({ result }) => result.problems)}
        >
          {previews.map(({ file, result }, index) => (
            <FileColumns key={index} file={file} initial={result} />
          ))}
        </ImportSettings>
      </ActionForm>
    </ImportPage>
  );
}
