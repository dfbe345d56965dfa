import type { IncomingMessage } from "node:http";
import { text } from "node:stream/consumers";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { startListener } from "../platform/http/listen.ts";

export interface ProviderBehaviour {
  /** What its metadata lists. Omitted if undefined. */
  listedMethods?: string[];
  /** The only client authentication that its token endpoint accepts. */
  acceptedMethod: "client_secret_basic" | "client_secret_post";
  /** The claims of the next ID token. */
  claims: object;
  omitsState?: boolean;
}

/** A loopback provider that deviates as `behaviour` says. It signs in with no form, and its UserInfo always fails. */
export async function startStrictProvider(behaviour: ProviderBehaviour) {
  const { privateKey, publicKey } = await generateKeyPair("RS256");
  const client = { clientId: "chalkline", clientSecret: "secret" };

  async function respond(request: IncomingMessage): Promise<[status: number, body: object | URL]> {
    const { pathname, searchParams } = new URL(request.url!, issuer);
    if (pathname === "/jwks") return [200, { keys: [await exportJWK(publicKey)] }];
    if (pathname === "/.well-known/openid-configuration") {
      const endpoints = ["authorization", "token", "userinfo"].map((name) => [
        `${name}_endpoint`,
        `${issuer}/${name}`,
      ]);
      const methods = { token_endpoint_auth_methods_supported: behaviour.listedMethods };
      return [200, { issuer, jwks_uri: `${issuer}/jwks`, ...Object.fromEntries(endpoints), ...methods }];
    }
    if (pathname === "/authorization") {
      const callback = new URL(searchParams.get("redirect_uri")!);
      // The code carries the nonce, so that the provider needs no state of its own.
      callback.searchParams.set("code", searchParams.get("nonce")!);
      if (!behaviour.omitsState) callback.searchParams.set("state", searchParams.get("state")!);
      return [303, callback];
    }
    if (pathname !== "/token") return [500, {}];
    const form = new URLSearchParams(await text(request));
    const isAuthenticated =
      behaviour.acceptedMethod === "client_secret_post"
        ? form.get("client_secret") === client.clientSecret
        : request.headers.authorization === `Basic ${btoa(`${client.clientId}:${client.clientSecret}`)}`;
    if (!isAuthenticated) return [400, { error: "invalid_client" }];
    const idToken = new SignJWT({
      iss: issuer,
      aud: client.clientId,
      nonce: form.get("code"),
      ...behaviour.claims,
    })
      .setProtectedHeader({ alg: "RS256" })
      .setIssuedAt()
      .setExpirationTime("10m");
    return [200, { access_token: "token", token_type: "Bearer", id_token: await idToken.sign(privateKey) }];
  }

  const listener = await startListener(
    (request, response) =>
      void respond(request).then(([status, body]) =>
        body instanceof URL
          ? response.writeHead(status, { location: body.href }).end()
          : response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body)),
      ),
    "127.0.0.1",
    0,
  );
  const issuer: string = listener.url;
  return { settings: { issuer, ...client }, close: () => listener.close(0) };
}
