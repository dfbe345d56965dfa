import { ChalklineError } from "@chalkline/estimation/internal";
import express, { type Express, type Router } from "express";
import { API_PATHS, requireAction } from "../../core/api/routes.ts";
import { createErrorHandler } from "../../platform/http/errors.ts";
import type { Monitoring } from "../../platform/http/monitoring.ts";
import type { Store } from "../../platform/store/store.ts";
import {
  createAuthenticationMiddleware,
  createCsrfGuard,
  createRateLimiter,
  createSecurityHeaders,
} from "./guards.ts";
import { createPortalHandler } from "./portal.ts";
import { createSignInRouter } from "./sign-in-routes.ts";
import type { SiteSettings } from "./site-settings.ts";

function createExpressApp(proxies: string | undefined): Express {
  try {
    return express().set("trust proxy", proxies ?? false);
  } catch {
    throw new ChalklineError("INVALID_SETTINGS", "--trust-proxy takes addresses, subnets or `loopback`.");
  }
}

/** The middleware and routes of the public port, in order of execution. */
export function createPublicApp(
  store: Store,
  api: Router,
  monitoring: Monitoring,
  site: SiteSettings,
): Express {
  const portal = createPortalHandler(site);
  return createExpressApp(site.trustProxy)
    .disable("etag")
    .use(createSecurityHeaders(site), monitoring.createHealthRouter(), monitoring.observeRequest)
    .get("/_next/static/*asset", portal)
    .use(createAuthenticationMiddleware(store), createRateLimiter())
    .use(API_PATHS, createCsrfGuard(site))
    .use(api, createSignInRouter(store, site))
    .get("/metrics", requireAction(store, "user:manage"), monitoring.serveMetrics)
    .post("/{*page}", createCsrfGuard(site))
    .use(portal, createErrorHandler(store));
}
