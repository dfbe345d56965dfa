import type { JobDefinition } from "../../core/api/job-definition.ts";
import { revokeCredentials } from "../../core/identity/credentials.ts";
import { createSignInLink, LINK_DAYS } from "../../core/identity/tokens.ts";
import type { Viewer } from "../../core/identity/viewer.ts";
import type { Prisma, Transaction, User } from "../../platform/database/prisma.ts";
import { readPositiveSetting } from "../../platform/runtime/environment.ts";
import type { Store } from "../../platform/store/store.ts";
import { findSiteUrl, readMailSettings } from "./settings.ts";
import { classifyFailure, type Email, openTransport } from "./transport.ts";

/** One job sends at most this many emails and then enqueues its successor, so that other jobs are not starved. */
const CHUNK_SIZE = 200;
const MAX_ATTEMPTS = 7;
const DEFAULT_RETRY_SECONDS = 60;
const BACKOFF_FACTOR = 4;

/** Email is not private, so `subject` and `text` must hold no result and nothing about a student. */
export interface NoticeContent {
  readonly subject: string;
  readonly text: string;
  /** The portal page to link to, such as `/corrections`. */
  readonly path: string;
}

interface MailInput {
  readonly batchId: string;
  /** Null for invitations. */
  readonly content: NoticeContent | null;
  /** The job sends the batch's pending notices that have had exactly this many attempts. */
  readonly attempts: number;
}

function selectDueNotices({ batchId, attempts }: MailInput): Prisma.NoticeWhereInput {
  return { batchId, attempts, state: "pending" };
}

async function composeEmail(
  store: Store,
  requester: Viewer,
  user: User,
  { content }: MailInput,
): Promise<Email> {
  const siteUrl = (await findSiteUrl(store.db)) ?? "";
  if (content)
    return {
      to: user.email,
      subject: content.subject,
      text: `${content.text}\n\n${siteUrl}${content.path}\n`,
    };
  const { path } = await createSignInLink(store, requester, user.email, "invitation");
  return {
    to: user.email,
    subject: "Your sign-in link for Chalkline",
    text:
      `You have an account on Chalkline, which reports how much students grew.\n\n` +
      `This link signs you in. It works once, within ${LINK_DAYS} days. Do not forward it.\n\n${siteUrl}${path}\n`,
  };
}

async function sendChunk(
  store: Store,
  requester: Viewer,
  input: MailInput,
  signal: AbortSignal,
): Promise<void> {
  const { db } = store;
  const due = selectDueNotices(input);
  const retryState = input.attempts + 1 < MAX_ATTEMPTS ? "pending" : "failed";
  const recordAttempt = (
    where: Prisma.NoticeWhereInput,
    outcome: Prisma.NoticeUpdateManyMutationInput,
  ): Promise<unknown> => db.notice.updateMany({ where, data: { ...outcome, attempts: input.attempts + 1 } });

  const settings = readMailSettings();
  if (!settings) {
    await recordAttempt(due, {
      state: retryState,
      error: "CHALKLINE_SMTP_URL is not set in the process that ran the job.",
    });
    return;
  }
  using transport = await openTransport(settings);
  for (const { userId } of await db.notice.findMany({ where: due, take: CHUNK_SIZE })) {
    signal.throwIfAborted();
    const notice = { ...due, userId };
    const user = await db.user.findFirst({ where: { id: userId, removedAt: null } });
    if (!user) {
      await recordAttempt(notice, { state: "failed", error: "The user was removed." });
      continue;
    }
    const email = await composeEmail(store, requester, user, input);
    const error = await transport.send(email).catch((cause: Error) => cause);
    if (!error) {
      await recordAttempt(notice, { state: "sent", error: null });
      continue;
    }
    // An undelivered link would otherwise make the user count as invited.
    if (!input.content) await revokeCredentials(db, { userId, kind: "invitation" });
    const failure = classifyFailure(error);
    const outcome = { state: failure === "rejected" ? "failed" : retryState, error: error.message } as const;
    await recordAttempt(failure === "unavailable" ? due : notice, outcome);
    if (failure === "unavailable") return;
  }
}

/** Enqueues the next chunk at once, or the next attempt after an exponential backoff. */
async function enqueueSuccessor(
  tx: Transaction,
  store: Store,
  requester: Viewer,
  input: MailInput,
): Promise<void> {
  const next = await tx.notice.findFirst({
    where: { batchId: input.batchId, state: "pending" },
    orderBy: { attempts: "asc" },
  });
  if (!next) return;
  const retrySeconds = readPositiveSetting("CHALKLINE_MAIL_RETRY_SECONDS") ?? DEFAULT_RETRY_SECONDS;
  const delaySeconds = next.attempts > input.attempts ? retrySeconds * BACKOFF_FACTOR ** input.attempts : 0;
  const startAfter = new Date(Date.now() + 1000 * delaySeconds);
  await store.jobs.enqueue(tx, mailJob, { ...input, attempts: next.attempts }, requester, startAfter);
}

/** Each outcome is stored at once, so a worker that dies repeats at most one email. */
export const mailJob: JobDefinition<MailInput> = {
  kind: "mail",
  async perform({ store, requester, input, signal }) {
    await sendChunk(store, requester, input, signal);
    return async (tx) => {
      await enqueueSuccessor(tx, store, requester, input);
      return {};
    };
  },
  async onFailure(tx, { input: { batchId }, message }) {
    await tx.notice.updateMany({
      where: { batchId, state: "pending" },
      data: { state: "failed", error: message },
    });
  },
};
