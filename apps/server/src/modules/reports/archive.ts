import type { PdfFile, UnitDocument } from "@chalkline/reports/pdf";
import tar from "tar-stream";
import { findUnits } from "../../core/access/directory.ts";
import { serveDownload } from "../../core/api/download.ts";
import type { Download } from "../../core/api/module.ts";
import { hasPermission } from "../../core/roles/role-policies.ts";
import { OWNER_ONLY_FILE } from "../../platform/files/durable-files.ts";
import { runWithConcurrencyLimit } from "../../platform/subprocess/concurrency-limit.ts";
import { Subprocess } from "../../platform/subprocess/subprocess.ts";
import { getRelease } from "../releases/index.ts";
import { loadTeacherDocuments, loadUnitDocument, type ReportSource } from "./documents.ts";
import { DOCUMENT_ACTIONS, RENDER_WORKER } from "./downloads.ts";
import { loadPrintedRelease } from "./printed-release.ts";
import type { RenderTask } from "./render.worker.ts";

const TEACHERS_PER_BATCH = 50;
const SUBPROCESS_COUNT = 2;
/** After this long without a read by the client, a subprocess runs only while it has a task. */
const IDLE_TIMEOUT_MILLISECONDS = 120_000;

async function* generateBatches(source: ReportSource, teacherKeys: string[]): AsyncGenerator<UnitDocument[]> {
  const { context } = source;
  for (const kind of ["district", "school", "staff"] as const) {
    if (!hasPermission(context.viewer, DOCUMENT_ACTIONS[kind])) continue;
    const units = await findUnits(context, kind === "staff" ? "school" : kind, {});
    for (const unit of await units.loadRows(0, await units.countRows())) {
      const document = await loadUnitDocument(source, kind, unit);
      if (document) yield [document];
    }
  }
  for (let start = 0; start < teacherKeys.length; start += TEACHERS_PER_BATCH)
    yield await loadTeacherDocuments(source, teacherKeys.slice(start, start + TEACHERS_PER_BATCH));
}

/** Divides `documents` among `subprocesses`, and returns the files in their order. */
async function renderBatch(
  subprocesses: readonly Subprocess<RenderTask, PdfFile[]>[],
  release: RenderTask["release"],
  documents: readonly UnitDocument[],
): Promise<PdfFile[]> {
  const partSize = Math.ceil(documents.length / subprocesses.length);
  const parts = await Promise.all(
    subprocesses.map(async (subprocess, index) => {
      const part = documents.slice(index * partSize, (index + 1) * partSize);
      return part.length === 0 ? [] : subprocess.runTask({ release, documents: part });
    }),
  );
  return parts.flat();
}

/** Renders each batch when the client has read the one before, so memory does not grow with the number of files. */
async function* streamArchive(source: ReportSource, teacherKeys: string[]): AsyncGenerator<Uint8Array> {
  const archive = tar.pack();
  const subprocesses = Array.from(
    { length: SUBPROCESS_COUNT },
    () => new Subprocess<RenderTask, PdfFile[]>(RENDER_WORKER),
  );
  const closeSubprocesses = (): void => subprocesses.forEach((subprocess) => subprocess.close());
  const timer = setTimeout(closeSubprocesses, IDLE_TIMEOUT_MILLISECONDS).unref();
  const addBatch = async (documents: UnitDocument[]): Promise<void> => {
    const files = await runWithConcurrencyLimit(() => renderBatch(subprocesses, source.printed, documents));
    for (const { name, bytes } of files) {
      await new Promise<void>((resolve, reject) => {
        archive.entry({ name, mode: OWNER_ONLY_FILE }, Buffer.from(bytes), (error) =>
          error ? reject(error) : resolve(),
        );
      });
      timer.refresh();
    }
  };
  const addEntries = async (): Promise<void> => {
    const batches = generateBatches(source, teacherKeys);
    // The next batch loads while this one renders.
    for (let batch = await batches.next(); !batch.done;)
      [batch] = await Promise.all([batches.next(), addBatch(batch.value)]);
    archive.finalize();
  };
  addEntries().catch((error: Error) => archive.destroy(error));
  try {
    yield* archive as AsyncIterable<Uint8Array>;
  } finally {
    clearTimeout(timer);
    closeSubprocesses();
  }
}

/** Every report of a release that is in the viewer's scope. */
export const archiveDownload: Download = {
  path: "releases/:id/reports.tar",
  open: (request) =>
    serveDownload(request, "estimate:read", async (context) => {
      const { scope, reads } = context;
      const release = await getRelease(context, request.params.id);
      const printed = await loadPrintedRelease(context, release);
      const estimates = await scope.selectEstimates(printed.runs.map(({ id }) => id));
      if (scope.rowPolicy.isRestricted) await estimates.recordReads();
      else for (const runId of Object.keys(printed.digests)) reads.recordWholeRun(runId);
      const teacherKeys = await estimates.where({ unitKind: "teacher" }).listDistinct("unitKey");
      return {
        filename: `${printed.isSimulated ? "simulated-" : ""}reports-${release.id}.tar`,
        contentType: "application/x-tar",
        // Sorted by pseudonym, since the stored order discloses that of the real ids.
        body: streamArchive({ context, release, printed }, teacherKeys.toSorted()),
      };
    }),
};
