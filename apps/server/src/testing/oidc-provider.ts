import { randomUUID } from "node:crypto";
import type { RequestListener } from "node:http";
import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";
import { startListener } from "../platform/http/listen.ts";

/** A real OpenID Connect provider on loopback, whose accounts are the claims in `accounts`. */
export async function startProvider(accounts: Map<string, object>) {
  let handler: RequestListener;
  const listener = await startListener((request, response) => handler(request, response), "127.0.0.1", 0);
  const client = { clientId: "chalkline", clientSecret: randomUUID() };
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  const key = await exportJWK(privateKey);
  return {
    settings: { issuer: listener.url, ...client },
    register(redirectUri: string) {
      handler = new Provider(listener.url, {
        clients: [
          { client_id: client.clientId, client_secret: client.clientSecret, redirect_uris: [redirectUri] },
        ],
        pkce: { required: () => true },
        jwks: { keys: [key] },
        cookies: { keys: [randomUUID()] },
        ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
        claims: { email: ["email", "email_verified"], profile: ["name", "groups", "teacher_id"] },
        findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ sub, ...accounts.get(sub) }) }),
      }).callback();
    },
    close: () => listener.close(0),
  };
}

/** The minimum of a browser for signing in: cookies, redirects, and the provider's two forms. */
export class FakeBrowser {
  readonly cookies = new Map<string, string>();

  async open(url: URL, form?: Record<string, string>) {
    const response = await fetch(url, {
      redirect: "manual",
      headers: { cookie: [...this.cookies].map((pair) => pair.join("=")).join("; ") },
      ...(form && { method: "POST", body: new URLSearchParams(form) }),
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = /^([^=]+)=([^;]*)/.exec(line)!;
      this.cookies.set(name, value);
    }
    return response;
  }

  /** Signs in at the provider, and returns the callback URL that it redirects to. */
  async authorize(appUrl: string, login: string) {
    let url = new URL("/auth/oidc/start", appUrl);
    while (url.pathname !== "/auth/oidc/callback") {
      let response = await this.open(url);
      if (response.status === 200) {
        const [, prompt] = /name="prompt" value="(\w+)"/.exec(await response.text())!;
        response = await this.open(url, { prompt, login, password: "any" });
      }
      if (!response.headers.has("location"))
        throw new Error(`${url.pathname} returned status ${response.status} with no redirect.`);
      url = new URL(response.headers.get("location")!, url);
    }
    return url;
  }
}
