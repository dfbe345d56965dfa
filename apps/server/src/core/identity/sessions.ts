import { getAuditLog } from "../audit/log.ts";
import type { Credential, Transaction, User } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";
import {
  type Audience,
  HOUR_SECONDS,
  buildActiveCredentialFilter,
  issueCredential,
  type IssuedCredential,
  revokeCredentials,
  verifyJwt,
} from "./credentials.ts";

const SESSION_SECONDS = 12 * HOUR_SECONDS;

type CredentialWithUser = Credential & { readonly user: User };

export async function findCredential(
  store: Store,
  audience: Audience,
  jwt: string,
): Promise<CredentialWithUser | null> {
  const claims = await verifyJwt<{ jti: string }>(store, audience, jwt);
  return (
    claims &&
    store.db.credential.findFirst({
      where: { id: claims.jti, ...buildActiveCredentialFilter() },
      include: { user: true },
    })
  );
}

export async function startSession(
  store: Store,
  tx: Transaction,
  user: User,
  method: string,
): Promise<IssuedCredential> {
  const session = await issueCredential(store, tx, {
    kind: "session",
    userId: user.id,
    seconds: SESSION_SECONDS,
  });
  await getAuditLog(store).append(tx, user, { action: "session.started", method });
  return session;
}

/** Starts a session from a sign-in link. Null if a concurrent request has consumed the invitation. */
export function redeemLink(
  store: Store,
  { id, kind, user }: CredentialWithUser,
): Promise<IssuedCredential | null> {
  return store.transaction(async (tx) => {
    if (kind === "invitation" && (await revokeCredentials(tx, { id })) === 0) return null;
    return startSession(store, tx, user, kind);
  });
}

/** An API token in the cookie is not revoked, since scripts may be using it. */
export async function endSession(store: Store, jwt: string): Promise<void> {
  const credential = await findCredential(store, "api", jwt);
  if (credential?.kind !== "session") return;
  await store.transaction(async (tx) => {
    await revokeCredentials(tx, { id: credential.id });
    await getAuditLog(store).append(tx, credential.user, { action: "session.ended", method: "sign-out" });
  });
}
