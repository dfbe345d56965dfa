import { Cache } from "../../platform/cache/cache.ts";
import { createBatchLoader } from "../../platform/cache/batch-loader.ts";
import type { Store } from "../../platform/store/store.ts";
import { verifyJwt } from "./credentials.ts";
import type { Viewer } from "./viewer.ts";

const MAX_CACHED_SIGNATURES = 10_000;

/** Resolves a JWT to its user. Only the signature check is cached: the user and credential are read each time. */
export function createAuthenticator(store: Store): (jwt: string) => Promise<Viewer | null> {
  const credentialIds = new Cache<string>({ maxEntries: MAX_CACHED_SIGNATURES });
  const loadViewer = createBatchLoader<string, Viewer | null>(async (ids) => {
    const rows = await store.db.$queryRaw<(Viewer & { credentialId: string })[]>`
        SELECT c.id AS "credentialId", u.id, u.email, u.role::text, u."teacherId", u."districtId",
          u."schoolIds" || ARRAY(
            SELECT "unitId" FROM "Unit" WHERE "districtId" = u."districtId" AND kind = 'school' ORDER BY 1
          ) AS "schoolIds"
        FROM "Credential" c JOIN "User" u ON u.id = c."userId"
        WHERE c.id = ANY (${ids}::text[]) AND c."revokedAt" IS NULL AND c."expiresAt" > now()
          AND u."removedAt" IS NULL`;
    const found = new Map(rows.map(({ credentialId, ...viewer }) => [credentialId, viewer]));
    return ids.map((id) => found.get(id) ?? null);
  });

  return async (jwt) => {
    const id = await credentialIds.getOrLoad(
      jwt,
      async () => (await verifyJwt<{ jti: string }>(store, "api", jwt))?.jti ?? null,
    );
    if (id === null) return null;
    return loadViewer(id);
  };
}
