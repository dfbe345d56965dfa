import { ChalklineError } from "@chalkline/estimation/internal";
import type { Transaction } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";

export interface MailSettings {
  readonly smtpUrl: URL;
  readonly from: string;
}

/** Null if `CHALKLINE_SMTP_URL` is not set. No error message includes the URL, which may hold a password. */
export function readMailSettings(): MailSettings | null {
  const { CHALKLINE_SMTP_URL: text, CHALKLINE_MAIL_FROM: from } = process.env;
  if (!text) return null;
  const smtpUrl = URL.parse(text);
  if (!smtpUrl?.hostname || !/^smtps?:$/.test(smtpUrl.protocol))
    throw new ChalklineError(
      "INVALID_SETTINGS",
      "CHALKLINE_SMTP_URL must be an smtp:// or smtps:// URL with a host.",
    );
  if (from?.includes("@")) return { smtpUrl, from };
  throw new ChalklineError(
    "INVALID_SETTINGS",
    "CHALKLINE_SMTP_URL needs a sender address in CHALKLINE_MAIL_FROM.",
  );
}

/** Stores the address at which users reach the server, and whether the server has mail settings. */
export async function recordSite({ db }: Store, url: string): Promise<void> {
  const site = { url, sendsMail: readMailSettings() !== null };
  await db.site.upsert({ where: { id: 1 }, create: site, update: site });
}

/** The address of the server that started last. Null if none has. */
export async function findSiteUrl(db: Transaction): Promise<string | null> {
  return (await db.site.findFirst())?.url ?? null;
}

/** Whether the server sends email. A command without the settings still queues it for the server. */
export async function isMailEnabled(db: Transaction): Promise<boolean> {
  return (await db.site.findFirst())?.sendsMail ?? false;
}
