import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { decodeJwt, decodeProtectedHeader, SignJWT, UnsecuredJWT } from "jose";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startTestApp, type TestApp, createTestClient, type TestUser } from "../../testing/app.ts";
import { createSignInLink } from "./tokens.ts";
import { OPERATOR } from "./viewer.ts";

let app: TestApp;
let admin: TestUser;
beforeAll(async () => {
  app = await startTestApp();
  admin = await app.signIn({ role: "admin" });
});
afterAll(() => app.close());

const fetchViewer = async (token: string) =>
  (await createTestClient(app.url, token).raw("{ viewer { email role schoolIds teacherId } }")).data
    ?.viewer ?? null;
const runMutation = async (call: string, as: TestUser = admin) =>
  (await as.request(`mutation { result: ${call} }`)).result;
const getSessionCookie = (response: Response) =>
  /chalkline_session=([^;]+)/.exec(response.headers.get("set-cookie") ?? "")?.[1];
const listLatestActions = async (take: number) =>
  (
    await app.store.db.auditEntry.findMany({
      where: { action: { notIn: ["data.read", "access.denied"] } },
      orderBy: { index: "desc" },
      take,
    })
  )
    .map(({ action }) => action)
    .reverse();

describe("users", () => {
  test("a change of schools or a removal holds from the next request, and is logged", async () => {
    const { token, viewer } = await app.signIn({ role: "principal", schoolIds: ["0010", "10"] });
    expect((await fetchViewer(token)).schoolIds).toEqual(["0010", "10"]);
    await runMutation(`updateUser(email: "${viewer.email}", schoolIds: ["10"]) { id }`);
    expect((await fetchViewer(token)).schoolIds).toEqual(["10"]);
    await runMutation(`updateUser(email: "${viewer.email}", role: TEACHER, teacherId: "T1") { id }`);
    expect(await fetchViewer(token)).toMatchObject({ role: "TEACHER", schoolIds: [], teacherId: "T1" });

    await runMutation(`removeUser(email: "${viewer.email}") { id }`);
    expect(await fetchViewer(token)).toBeNull();
    await runMutation(`addUser(email: "${viewer.email.toUpperCase()}", role: REVIEWER) { id }`);
    expect(await fetchViewer(token)).toBeNull();
    expect(await listLatestActions(4)).toEqual([
      "user.updated",
      "user.updated",
      "user.removed",
      "user.added",
    ]);
  });

  test("are found by id, by role, and by part of their address or name", async () => {
    const { viewer } = await app.signIn({ role: "teacher", teacherId: "T9", name: "Teacher 100%" });
    const searchUsers = async (args: string) =>
      (await admin.request(`{ users(${args}) { nodes { id } } }`)).users.nodes;
    for (const args of [`search: "%"`, `search: "${viewer.email.toUpperCase()}"`, "role: TEACHER"]) {
      expect(await searchUsers(args)).toEqual([{ id: viewer.id }]);
    }
    expect(await admin.request(`{ user(id: "${viewer.id}") { teacherId } }`)).toEqual({
      user: { teacherId: "T9" },
    });
  });

  test.each([
    [`email: "nobody", role: ADMIN`, "email"],
    [`email: "a@example.org", role: PRINCIPAL`, "needs at least one school"],
    [`email: "a@example.org", role: TEACHER`, "needs the teacher id"],
    [`email: "a@example.org", role: RESEARCHER, schoolIds: ["1"]`, "sees every school"],
    [`email: "a@example.org", role: ADMIN, name: "\\u0000"`, "control character"],
    [`email: " Admin1@example.org", role: ADMIN`, "already a user"],
  ])("addUser(%s) is refused", async (fields, message) => {
    await expect(runMutation(`addUser(${fields}) { id }`)).rejects.toThrow(message);
  });
});

describe("tokens", () => {
  test("only an unaltered JWT of this store counts", async () => {
    const claims = decodeJwt(admin.token);
    const header = decodeProtectedHeader(admin.token) as { alg: string };
    const [head, , signature] = admin.token.split(".");
    const longer = Buffer.from(JSON.stringify({ ...claims, exp: claims.exp! + 1 })).toString("base64url");
    const otherKey = new Uint8Array(32);
    const forgeries = [
      new UnsecuredJWT(claims).encode(),
      await new SignJWT(claims).setProtectedHeader(header).sign(otherKey),
      await new SignJWT(claims)
        .setProtectedHeader({ ...header, kid: "../pseudonym.key" })
        .sign(app.store.keys.pseudonym),
      [head, longer, signature].join("."),
      "not.a.jwt",
    ];
    for (const forgery of forgeries) expect(await fetchViewer(forgery)).toBeNull();
    expect((await fetchViewer(admin.token)).role).toBe("ADMIN");
  });

  test("a token stops at its expiry, though it was accepted before", async () => {
    const { id, jwt, createdAt, expiresAt } = await runMutation(
      "issueToken(days: 2) { id jwt createdAt expiresAt }",
    );
    expect((Date.parse(expiresAt) - Date.parse(createdAt)) / 86_400_000).toBeCloseTo(2, 3);
    expect(await fetchViewer(jwt)).not.toBeNull();
    await app.store.db.credential.update({ where: { id }, data: { expiresAt: new Date(Date.now() - 1000) } });
    expect(await fetchViewer(jwt)).toBeNull();
    await expect(runMutation("issueToken(days: 400) { id }")).rejects.toThrow("days");
  });

  test("users manage their own tokens and nobody else's", async () => {
    const researcher = await app.signIn({ role: "researcher" });
    const own = await runMutation(`issueToken(label: "R script") { id jwt }`, researcher);
    const listLabels = async () => (await researcher.request("{ apiTokens { label } }")).apiTokens;
    expect(await listLabels()).toEqual([{ label: "R script" }, { label: null }]);

    const forbidden = { code: "FORBIDDEN" };
    await expect(
      runMutation(`issueToken(email: "${admin.viewer.email}") { jwt }`, researcher),
    ).rejects.toMatchObject(forbidden);
    await expect(
      researcher.request(`{ apiTokens(email: "${admin.viewer.email}") { id } }`),
    ).rejects.toMatchObject(forbidden);
    await expect(
      runMutation(`revokeToken(id: "${decodeJwt(admin.token).jti}") { id }`, researcher),
    ).rejects.toThrow("no such token");

    expect(await fetchViewer(own.jwt)).not.toBeNull();
    await runMutation(`revokeToken(id: "${own.id}") { id }`, researcher);
    expect(await fetchViewer(own.jwt)).toBeNull();
    expect(await listLabels()).toEqual([{ label: null }]);
  });
});

describe("links", () => {
  const createInvitation = async () =>
    (await runMutation(`inviteUser(email: "${admin.viewer.email}") { path }`)).path as string;

  test("an invitation survives being opened, and signs one visitor in", async () => {
    const path = await createInvitation();
    expect(await fetchViewer(path.split("=")[1])).toBeNull();
    const opened = await app.anonymous.fetch(path);
    expect([opened.status, getSessionCookie(opened)]).toEqual([200, undefined]);

    const responses = await Promise.all(
      [1, 2, 3, 4].map(() => app.anonymous.fetch(path, { method: "POST" })),
    );
    expect(responses.map(({ headers }) => headers.get("location")).sort()).toEqual([
      "/",
      ...Array(3).fill("/sign-in?error=link"),
    ]);
    const acceptedResponse = responses.find(getSessionCookie)!;
    expect(acceptedResponse.headers.get("set-cookie")).toMatch(/HttpOnly; SameSite=Lax$/);
    expect((await fetchViewer(getSessionCookie(acceptedResponse)!)).email).toBe(admin.viewer.email);
  });

  test("neither a replaced invitation nor an API token is a link", async () => {
    const replaced = await createInvitation();
    await createInvitation();
    for (const path of [replaced, `/auth/link?token=${admin.token}`]) {
      expect(getSessionCookie(await app.anonymous.fetch(path, { method: "POST" }))).toBeUndefined();
    }
  });

  test("a demo link works again, and signing out ends only that session", async () => {
    const { path } = await createSignInLink(app.store, OPERATOR, admin.viewer.email, "link");
    const [first, second] = [
      getSessionCookie(await app.anonymous.fetch(path))!,
      getSessionCookie(await app.anonymous.fetch(path))!,
    ];
    await app.anonymous.fetch("/auth/sign-out", {
      method: "POST",
      headers: { cookie: `chalkline_session=${first}` },
    });
    expect(await fetchViewer(first)).toBeNull();
    expect(await fetchViewer(second)).not.toBeNull();
    expect(await listLatestActions(3)).toEqual(["session.started", "session.started", "session.ended"]);
  });
});

test("rotating the key keeps earlier tokens, unless the old keys are retired", async () => {
  expect(await runMutation("rotateSigningKey")).toBe("2");
  const { jwt } = await runMutation("issueToken { jwt }");
  expect(decodeProtectedHeader(jwt).kid).toBe("2");
  expect([await fetchViewer(jwt), await fetchViewer(admin.token)]).not.toContain(null);

  await runMutation("rotateSigningKey(retireOld: true)");
  expect([await fetchViewer(jwt), await fetchViewer(admin.token)]).toEqual([null, null]);
  expect(await readdir(join(app.store.directory, "keys", "tokens"))).toEqual(["3"]);
  expect(await fetchViewer((await app.signIn({ role: "reviewer" })).token)).not.toBeNull();
});
