import type { ServerModule } from "../../core/api/module.ts";
import { mailJob } from "./mail-job.ts";
import { NoticeResolver } from "./resolver.ts";

export { enqueueEmails, sendNotice } from "./send.ts";
export { findSiteUrl, isMailEnabled, recordSite } from "./settings.ts";

/** Invitations and notices by email, and the server's address in their links. */
export const noticesModule: ServerModule = { resolvers: [NoticeResolver], jobs: [mailJob] };
