import * as openid from "openid-client";
import type { OidcSettings } from "./oidc-settings.ts";
import { areClaimsComplete, type Claims } from "./oidc-users.ts";

/** The state that the browser holds between the redirect to the provider and the callback. */
export type PendingSignIn = Record<"state" | "nonce" | "verifier", string>;

/** Prefers the request body, since providers differ in how they decode the `Authorization` header. */
function createClientAuthentication({ clientSecret, clientAuthentication }: OidcSettings): openid.ClientAuth {
  if (!clientSecret) return openid.None();
  return (server, ...request) => {
    const usesBody = clientAuthentication
      ? clientAuthentication === "client_secret_post"
      : server.token_endpoint_auth_methods_supported?.includes("client_secret_post");
    return (usesBody ? openid.ClientSecretPost : openid.ClientSecretBasic)(clientSecret)(server, ...request);
  };
}

/** The authorization code flow with PKCE, against a district's OpenID Connect provider. */
export class OidcClient {
  readonly #settings: OidcSettings;
  #discovered?: openid.Configuration;

  constructor(settings: OidcSettings) {
    this.#settings = settings;
  }

  async startSignIn(redirectUri: string): Promise<{ url: URL; pending: PendingSignIn }> {
    const pending = {
      state: openid.randomState(),
      nonce: openid.randomNonce(),
      verifier: openid.randomPKCECodeVerifier(),
    };
    const url = openid.buildAuthorizationUrl(await this.#loadConfiguration(), {
      redirect_uri: redirectUri,
      scope: this.#settings.scope,
      state: pending.state,
      nonce: pending.nonce,
      code_challenge: await openid.calculatePKCECodeChallenge(pending.verifier),
      code_challenge_method: "S256",
    });
    return { url, pending };
  }

  async completeSignIn(callback: URL, { state, nonce, verifier }: PendingSignIn): Promise<Claims> {
    const configuration = await this.#loadConfiguration();
    const tokens = await openid.authorizationCodeGrant(configuration, callback, {
      expectedState: state,
      expectedNonce: nonce,
      pkceCodeVerifier: verifier,
    });
    const claims = tokens.claims() as Claims;
    // Providers differ in whether the ID token or the UserInfo response carries addresses and groups.
    if (areClaimsComplete(this.#settings, claims) || !configuration.serverMetadata().userinfo_endpoint)
      return claims;
    const info = await openid.fetchUserInfo(configuration, tokens.access_token, claims.sub);
    return { ...info, ...claims };
  }

  /** Discovered on first use, so that the server starts while the provider is down. */
  async #loadConfiguration(): Promise<openid.Configuration> {
    const { issuer, clientId } = this.#settings;
    const url = new URL(issuer);
    return (this.#discovered ??= await openid.discovery(
      url,
      clientId,
      undefined,
      createClientAuthentication(this.#settings),
      // The settings allow plain HTTP on loopback alone.
      {
        execute: [
          openid.enableNonRepudiationChecks,
          ...(url.protocol === "http:" ? [openid.allowInsecureRequests] : []),
        ],
      },
    ));
  }
}
