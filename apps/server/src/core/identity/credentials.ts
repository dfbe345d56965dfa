import { randomUUID, type webcrypto } from "node:crypto";
import { errors, jwtVerify, SignJWT } from "jose";
import type { Credential, CredentialKind, Prisma, Transaction } from "../../platform/database/prisma.ts";
import type { Store } from "../../platform/store/store.ts";

const ALGORITHM = "HS256";
const ISSUER = "chalkline";

export const HOUR_SECONDS = 3600;
export const DAY_SECONDS = 24 * HOUR_SECONDS;

/** A link's JWT opens a session and nothing else, so it has an audience of its own. */
export type Audience = "api" | "sign-in" | "oidc";

const AUDIENCES: Record<CredentialKind, Audience> = {
  token: "api",
  session: "api",
  invitation: "sign-in",
  link: "sign-in",
};

export interface IssuedCredential extends Credential {
  /** Returned once, and never stored. */
  readonly jwt: string;
}

interface CredentialRequest {
  readonly kind: CredentialKind;
  readonly userId: string;
  readonly seconds: number;
  readonly label?: string | null;
}

export async function signJwt(
  store: Store,
  audience: Audience,
  claims: Record<string, string>,
  expiresAt: Date,
): Promise<{ jwt: string; keyId: string }> {
  const signingKey = await store.keys.tokens.getCurrentKey();
  return { jwt: await signJwtWithKey(signingKey, audience, claims, expiresAt), keyId: signingKey.id };
}

/** For many JWTs at once, since finding the current key reads a directory. */
export function signJwtWithKey(
  { id, key }: { id: string; key: webcrypto.CryptoKey },
  audience: Audience,
  claims: Record<string, string>,
  expiresAt: Date,
): Promise<string> {
  return new SignJWT(claims)
    .setProtectedHeader({ alg: ALGORITHM, typ: "JWT", kid: id })
    .setIssuer(ISSUER)
    .setAudience(audience)
    .setIssuedAt()
    .setExpirationTime(expiresAt)
    .sign(key);
}

/** The claims of a JWT that this store signed for this audience and that has not expired; otherwise null. */
export async function verifyJwt<Claims>(
  store: Store,
  audience: Audience,
  jwt: string,
): Promise<Claims | null> {
  try {
    const { payload } = await jwtVerify<Claims>(
      jwt,
      async ({ kid }) =>
        (await store.keys.tokens.findKey(String(kid))) ?? Promise.reject(new errors.JWKSNoMatchingKey()),
      { algorithms: [ALGORITHM], issuer: ISSUER, audience, requiredClaims: ["exp"] },
    );
    return payload;
  } catch (error) {
    if (error instanceof errors.JOSEError) return null;
    throw error;
  }
}

export async function issueCredential(
  store: Store,
  tx: Transaction,
  { kind, userId, seconds, label = null }: CredentialRequest,
): Promise<IssuedCredential> {
  const id = randomUUID();
  const expiresAt = new Date(Date.now() + seconds * 1000);
  const { jwt, keyId } = await signJwt(store, AUDIENCES[kind], { sub: userId, jti: id }, expiresAt);
  return { ...(await tx.credential.create({ data: { id, kind, label, userId, keyId, expiresAt } })), jwt };
}

/** Selects credentials that are neither revoked nor expired, and whose user is not removed. */
export function buildActiveCredentialFilter(): Prisma.CredentialWhereInput {
  return { revokedAt: null, expiresAt: { gt: new Date() }, user: { removedAt: null } };
}

/** Returns the number revoked, so that only one of two concurrent uses of a one-time link succeeds. */
export async function revokeCredentials(
  tx: Transaction,
  where: Prisma.CredentialWhereInput,
): Promise<number> {
  const { count } = await tx.credential.updateMany({
    where: { ...where, revokedAt: null },
    data: { revokedAt: new Date() },
  });
  return count;
}
