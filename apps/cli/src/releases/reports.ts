import { mkdir, writeFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { formatPlural } from "@chalkline/reports/format";
import tar from "tar-stream";
import { createProgressReporter, printJson } from "../output/print.ts";
import { withStoreClient } from "../store/client.ts";
import type { ReportFlags } from "../store/options.ts";

export interface ReportsFlags extends ReportFlags {
  readonly out: string;
}

export async function saveReports(id: string, flags: ReportsFlags): Promise<void> {
  const reportProgress = createProgressReporter();
  const archive = tar.extract();
  let fileCount = 0;
  const saveEntries = async (): Promise<void> => {
    for await (const entry of archive) {
      const bytes = await buffer(entry as AsyncIterable<Uint8Array>);
      await writeFile(join(flags.out, basename(entry.header.name)), bytes, { mode: 0o600 });
      reportProgress({ phase: "report", message: `Wrote ${formatPlural(++fileCount, "report")}` });
    }
  };
  await withStoreClient(flags, async (client) => {
    const response = await client.openResponse(
      "GET",
      `/downloads/releases/${encodeURIComponent(id)}/reports.tar`,
    );
    await mkdir(flags.out, { recursive: true });
    const outcomes = await Promise.allSettled([saveEntries(), pipeline(response, archive)]);
    // A write error also aborts the download, so it comes first.
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  });
  if (flags.json) printJson({ directory: flags.out, files: fileCount });
  else console.log(`Wrote ${formatPlural(fileCount, "report")} to ${flags.out}`);
}
