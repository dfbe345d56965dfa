import { existsSync } from "node:fs";
import type { IncomingMessage, ServerResponse } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { ChalklineError } from "@chalkline/estimation/internal";
import type { RequestHandler } from "express";
import { getLocalOrigin } from "../../platform/http/listen.ts";
import { buildPageSecurityPolicy } from "./guards.ts";
import type { SiteSettings } from "./site-settings.ts";

type PageHandler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;
type CreateNext = (options: { dev: false; dir: string }) => {
  prepare(): Promise<void>;
  getRequestHandler(): PageHandler;
};

async function loadPortal(dir: string | undefined): Promise<PageHandler> {
  if (!dir || !existsSync(join(dir, ".next", "BUILD_ID"))) {
    throw new ChalklineError("UNAVAILABLE", "The portal has not been built. Run `npm run build`.");
  }
  process.env.NEXT_TELEMETRY_DISABLED = "1";
  // Next.js is the portal's dependency, so it is found from there.
  const next = createRequire(join(dir, "next.config.js"))("next") as CreateNext;
  const portal = next({ dev: false, dir });
  await portal.prepare();
  return portal.getRequestHandler();
}

/** Serves the pages. Next.js is loaded for the first of them, so the API is up sooner. */
export function createPortalHandler({ portalDirectory, oidc }: SiteSettings): RequestHandler {
  let loading: Promise<PageHandler> | undefined;
  return async (request, response) => {
    const servePage = await (loading ??= loadPortal(portalDirectory));
    const { nonce, policy } = buildPageSecurityPolicy();
    const { headers } = request;
    // The portal trusts these headers, so client-supplied values must be overwritten.
    headers["x-chalkline-api"] = `${getLocalOrigin(request.socket)}/graphql`;
    headers["x-nonce"] = nonce;
    headers["content-security-policy"] = policy;
    if (oidc) headers["x-chalkline-oidc"] = "1";
    else delete headers["x-chalkline-oidc"];
    response.set("Content-Security-Policy", policy);
    await servePage(request, response);
  };
}
