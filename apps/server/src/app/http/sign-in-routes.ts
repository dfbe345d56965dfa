import { ChalklineError } from "@chalkline/estimation/internal";
import { type Request, type Response, Router } from "express";
import { getQueryParams } from "../../core/api/routes.ts";
import { getAuditLog } from "../../core/audit/log.ts";
import { type IssuedCredential, signJwt, verifyJwt } from "../../core/identity/credentials.ts";
import type { OidcSettings } from "../../core/identity/oidc-settings.ts";
import { type RejectionCause, syncUserFromClaims } from "../../core/identity/oidc-users.ts";
import { OidcClient, type PendingSignIn } from "../../core/identity/oidc.ts";
import { endSession, findCredential, redeemLink, startSession } from "../../core/identity/sessions.ts";
import { getLocalOrigin } from "../../platform/http/listen.ts";
import type { Store } from "../../platform/store/store.ts";
import { buildCookieOptions, readCookie, SESSION_COOKIE } from "./cookies.ts";
import { buildPageSecurityPolicy, createCsrfGuard } from "./guards.ts";
import type { SiteSettings } from "./site-settings.ts";

const PENDING_COOKIE = "chalkline_sign_in";
const PENDING_MILLISECONDS = 10 * 60_000;
const CALLBACK_PATH = "/auth/oidc/callback";

/** Mail scanners open every link, so an invitation is redeemed by this form's POST and not by a GET. */
const CONFIRMATION_PAGE = `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Sign in to Chalkline</title>
<main style="font: 1rem/1.5 system-ui; max-width: 26rem; margin: 20vh auto; padding: 1rem">
<h1>Sign in to Chalkline</h1><p>This invitation works once.</p>
<form method="post"><button style="font: inherit; padding: 0.5rem 1.5rem">Sign in</button></form></main></html>`;

type SignInFailure =
  RejectionCause | "link" | "provider" | "no-pending-sign-in" | "invalid-claims" | "last-admin";

/** The `error` parameter of the sign-in page, where it is not `access`. */
const PAGE_ERRORS: Partial<Record<SignInFailure, string>> = {
  link: "link",
  provider: "provider",
  "no-pending-sign-in": "provider",
  "groups-overage": "groups",
};

/** `trigger` is `callback` if a callback without `state` began the sign-in. */
type PendingCookie = PendingSignIn & { readonly trigger: "start" | "callback" };

class SignInController {
  constructor(
    private readonly store: Store,
    private readonly site: SiteSettings,
  ) {}

  async followLink(request: Request, response: Response): Promise<void> {
    const link = await findCredential(this.store, "sign-in", getQueryParams(request).get("token") ?? "");
    if (link?.kind === "invitation" && request.method !== "POST") {
      return void response
        .set("Content-Security-Policy", buildPageSecurityPolicy().policy)
        .send(CONFIRMATION_PAGE);
    }
    const session = link && (await redeemLink(this.store, link));
    return session ? this.completeSignIn(request, response, session) : this.rejectSignIn(response, "link");
  }

  async redirectToProvider(
    client: OidcClient,
    trigger: PendingCookie["trigger"],
    request: Request,
    response: Response,
  ): Promise<void> {
    const authorization = await this.catchProviderError(
      client.startSignIn(this.buildCallbackUrl(request).href),
    );
    if (!authorization) return this.rejectSignIn(response, "provider");
    const expires = new Date(Date.now() + PENDING_MILLISECONDS);
    const { jwt } = await signJwt(this.store, "oidc", { ...authorization.pending, trigger }, expires);
    response.cookie(PENDING_COOKIE, jwt, { ...buildCookieOptions(request, this.site), expires });
    response.redirect(303, authorization.url.href);
  }

  async handleCallback(
    client: OidcClient,
    oidc: OidcSettings,
    request: Request,
    response: Response,
  ): Promise<void> {
    const { store } = this;
    const pending = await verifyJwt<PendingCookie>(store, "oidc", readCookie(request, PENDING_COOKIE) ?? "");
    // A provider's own portal sends a code that no browser asked for. It is ignored, and the flow starts over once.
    if (!getQueryParams(request).has("state") && pending?.trigger !== "callback")
      return this.redirectToProvider(client, "callback", request, response);
    response.clearCookie(PENDING_COOKIE, buildCookieOptions(request, this.site));
    const callback = Object.assign(this.buildCallbackUrl(request), {
      search: getQueryParams(request).toString(),
    });
    if (!pending) return this.rejectSignIn(response, "no-pending-sign-in");
    const claims = await this.catchProviderError(client.completeSignIn(callback, pending));
    if (!claims) return this.rejectSignIn(response, "provider");
    const user = await syncUserFromClaims(store, oidc, claims).catch((error: unknown) => {
      if (error instanceof ChalklineError && error.code === "INVALID_INPUT") return "invalid-claims" as const;
      if (error instanceof ChalklineError && error.code === "CONFLICT") return "last-admin" as const;
      throw error;
    });
    if (typeof user === "string") return this.rejectSignIn(response, user);
    this.completeSignIn(
      request,
      response,
      await store.transaction((tx) => startSession(store, tx, user, "oidc")),
    );
  }

  async signOut(request: Request, response: Response): Promise<void> {
    await endSession(this.store, readCookie(request, SESSION_COOKIE) ?? "");
    response.clearCookie(SESSION_COOKIE, buildCookieOptions(request, this.site)).redirect(303, "/sign-in");
  }

  private catchProviderError<Result>(providerRequest: Promise<Result>): Promise<Result | null> {
    return providerRequest.catch((error: unknown) => {
      // An OAuth error code, such as `invalid_client`, is from a fixed vocabulary.
      const oauthError = /^[a-z_]{1,40}$/.exec((error as { error?: string }).error ?? "")?.[0];
      this.store.log.warn({ err: error, oauthError }, "sign-in at the provider failed");
      return null;
    });
  }

  /** Never built from the Host header, which the caller chooses. */
  private buildCallbackUrl(request: Request): URL {
    return new URL(CALLBACK_PATH, this.site.publicUrl ?? getLocalOrigin(request.socket));
  }

  private completeSignIn(request: Request, response: Response, { jwt, expiresAt }: IssuedCredential): void {
    response.cookie(SESSION_COOKIE, jwt, { ...buildCookieOptions(request, this.site), expires: expiresAt });
    response.redirect(303, "/");
  }

  private async rejectSignIn(response: Response, cause: SignInFailure): Promise<void> {
    this.store.log.warn({ cause }, "sign-in rejected");
    await getAuditLog(this.store).record(null, {
      action: "session.refused",
      method: cause === "link" ? "link" : "oidc",
      cause,
    });
    response.redirect(303, `/sign-in?error=${PAGE_ERRORS[cause] ?? "access"}`);
  }
}

export function createSignInRouter(store: Store, site: SiteSettings): Router {
  const signIn = new SignInController(store, site);
  const routes = Router();
  routes.use("/auth", (_request, response, next) => {
    response.set("Cache-Control", "no-store");
    next();
  });
  routes.post("/auth/*path", createCsrfGuard(site));
  routes.get("/auth/link", signIn.followLink.bind(signIn));
  routes.post("/auth/link", signIn.followLink.bind(signIn));
  routes.post("/auth/sign-out", signIn.signOut.bind(signIn));
  if (site.oidc) {
    const client = new OidcClient(site.oidc);
    routes.get("/auth/oidc/start", signIn.redirectToProvider.bind(signIn, client, "start"));
    routes.get(CALLBACK_PATH, signIn.handleCallback.bind(signIn, client, site.oidc));
  }
  return routes;
}
