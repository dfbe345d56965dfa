import { ChalklineError } from "@chalkline/estimation/internal";
import * as z from "zod";
import type { Actor } from "../audit/actor.ts";
import { getAuditLog } from "../audit/log.ts";
import type { Credential, CredentialKind, Prisma } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import { DAY_SECONDS, issueCredential, type IssuedCredential, revokeCredentials } from "./credentials.ts";
import { findUser, parseInput, shortText } from "./users.ts";

export const DEFAULT_TOKEN_DAYS = 30;
export const MAX_TOKEN_DAYS = 366;
export const LINK_DAYS = 7;

export interface SignInLink {
  readonly path: string;
  readonly expiresAt: Date;
}

const tokenOptions = z.object({
  days: z.number().positive().max(MAX_TOKEN_DAYS).nullish(),
  label: shortText.nullish(),
});

function issueLoggedCredential(
  store: Store,
  actor: Actor,
  email: string,
  { kind, days, label }: { kind: CredentialKind; days: number; label?: string | null },
): Promise<IssuedCredential> {
  return store.transaction(async (tx) => {
    const { id: userId } = await findUser(tx, email);
    if (kind === "invitation") await revokeCredentials(tx, { userId, kind });
    const issued = await issueCredential(store, tx, { kind, userId, seconds: days * DAY_SECONDS, label });
    const action = kind === "token" ? "token.issued" : "invitation.created";
    await getAuditLog(store).append(tx, actor, { action, userId, credentialId: issued.id });
    return issued;
  });
}

export async function issueToken(
  store: Store,
  actor: Actor,
  email: string,
  options: z.input<typeof tokenOptions> = {},
): Promise<IssuedCredential> {
  const { days, label } = parseInput(tokenOptions, options);
  return issueLoggedCredential(store, actor, email, {
    kind: "token",
    days: days ?? DEFAULT_TOKEN_DAYS,
    label,
  });
}

export function buildLinkPath(jwt: string): string {
  return `/auth/link?token=${jwt}`;
}

/** An `invitation` works once and replaces the user's earlier ones. A `link` works until it expires. */
export async function createSignInLink(
  store: Store,
  actor: Actor,
  email: string,
  kind: "invitation" | "link",
): Promise<SignInLink> {
  const { jwt, expiresAt } = await issueLoggedCredential(store, actor, email, { kind, days: LINK_DAYS });
  return { path: buildLinkPath(jwt), expiresAt };
}

export function revokeToken(
  store: Store,
  actor: Actor,
  where: Prisma.CredentialWhereInput,
): Promise<Credential> {
  return store.transaction(async (tx) => {
    const token = await tx.credential.findFirst({ where: { ...where, kind: "token" } });
    if (!token) throw new ChalklineError("NOT_FOUND", "There is no such token.");
    const { id, userId } = token;
    await revokeCredentials(tx, { id });
    await getAuditLog(store).append(tx, actor, { action: "token.revoked", userId, credentialId: id });
    return token;
  });
}

/** New JWTs get a new key. Retiring the old ones, as after a leak, ends every token, session and link so far. */
export async function rotateSigningKey(store: Store, actor: Actor, retireOld: boolean): Promise<string> {
  const keyId = await store.transaction(async (tx) => {
    if (retireOld) await revokeCredentials(tx, {});
    await getAuditLog(store).append(tx, actor, { action: "key.rotated" });
    return store.keys.tokens.rotate();
  });
  if (retireOld) await store.keys.tokens.retireBefore(keyId);
  return keyId;
}
