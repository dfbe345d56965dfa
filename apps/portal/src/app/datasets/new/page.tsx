import type { ReactNode } from "react";
import { requireViewer } from "../../../api/viewer.ts";
import { loadDatasetOptions } from "../../../datasets/choices.ts";
import { ImportPage } from "../../../importing/steps.tsx";
import { UploadForm } from "../../../importing/upload-form.tsx";
import { parseRouteParams, type RouteProps } from "../../../text/url.ts";

export default async function UploadPage(props: RouteProps): Promise<ReactNode> {
  await requireViewer("dataset:import");
  const { query } = await parseRouteParams(props);
  return (
    <ImportPage
      step="Upload files"
      description="CSV, Excel or Parquet, as your systems export them. Each kind can be several files. Students' names in them are never stored."
    >
      <div className="card">
        <UploadForm datasets={await loadDatasetOptions()} dataset={query.dataset} />
      </div>
    </ImportPage>
  );
}
