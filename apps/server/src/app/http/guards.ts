import { randomBytes } from "node:crypto";
import { ChalklineError } from "@chalkline/estimation/internal";
import type { Request, RequestHandler } from "express";
import helmet from "helmet";
import { RateLimiterMemory, type RateLimiterRes } from "rate-limiter-flexible";
import { createAuthenticator } from "../../core/identity/authenticator.ts";
import { getViewer, setViewer } from "../../core/identity/viewer.ts";
import { sendError } from "../../platform/http/errors.ts";
import { readPositiveSetting } from "../../platform/runtime/environment.ts";
import type { Store } from "../../platform/store/store.ts";
import { readCookie, SESSION_COOKIE } from "./cookies.ts";
import type { SiteSettings } from "./site-settings.ts";

const USER_REQUESTS_PER_MINUTE = 60_000;
const ANONYMOUS_REQUESTS_PER_MINUTE = 1200;

export function createSecurityHeaders({ publicUrl }: SiteSettings): RequestHandler {
  return helmet({
    // Pages replace this with a policy of their own.
    contentSecurityPolicy: {
      useDefaults: false,
      directives: { defaultSrc: "'none'", frameAncestors: "'none'", formAction: "'self'", baseUri: "'none'" },
    },
    // With `no-referrer`, browsers would send our own forms with `Origin: null`.
    referrerPolicy: { policy: "same-origin" },
    strictTransportSecurity: publicUrl?.startsWith("https:") ? { includeSubDomains: false } : false,
    xFrameOptions: { action: "deny" },
  });
}

/** Only scripts with this response's nonce run. Charts and the query editor need inline styles. */
export function buildPageSecurityPolicy(): { nonce: string; policy: string } {
  const nonce = randomBytes(16).toString("base64");
  const policy = [
    "default-src 'self'",
    `script-src 'self' 'nonce-${nonce}' 'strict-dynamic'`,
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data:",
    "font-src 'self' data:",
    "worker-src 'self' blob:",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
    "frame-ancestors 'none'",
  ].join("; ");
  return { nonce, policy };
}

function getBearerToken(request: Request): string | undefined {
  return /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? "")?.[1];
}

/** An invalid or missing JWT leaves the request anonymous, which each route's policy then rejects. */
export function createAuthenticationMiddleware(store: Store): RequestHandler {
  const findViewer = createAuthenticator(store);
  return async (request, _response, next) => {
    const jwt = getBearerToken(request) ?? readCookie(request, SESSION_COOKIE);
    const viewer = jwt && (await findViewer(jwt));
    if (viewer) setViewer(request, viewer);
    next();
  };
}

/** Pages cannot forge `Sec-Fetch-Site` or `Origin`. Non-browser clients send neither, and have no ambient cookie. */
function isCrossSiteRequest(request: Request, { publicUrl }: SiteSettings): boolean {
  const { "sec-fetch-site": site, origin, host } = request.headers;
  if (site) return site !== "same-origin" && site !== "none";
  if (!origin || origin === publicUrl) return false;
  return !URL.canParse(origin) || new URL(origin).host !== host;
}

/** Rejects cross-site requests. Bearer requests are exempt, since that header needs a CORS preflight. */
export function createCsrfGuard(site: SiteSettings): RequestHandler {
  return (request, _response, next) => {
    if (getBearerToken(request) || !isCrossSiteRequest(request, site)) return next();
    throw new ChalklineError("FORBIDDEN", "Requests from other sites are refused.");
  };
}

/** Limits requests by user id, or by IP address if anonymous. Counters are per process. */
export function createRateLimiter(): RequestHandler {
  const createLimiter = (setting: string, points: number): RateLimiterMemory =>
    new RateLimiterMemory({ points: readPositiveSetting(setting) ?? points, duration: 60 });
  const userLimiter = createLimiter("CHALKLINE_USER_RATE", USER_REQUESTS_PER_MINUTE);
  const anonymousLimiter = createLimiter("CHALKLINE_STRANGER_RATE", ANONYMOUS_REQUESTS_PER_MINUTE);
  return (request, response, next) => {
    const viewer = getViewer(request);
    (viewer ? userLimiter.consume(viewer.id) : anonymousLimiter.consume(request.ip ?? "")).then(
      () => next(),
      ({ msBeforeNext }: RateLimiterRes) => {
        const seconds = Math.ceil(msBeforeNext / 1000);
        response.set("Retry-After", String(seconds));
        sendError(
          request,
          response,
          429,
          "LIMIT_EXCEEDED",
          `Too many requests. Try again in ${seconds} seconds.`,
        );
      },
    );
  };
}
