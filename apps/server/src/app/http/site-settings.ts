import type { OidcSettings } from "../../core/identity/oidc-settings.ts";

/** Settings of the public listener. */
export interface SiteSettings {
  /** The external URL, if the server is behind a proxy. */
  readonly publicUrl?: string;
  /** The proxies whose `X-Forwarded-*` headers are trusted, in Express's `trust proxy` syntax. */
  readonly trustProxy?: string;
  readonly oidc?: OidcSettings;
  /** The built portal. */
  readonly portalDirectory?: string;
}
