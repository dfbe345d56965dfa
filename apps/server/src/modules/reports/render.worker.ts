import { type PdfFile, type PrintedRelease, renderPdf, type UnitDocument } from "@chalkline/reports/pdf";
import { serveTask } from "../../platform/subprocess/serve.ts";

export interface RenderTask {
  readonly release: PrintedRelease;
  readonly documents: readonly UnitDocument[];
}

serveTask<RenderTask, PdfFile[]>(async ({ release, documents }) => {
  const files = [];
  for (const document of documents) files.push(await renderPdf(release, document));
  return files;
});
