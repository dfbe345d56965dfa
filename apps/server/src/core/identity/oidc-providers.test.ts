import express from "express";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { createSignInRouter } from "../../app/http/sign-in-routes.ts";
import { startListener } from "../../platform/http/listen.ts";
import { FakeBrowser } from "../../testing/oidc-provider.ts";
import { openTestStore } from "../../testing/store.ts";
import { type ProviderBehaviour, startStrictProvider } from "../../testing/strict-provider.ts";
import { oidcSettingsSchema } from "./oidc-settings.ts";
import { findCredential } from "./sessions.ts";
import { issueToken } from "./tokens.ts";
import { addUser, removeUser, updateUser } from "./users.ts";
import { OPERATOR } from "./viewer.ts";

const store = await openTestStore();
afterAll(() => store.close());
const warn = vi.spyOn(store.log, "warn").mockImplementation(() => {});
const groups = [
  { group: "research", role: "researcher" },
  { group: "office", role: "admin" },
];

/** Returns a function that follows redirects from `path`, and gives the user's address or the logged cause. */
async function startSite(settings: object, deviations: Partial<ProviderBehaviour> = {}) {
  const behaviour: ProviderBehaviour = { acceptedMethod: "client_secret_basic", claims: {}, ...deviations };
  const provider = await startStrictProvider(behaviour);
  const { clientSecret, ...client } = provider.settings;
  const oidc = { ...oidcSettingsSchema.parse({ ...client, groups, ...settings }), clientSecret };
  const site = await startListener(express().use(createSignInRouter(store, { oidc })), "127.0.0.1", 0);
  onTestFinished(async () => void (await Promise.all([site.close(0), provider.close()])));
  return async (claims: object, path = "/auth/oidc/start") => {
    behaviour.claims = claims;
    warn.mockClear();
    const browser = new FakeBrowser();
    let url = new URL(path, site.url);
    for (let count = 0; !["/", "/sign-in"].includes(url.pathname); count++) {
      expect(count).toBeLessThan(8);
      url = new URL((await browser.open(url)).headers.get("location")!, url);
    }
    expect(JSON.stringify(warn.mock.calls)).not.toContain("@");
    const session = await findCredential(store, "api", browser.cookies.get("chalkline_session") ?? "");
    return session?.user.email ?? (warn.mock.lastCall![0] as { cause: string }).cause;
  };
}

const buildClaims = (name: string, others = {}) => ({
  sub: name,
  email: `${name}@example.org`,
  email_verified: true,
  groups: ["research"],
  ...others,
});

describe("Entra ID", () => {
  test("a groups overage rejects the sign-in and changes nothing", async () => {
    const signIn = await startSite({});
    const email = await signIn(buildClaims("overage"));
    const { jwt } = await issueToken(store, OPERATOR, email);
    const overage = { groups: undefined, _claim_names: { groups: "src1" }, _claim_sources: { src1: {} } };
    expect(await signIn(buildClaims("overage", overage))).toBe("groups-overage");
    expect((await findCredential(store, "api", jwt))?.user).toMatchObject({ email, role: "researcher" });
  });

  test.each(["common", "organizations/v2.0", "consumers/v2.0"])("the issuer /%s is rejected", (path) => {
    const { error } = oidcSettingsSchema.safeParse({
      issuer: `https://login.example.org/${path}`,
      clientId: "a",
    });
    expect(error?.issues[0].message).toMatch(/one tenant/);
  });

  test("other claims can give the subject and the address", async () => {
    const signIn = await startSite({ subjectClaim: "oid", emailClaim: "upn", trustEmail: true });
    const claims = { sub: "first", oid: "object-1", upn: "upn@example.org", groups: ["research"] };
    expect(await signIn(claims)).toBe("upn@example.org");
    expect(await signIn({ ...claims, sub: "second" })).toBe("upn@example.org");
    expect(await signIn({ ...claims, sub: "third", oid: "object-2" })).toBe("linked-to-other-subject");
  });
});

test("relinking lets a new subject take an account, and ends the earlier one's tokens", async () => {
  const signIn = await startSite({});
  const email = await signIn(buildClaims("relinked"));
  const { jwt } = await issueToken(store, OPERATOR, email);
  await updateUser(store, OPERATOR, { email, relink: true });
  expect(await findCredential(store, "api", jwt)).toBeNull();
  expect(await signIn(buildClaims("relinked", { sub: "new" }))).toBe(email);
  expect(await signIn(buildClaims("relinked"))).toBe("linked-to-other-subject");
});

const BOTH = ["client_secret_basic", "client_secret_post"];

test.each([
  ["post", BOTH, undefined],
  ["basic", ["client_secret_basic"], undefined],
  ["basic", undefined, undefined],
  ["basic", BOTH, "client_secret_basic"],
] as const)(
  "the client authenticates by %s if %j are listed and the setting is %s",
  async (method, listed, setting) => {
    const deviations = {
      acceptedMethod: `client_secret_${method}` as const,
      listedMethods: listed && [...listed],
    };
    const signIn = await startSite({ clientAuthentication: setting }, deviations);
    const name = crypto.randomUUID();
    expect(await signIn(buildClaims(name))).toBe(`${name}@example.org`);
  },
);

describe("Clever", () => {
  test("trustEmail accepts an unverified address", async () => {
    const signIn = await startSite({ trustEmail: true });
    expect(await signIn(buildClaims("unverified", { email_verified: false }))).toBe("unverified@example.org");
  });

  test("a callback with no state starts the flow over, once", async () => {
    const path = "/auth/oidc/callback?code=unsolicited";
    expect(await (await startSite({}))(buildClaims("portal"), path)).toBe("portal@example.org");
    expect(await (await startSite({}, { omitsState: true }))(buildClaims("portal"), path)).toBe("provider");
  });
});

test("the last admin is neither removed nor demoted, by an admin or by groups", async () => {
  const signIn = await startSite({});
  const email = await signIn(buildClaims("last", { groups: ["office"] }));
  await expect(removeUser(store, OPERATOR, email)).rejects.toThrow(/last admin/);
  await expect(updateUser(store, OPERATOR, { email, role: "reviewer" })).rejects.toThrow(/last admin/);
  expect(await signIn(buildClaims("last"))).toBe("last-admin");
  await addUser(store, OPERATOR, { email: "second@example.org", role: "admin" });
  expect((await removeUser(store, OPERATOR, email)).removedAt).not.toBeNull();
});
