import type { ServerModule } from "../../core/api/module.ts";
import { logDownload } from "./export.ts";
import { AuditResolver } from "./resolver.ts";

/** Searches and exports the audit log, and verifies the store against it. */
export const auditModule: ServerModule = {
  resolvers: [AuditResolver],
  downloads: [logDownload],
};
