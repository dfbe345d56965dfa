import { Ctx, Query, Resolver } from "type-graphql";
import * as z from "zod";
import type { Context } from "../../core/access/context.ts";
import { Policy } from "../../core/access/policy.ts";
import { createOutputType } from "../../platform/graphql/zod-types.ts";
import { findSiteUrl, isMailEnabled } from "./settings.ts";

const MAX_LISTED_ERRORS = 100;

const site = z
  .object({
    url: z.string().nullable().describe("The address of the server that started last. Null if none has."),
    sendsMail: z.boolean().describe("Whether invitations and notices go by email."),
  })
  .meta({ id: "Site", description: "How users reach the server, and how it reaches them." });

const mailError = z
  .object({
    email: z.string().describe("The recipient."),
    error: z.string().describe("The error of the latest attempt."),
    willRetry: z.boolean().describe("Whether another attempt is queued."),
  })
  .meta({ id: "MailError", description: "An email that has not been sent." });

const mailStatus = z
  .object({
    pending: z.int().describe("Emails that wait for a first or a further attempt."),
    sent: z.int().describe("Emails that the SMTP server accepted."),
    failed: z.int().describe("Emails that are not tried again."),
    errors: z.array(mailError).describe(`The latest ${MAX_LISTED_ERRORS} errors.`),
  })
  .meta({ id: "MailStatus", description: "The state of all queued invitations and notices." });

const Site = createOutputType(site);
const MailStatus = createOutputType(mailStatus);

@Resolver()
export class NoticeResolver {
  @Policy("account:manage")
  @Query(() => Site, { description: "The server's address, and whether it sends email." })
  async site(@Ctx() { store: { db } }: Context): Promise<z.output<typeof site>> {
    return { url: await findSiteUrl(db), sendsMail: await isMailEnabled(db) };
  }

  @Policy("user:manage")
  @Query(() => MailStatus, { description: "How many emails were sent, and which were not." })
  async mailStatus(@Ctx() { store: { db } }: Context): Promise<z.output<typeof mailStatus>> {
    const groups = await db.notice.groupBy({ by: ["state"], _count: true });
    const errors = await db.$queryRaw<z.output<typeof mailError>[]>`
      SELECT email, error, state = 'pending' AS "willRetry" FROM "Notice" n JOIN "User" u ON u.id = n."userId"
      WHERE error IS NOT NULL ORDER BY n."createdAt" DESC, email LIMIT ${MAX_LISTED_ERRORS}`;
    const counts = Object.fromEntries(groups.map(({ state, _count }) => [state, _count]));
    return { pending: 0, sent: 0, failed: 0, ...counts, errors };
  }
}
