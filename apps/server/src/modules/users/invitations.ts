import { randomUUID } from "node:crypto";
import { ChalklineError } from "@chalkline/estimation/internal";
import { generateCsvChunks } from "@chalkline/intake/internal";
import * as z from "zod";
import type { Context } from "../../core/access/context.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import { buildActiveCredentialFilter, DAY_SECONDS, signJwtWithKey } from "../../core/identity/credentials.ts";
import { buildLinkPath, LINK_DAYS } from "../../core/identity/tokens.ts";
import type { User } from "../../platform/database/prisma.ts";
import { enqueueEmails, findSiteUrl, isMailEnabled } from "../notices/index.ts";
import { splitIntoChunks } from "./chunks.ts";
import { findManagedUser, loadManagementScope } from "./management-scope.ts";

export const invitationBatch = z
  .object({
    count: z.int().describe("The users invited."),
    linksCsv: z
      .string()
      .nullable()
      .describe("A CSV file with each user's link, which is shown only now. Null if the links go by email."),
  })
  .meta({ id: "InvitationBatch", description: "Invitations that were made together." });

export interface InvitationRequest {
  readonly email?: string | null;
  readonly renew: boolean;
  readonly asFile: boolean;
  readonly publicUrl?: string | null;
}

/** The managed users who have never signed in and, unless `renew`, have no valid or queued invitation. */
async function listUninvitedUsers(context: Context, renew: boolean): Promise<User[]> {
  const { db } = context.store;
  const validInvitation = { kind: "invitation", ...buildActiveCredentialFilter() } as const;
  const users = await db.user.findMany({
    where: {
      ...(await (await loadManagementScope(context)).buildUserFilter()),
      oidcSubject: null,
      credentials: { none: { OR: [{ kind: "session" }, ...(renew ? [] : [validInvitation])] } },
    },
    orderBy: { email: "asc" },
  });
  const queued = await db.notice.findMany({
    where: { state: "pending", isInvitation: true },
    select: { userId: true },
  });
  const queuedIds = new Set(queued.map(({ userId }) => userId));
  return renew ? users : users.filter(({ id }) => !queuedIds.has(id));
}

/** Replaces the users' invitations in one transaction, and returns the path of each new link. */
async function replaceInvitations(
  { store, actor }: Context,
  users: readonly User[],
  expiresAt: Date,
): Promise<string[]> {
  const signingKey = await store.keys.tokens.getCurrentKey();
  const credentials = users.map(({ id: userId }) => ({ id: randomUUID(), userId, keyId: signingKey.id }));
  const jwts = await Promise.all(
    credentials.map(({ id, userId }) =>
      signJwtWithKey(signingKey, "sign-in", { sub: userId, jti: id }, expiresAt),
    ),
  );
  await store.transaction(async (tx) => {
    const userIds = users.map(({ id }) => id);
    // A queued email would replace the link in the file.
    await tx.$executeRaw`
      DELETE FROM "Notice" WHERE state = 'pending' AND "isInvitation" AND "userId" = ANY (${userIds}::text[])`;
    await tx.$executeRaw`
      UPDATE "Credential" SET "revokedAt" = now()
      WHERE kind = 'invitation' AND "revokedAt" IS NULL AND "userId" = ANY (${userIds}::text[])`;
    await tx.$executeRaw`
      INSERT INTO "Credential" (id, kind, "userId", "keyId", "expiresAt")
      SELECT id, 'invitation', "userId", "keyId", ${expiresAt}
      FROM json_populate_recordset(NULL::"Credential", ${JSON.stringify(credentials)}::text::json)`;
    const events = credentials.map(
      ({ id, userId }) => ({ action: "invitation.created", userId, credentialId: id }) as const,
    );
    await getAuditLog(store).append(tx, actor, ...events);
  });
  return jwts.map((jwt) => buildLinkPath(jwt));
}

/** Replaces the users' invitations, and returns the new links as CSV. */
async function createLinkFile(context: Context, users: readonly User[], siteUrl: string): Promise<string> {
  const expiresAt = new Date(Date.now() + LINK_DAYS * DAY_SECONDS * 1000);
  const links: string[] = [];
  for (const chunk of splitIntoChunks(users))
    links.push(...(await replaceInvitations(context, chunk, expiresAt)).map((path) => siteUrl + path));
  const chunks = generateCsvChunks([
    ["email", users.map(({ email }) => email)],
    ["name", users.map(({ name }) => name)],
    ["role", users.map(({ role }) => role)],
    ["link", links],
    ["expires_at", users.map(() => expiresAt.toISOString())],
  ]);
  return [...chunks].join("");
}

export async function sendInvitations(
  context: Context,
  { email, renew, asFile, publicUrl }: InvitationRequest,
): Promise<z.output<typeof invitationBatch>> {
  const { store, viewer } = context;
  const users =
    email == null ? await listUninvitedUsers(context, renew) : [await findManagedUser(context, email)];
  if (!asFile && (await isMailEnabled(store.db))) {
    await store.transaction((tx) =>
      enqueueEmails(
        tx,
        store,
        viewer,
        users.map(({ id }) => id),
        null,
      ),
    );
    return { count: users.length, linksCsv: null };
  }
  const siteUrl = publicUrl ?? (await findSiteUrl(store.db));
  if (siteUrl !== null)
    return { count: users.length, linksCsv: await createLinkFile(context, users, siteUrl) };
  throw new ChalklineError(
    "INVALID_INPUT",
    "No server has run on this store, so its address is unknown. Give publicUrl (--public-url), or start the server.",
  );
}
