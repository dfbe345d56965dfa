import type { ServerModule } from "../../core/api/module.ts";
import { archiveDownload } from "./archive.ts";
import { pdfDownloads } from "./downloads.ts";

/** A release's PDF reports, singly and in one archive. */
export const reportsModule: ServerModule = {
  resolvers: [],
  downloads: [...pdfDownloads, archiveDownload],
};
