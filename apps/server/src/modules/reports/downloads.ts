import { parseUnitKind } from "@chalkline/estimation/internal";
import type { DocumentKind, PdfFile, UnitDocument } from "@chalkline/reports/pdf";
import { findUnit } from "../../core/access/directory.ts";
import { serveDownload } from "../../core/api/download.ts";
import type { Download } from "../../core/api/module.ts";
import type { Action } from "../../core/roles/actions.ts";
import { runWithConcurrencyLimit } from "../../platform/subprocess/concurrency-limit.ts";
import { runInSubprocess } from "../../platform/subprocess/run.ts";
import { getRelease } from "../releases/index.ts";
import { loadTeacherDocuments, loadUnitDocument, type ReportSource } from "./documents.ts";
import { loadPrintedRelease } from "./printed-release.ts";
import type { RenderTask } from "./render.worker.ts";

export const RENDER_WORKER = new URL("./render.worker.js", import.meta.url);

export const DOCUMENT_ACTIONS = {
  district: "district:read",
  school: "school:read",
  staff: "school:read",
  teacher: "estimate:read",
} as const satisfies Record<DocumentKind, Action>;

async function loadDocument(
  source: ReportSource,
  kind: DocumentKind,
  unitId: string,
): Promise<UnitDocument | null> {
  const { context } = source;
  if (kind !== "teacher")
    return loadUnitDocument(
      source,
      kind,
      await findUnit(context, kind === "staff" ? "school" : kind, unitId),
    );
  // `findUnit` covers current runs only, and a teacher of an earlier release may have left.
  const unitKey = context.scope.rowPolicy.getUnitKey("teacher", unitId);
  return /^[\w-]+$/.test(unitKey) ? ((await loadTeacherDocuments(source, [unitKey])).at(0) ?? null) : null;
}

/** Logs each printed unit under its real id, which a pseudonymised row no longer has. */
async function recordReads({ context, printed }: ReportSource, document: UnitDocument): Promise<void> {
  const { scope } = context;
  const unitKeys = [...document.estimates, ...document.memberEstimates].map(({ unitKind, unitId }) =>
    scope.rowPolicy.getUnitKey(parseUnitKind(unitKind.toLowerCase()), unitId),
  );
  const estimates = await scope.selectEstimates(printed.runs.map(({ id }) => id));
  await estimates.where({ unitKey: { in: [...new Set(unitKeys)] } }).recordReads();
}

/** The unit's id is the query parameter `unit`, since an id such as `..` cannot be a path segment. */
function createPdfDownload(kind: DocumentKind): Download {
  return {
    path: `releases/:id/${kind}.pdf`,
    open: (request) =>
      serveDownload(request, DOCUMENT_ACTIONS[kind], async (context) => {
        const release = await getRelease(context, request.params.id);
        const source = { context, release, printed: await loadPrintedRelease(context, release) };
        const document =
          (await loadDocument(source, kind, request.query.get("unit") ?? "")) ??
          context.scope.throwNotFound("report");
        await recordReads(source, document);
        const [{ name, bytes }] = await runWithConcurrencyLimit(() =>
          runInSubprocess<RenderTask, PdfFile[]>(RENDER_WORKER, {
            release: source.printed,
            documents: [document],
          }),
        );
        return { filename: name, contentType: "application/pdf", body: [bytes] };
      }),
  };
}

export const pdfDownloads = (Object.keys(DOCUMENT_ACTIONS) as DocumentKind[]).map(createPdfDownload);
