import { randomUUID } from "node:crypto";
import { getAuditLog } from "../../core/audit/log.ts";
import type { Viewer } from "../../core/identity/viewer.ts";
import type { Prisma, Transaction } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { mailJob, type NoticeContent } from "./mail-job.ts";
import { isMailEnabled } from "./settings.ts";

/** Queues one email for each of `userIds`. With null `content`, each gets a sign-in link of their own. */
export async function enqueueEmails(
  tx: Transaction,
  store: Store,
  requester: Viewer,
  userIds: readonly string[],
  content: NoticeContent | null,
): Promise<void> {
  if (userIds.length === 0) return;
  const batchId = randomUUID();
  await tx.$executeRaw`
    INSERT INTO "Notice" ("batchId", "userId", "isInvitation")
    SELECT ${batchId}, id, ${content === null} FROM unnest(${userIds}::text[]) AS id`;
  await store.jobs.enqueue(tx, mailJob, { batchId, content, attempts: 0 }, requester);
  await getAuditLog(store).append(tx, requester, {
    action: "notices.queued",
    batchId,
    recipients: userIds.length,
  });
}

/**
 * Emails a notice to the users that `recipients` selects, if `tx` commits and the server sends email.
 * It appends to the audit log, so call it late in `tx`.
 *
 * @returns The number of emails queued.
 */
export async function sendNotice(
  tx: Transaction,
  store: Store,
  requester: Viewer,
  { recipients, ...content }: NoticeContent & { readonly recipients: Prisma.UserWhereInput },
): Promise<number> {
  if (!(await isMailEnabled(tx))) return 0;
  const users = await tx.user.findMany({
    where: { AND: [recipients, { removedAt: null }] },
    select: { id: true },
  });
  await enqueueEmails(
    tx,
    store,
    requester,
    users.map(({ id }) => id),
    content,
  );
  return users.length;
}
