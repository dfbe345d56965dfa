import { readdir, readFile } from "node:fs/promises";
import { request } from "node:http";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { createSignInLink } from "../../core/identity/tokens.ts";
import { OPERATOR } from "../../core/identity/viewer.ts";
import { startTestApp, type TestApp, type TestUser } from "../../testing/app.ts";

const PUBLIC_URL = "https://growth.example.org";
const RATE = 40;

let app: TestApp;
let admin: TestUser;
beforeAll(async () => {
  vi.stubEnv("CHALKLINE_USER_RATE", String(RATE));
  vi.stubEnv("CHALKLINE_STRANGER_RATE", String(RATE));
  app = await startTestApp({ publicUrl: PUBLIC_URL });
  admin = await app.signIn({ role: "admin" });
});
afterAll(() => app.close());

const buildPostRequest = (body: string, headers: object = {}) => ({
  method: "POST",
  body,
  headers: { "content-type": "application/json", ...headers },
});
const VIEWER = JSON.stringify({ query: "{ viewer { id } }" });

test("behind TLS the cookie is secure, and HSTS is set", async () => {
  const { path } = await createSignInLink(app.store, OPERATOR, admin.viewer.email, "link");
  const { headers } = await app.anonymous.fetch(path);
  expect(headers.get("set-cookie")).toContain("HttpOnly; Secure; SameSite=Lax");
  expect(Object.fromEntries(headers)).toMatchObject({
    "strict-transport-security": "max-age=31536000",
    "content-security-policy": expect.stringContaining("default-src 'none'"),
    "x-content-type-options": "nosniff",
    "cache-control": "no-store",
  });
});

test.each([
  [{}, 200],
  [{ "sec-fetch-site": "same-origin" }, 200],
  [{ origin: PUBLIC_URL }, 200],
  [{ "sec-fetch-site": "cross-site" }, 403],
  [{ "sec-fetch-site": "same-site", origin: "https://blog.example.org" }, 403],
  [{ origin: "https://example.net" }, 403],
  [{ origin: "null" }, 403],
])("the cookie with %j gets %i", async (from, status) => {
  const headers = { cookie: `chalkline_session=${admin.token}`, ...from };
  const response = await app.anonymous.fetch("/graphql", buildPostRequest(VIEWER, headers));
  expect(response.status).toBe(status);
  expect(response.headers.has("access-control-allow-origin")).toBe(false);
  expect((await response.text()).includes(admin.viewer.id)).toBe(status === 200);
  if (status === 200) return;
  for (const path of ["/uploads", "/auth/sign-out", "/admin"]) {
    expect((await app.anonymous.fetch(path, buildPostRequest("", headers))).status).toBe(403);
  }
});

test("a body that is too large or malformed is rejected with a GraphQL-shaped error", async () => {
  const getStatusAndExtensions = async (body: string) => {
    const response = await admin.fetch("/graphql", buildPostRequest(body));
    return [
      response.status,
      ((await response.json()) as { errors: { extensions: object }[] }).errors[0].extensions,
    ];
  };
  expect(await getStatusAndExtensions(JSON.stringify({ query: " ".repeat(2 ** 20) }))).toEqual([
    413,
    { code: "LIMIT_EXCEEDED" },
  ]);
  expect(await getStatusAndExtensions("{")).toEqual([400, { code: "INVALID_INPUT" }]);
});

describe("uploads", () => {
  const listUploads = () => readdir(join(app.store.directory, "uploads")).catch(() => []);
  const beginUpload = (bytes: number) =>
    request(`${app.url}/uploads`, {
      method: "POST",
      headers: { authorization: `Bearer ${admin.token}`, "content-length": bytes },
    }).on("error", () => {});

  test("are for admins, and their names never become paths", async () => {
    const researcher = await app.signIn({ role: "researcher" });
    expect((await app.anonymous.fetch("/uploads", buildPostRequest("a,b"))).status).toBe(401);
    expect((await researcher.fetch("/uploads", buildPostRequest("a,b"))).status).toBe(403);
    expect(await listUploads()).toEqual([]);

    const { id } = (await (
      await admin.fetch("/uploads?name=../scores.csv", buildPostRequest("a,b"))
    ).json()) as {
      id: string;
    };
    const upload = await app.store.uploads.find(id);
    expect([upload.name, await readFile(upload.path, "utf8"), await listUploads()]).toEqual([
      "../scores.csv",
      "a,b",
      [id],
    ]);
    await admin.fetch(`/uploads/${id}`, { method: "DELETE" });
    expect(await listUploads()).toEqual([]);
  });

  test("leave no file when the connection is aborted", async () => {
    const upload = beginUpload(1000);
    upload.write("a,b");
    await vi.waitFor(async () => expect(await listUploads()).toHaveLength(1), 30_000);
    upload.destroy();
    await vi.waitFor(async () => expect(await listUploads()).toEqual([]), 30_000);
  });

  test("are rejected before they are read when they are too large", async () => {
    const upload = beginUpload(5 * 2 ** 30);
    upload.flushHeaders();
    expect(
      await new Promise((resolve) => upload.on("response", ({ statusCode }) => resolve(statusCode))),
    ).toBe(413);
    upload.destroy();
  });
});

test("metrics are for admins, and name no path", async () => {
  await admin.fetch("/downloads/teachers/T123");
  expect((await app.anonymous.fetch("/metrics")).status).toBe(401);
  const metrics = await (await admin.fetch("/metrics")).text();
  expect(metrics).toContain(
    'chalkline_http_request_duration_seconds_count{section="downloads",status="404"} 1',
  );
  expect(metrics).toContain('chalkline_jobs{state="queued"} 0');
  expect(metrics).not.toContain("T123");
});

test("the rate limit rejects only the user or anonymous address that exceeds it", async () => {
  const limitedUser = await app.signIn({ role: "researcher" });
  const responses = await Promise.all(
    Array.from({ length: RATE + 5 }, () => limitedUser.fetch("/graphql", buildPostRequest(VIEWER))),
  );
  const rejected = responses.filter(({ status }) => status === 429);
  expect(rejected).toHaveLength(5);
  expect(Number(rejected[0].headers.get("retry-after"))).toBeGreaterThan(0);

  const postWithForwardedAddress = (n: number) =>
    app.anonymous.fetch("/graphql", buildPostRequest(VIEWER, { "x-forwarded-for": `192.0.2.${n}` }));
  await Promise.all(Array.from({ length: RATE }, (_, n) => postWithForwardedAddress(n)));
  expect((await postWithForwardedAddress(RATE)).status).toBe(429);
  expect((await admin.fetch("/graphql", buildPostRequest(VIEWER))).status).toBe(200);
  expect((await app.anonymous.fetch("/readyz")).status).toBe(200);
});
