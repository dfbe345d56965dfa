import { parseCookie } from "cookie";
import type { CookieOptions, Request } from "express";
import type { SiteSettings } from "./site-settings.ts";

export const SESSION_COOKIE = "chalkline_session";

export function readCookie(request: Request, name: string): string | undefined {
  return parseCookie(request.headers.cookie ?? "")[name];
}

function isSecure(request: Request, { publicUrl }: SiteSettings): boolean {
  return request.secure || publicUrl?.startsWith("https:") === true;
}

/** `Strict` would withhold the cookie from a user who follows a link here, or returns from the provider. */
export function buildCookieOptions(request: Request, site: SiteSettings): CookieOptions {
  return { httpOnly: true, sameSite: "lax", secure: isSecure(request, site), path: "/" };
}
