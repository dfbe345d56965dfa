import { afterAll, beforeAll, expect, test } from "vitest";
import { startTestApp, type TestApp, createTestClient } from "../../testing/app.ts";
import { startProvider, FakeBrowser } from "../../testing/oidc-provider.ts";
import { oidcSettingsSchema } from "./oidc-settings.ts";
import { addUser, removeUser, updateUser } from "./users.ts";
import { OPERATOR } from "./viewer.ts";

const accounts = new Map<string, object>();
const provider = await startProvider(accounts);
let app: TestApp;

beforeAll(async () => {
  const { clientSecret, ...settings } = provider.settings;
  const groups = [
    { group: "assessment", role: "admin" },
    { group: "north-campus", role: "principal", schoolIds: ["1", "2"] },
    { group: "principal-*", role: "principal" },
    { group: "staff", role: "teacher" },
  ];
  app = await startTestApp({ oidc: { ...oidcSettingsSchema.parse({ ...settings, groups }), clientSecret } });
  provider.register(`${app.url}/auth/oidc/callback`);
});
afterAll(() => Promise.all([app.close(), provider.close()]));

const fetchViewer = async (token?: string) =>
  (await createTestClient(app.url, token ?? null).raw("{ viewer { email role schoolIds teacherId } }")).data
    ?.viewer ?? null;

async function signIn(login: string, claims: object) {
  accounts.set(login, { email: `${login}@example.org`, email_verified: true, ...claims });
  const visitor = new FakeBrowser();
  const response = await visitor.open(await visitor.authorize(app.url, login));
  const token = visitor.cookies.get("chalkline_session");
  return { landing: response.headers.get("location"), token, viewer: await fetchViewer(token) };
}

const REJECTED = { landing: "/sign-in?error=access", viewer: null };

test("groups give a role and schools, and are read again at each sign-in", async () => {
  const first = await signIn("head", { groups: ["staff", "principal-0010", "north-campus"] });
  expect(first).toMatchObject({ landing: "/", viewer: { role: "PRINCIPAL", schoolIds: ["0010", "1", "2"] } });

  await signIn("head", { groups: ["staff"], teacher_id: "T7", email: "renamed@example.org" });
  expect(await fetchViewer(first.token)).toEqual({
    email: "head@example.org",
    role: "TEACHER",
    schoolIds: [],
    teacherId: "T7",
  });

  expect(await signIn("head", { groups: ["alumni"] })).toMatchObject(REJECTED);
  expect(await fetchViewer(first.token)).toBeNull();
  expect((await signIn("head", { groups: "assessment" })).viewer.role).toBe("ADMIN");
});

test("nobody gets in without a matching group, a teacher id or a verified address", async () => {
  expect(await signIn("parent", {})).toMatchObject(REJECTED);
  expect(await signIn("aide", { groups: ["staff"] })).toMatchObject(REJECTED);
  expect(await signIn("unverified", { groups: ["assessment"], email_verified: false })).toMatchObject(
    REJECTED,
  );
  expect(await signIn("unstated", { groups: ["assessment"], email_verified: undefined })).toMatchObject(
    REJECTED,
  );
});

test("an admin's decisions outlast the user's groups", async () => {
  const claims = { groups: ["north-campus"] };
  await signIn("deputy", claims);
  const renamed = { email: "deputy@example.org", name: "Deputy", schoolIds: ["2", "1"] };
  expect((await updateUser(app.store, OPERATOR, renamed)).fromGroups).toBe(true);
  await updateUser(app.store, OPERATOR, { email: "deputy@example.org", schoolIds: ["2"] });
  expect((await signIn("deputy", claims)).viewer.schoolIds).toEqual(["2"]);
  await removeUser(app.store, OPERATOR, "deputy@example.org");
  expect(await signIn("deputy", claims)).toMatchObject(REJECTED);
});

test("an added user is matched by address once, and by subject from then on", async () => {
  await addUser(app.store, OPERATOR, { email: "auditor@example.org", role: "reviewer" });
  expect((await signIn("auditor", {})).viewer.role).toBe("REVIEWER");
  expect(await signIn("successor", { email: "auditor@example.org", groups: ["assessment"] })).toMatchObject(
    REJECTED,
  );
});

test("a provider's callback is accepted once, and only in the browser that started the sign-in", async () => {
  accounts.set("analyst", { email: "analyst@example.org", email_verified: true, groups: ["assessment"] });
  const [owner, other] = [new FakeBrowser(), new FakeBrowser()];
  const callback = await owner.authorize(app.url, "analyst");
  const pending = owner.cookies.get("chalkline_sign_in")!;
  const getRedirect = async (visitor: FakeBrowser) => (await visitor.open(callback)).headers.get("location");

  expect(await getRedirect(other)).toBe("/sign-in?error=provider");
  await other.open(new URL("/auth/oidc/start", app.url));
  expect(await getRedirect(other)).toBe("/sign-in?error=provider");
  expect(await getRedirect(owner)).toBe("/");
  other.cookies.set("chalkline_sign_in", pending);
  expect(await getRedirect(other)).toBe("/sign-in?error=provider");
  expect(await fetchViewer(pending)).toBeNull();
});

test("a provider without TLS is refused", () => {
  const { error } = oidcSettingsSchema.safeParse({
    issuer: "http://login.example.org",
    clientId: "chalkline",
  });
  expect(error?.issues[0].message).toBe("must be an https address");
});
