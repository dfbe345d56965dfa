import { once } from "node:events";
import { text } from "node:stream/consumers";
import { SMTPServer } from "smtp-server";
import { afterAll, beforeEach, expect, test, vi } from "vitest";
import { findCredential } from "../../core/identity/sessions.ts";
import { OPERATOR } from "../../core/identity/viewer.ts";
import { startTestApp } from "../../testing/app.ts";
import { findAuditProblem } from "../../testing/tamper.ts";
import { sendNotice } from "./index.ts";
import { readMailSettings } from "./settings.ts";

const received: { to: string; body: string }[] = [];
/** The SMTP codes with which the next attempts are refused, by recipient or for `connection`. */
const refusalCodes = new Map<string, number[]>();

function takeRefusal(key: string) {
  const responseCode = refusalCodes.get(key)?.shift();
  return responseCode ? Object.assign(new Error("Refused by the test"), { responseCode }) : undefined;
}

const smtp = new SMTPServer({
  disabledCommands: ["STARTTLS"],
  allowInsecureAuth: true,
  disableReverseLookup: true,
  onConnect: (_, done) => done(takeRefusal("connection")),
  onAuth: ({ username, password }, _, done) =>
    password === "p@ss" ? done(null, { user: username }) : done(new Error("Wrong password")),
  onRcptTo: ({ address }, _, done) => done(takeRefusal(address)),
  onData: (stream, { envelope }, done) =>
    void text(stream).then((raw) => {
      // Decodes quoted-printable.
      received.push({
        to: envelope.rcptTo[0].address,
        body: raw.replaceAll("=\r\n", "").replaceAll("=3D", "="),
      });
      done();
    }),
});
await once(smtp.listen(0, "127.0.0.1"), "listening");
const smtpUrl = `smtp://mailer:p%40ss@127.0.0.1:${smtp.server.address().port}`;
vi.stubEnv("CHALKLINE_SMTP_URL", smtpUrl);
vi.stubEnv("CHALKLINE_MAIL_FROM", "Chalkline <growth@example.org>");
vi.stubEnv("CHALKLINE_MAIL_RETRY_SECONDS", "0.001");

const app = await startTestApp();
const { store, operator } = app;
for (const name of ["a", "b", "c"])
  await operator.request(`mutation { addUser(email: "${name}@example.org", role: REVIEWER) { id } }`);

beforeEach(async () => {
  received.length = 0;
  await store.db.notice.deleteMany();
});
afterAll(async () => {
  await app.close();
  smtp.close();
  vi.unstubAllEnvs();
});

async function waitForMail() {
  await vi.waitUntil(
    async () => (await store.db.notice.count({ where: { state: "pending" } })) === 0,
    60_000,
  );
  return (await operator.request("{ mailStatus { sent failed errors { email error willRetry } } }"))
    .mailStatus;
}

const listRecipients = () => received.map(({ to }) => to).sort();
const notice = {
  subject: "Results were withdrawn",
  text: "They were too early.",
  path: "/guide",
  recipients: {},
};
const queueNotice = (recipients = {}) =>
  store.transaction((tx) => sendNotice(tx, store, OPERATOR, { ...notice, recipients }));
const invite = async () =>
  (await operator.request("mutation { sendInvitations { count linksCsv } }")).sendInvitations;

test("invitations are retried if deferred, dropped if rejected, and link to the server's real address", async () => {
  refusalCodes.set("b@example.org", [451, 451]).set("c@example.org", [550]);
  expect(await invite()).toEqual({ count: 3, linksCsv: null });
  expect(await waitForMail()).toEqual({
    sent: 2,
    failed: 1,
    errors: [{ email: "c@example.org", error: expect.stringContaining("550"), willRetry: false }],
  });
  expect(listRecipients()).toEqual(["a@example.org", "b@example.org"]);
  for (const { to, body } of received) {
    const [link] = /^http\S+/m.exec(body)!;
    expect(new URL(link).origin).toBe(app.url);
    expect(
      (await findCredential(store, "sign-in", new URL(link).searchParams.get("token")!))?.user.email,
    ).toBe(to);
  }
  // Only the user whose email was rejected has no valid invitation.
  expect((await invite()).count).toBe(1);
  await waitForMail();
  expect((await invite()).count).toBe(0);
  expect(await findAuditProblem(operator)).toBeNull();
});

test("a notice outlasts a server that is unavailable, and reaches each selected user once", async () => {
  refusalCodes.set("connection", [421, 421]);
  expect(await queueNotice({ email: { not: "a@example.org" } })).toBe(2);
  expect(await waitForMail()).toEqual({ sent: 2, failed: 0, errors: [] });
  expect(listRecipients()).toEqual(["b@example.org", "c@example.org"]);
  expect(received[0].body).toMatch(/Subject: Results were withdrawn.*They were too early\./s);
  expect(received[0].body).toContain(`${app.url}/guide`);
});

test("a notice fails after seven attempts", async () => {
  refusalCodes.set("a@example.org", Array(8).fill(451));
  await queueNotice({ email: "a@example.org" });
  expect(await waitForMail()).toMatchObject({ sent: 0, failed: 1 });
  expect(refusalCodes.get("a@example.org")).toHaveLength(1);
});

test("a rolled-back transaction sends nothing", async () => {
  const transaction = store.transaction(async (tx) => {
    await sendNotice(tx, store, OPERATOR, notice);
    throw new Error("Rolled back");
  });
  await expect(transaction).rejects.toThrow("Rolled back");
  expect(await store.db.notice.count()).toBe(0);
});

test("invalid settings are named without the password", () => {
  vi.stubEnv("CHALKLINE_SMTP_URL", smtpUrl.replace("smtp", "http"));
  expect(readMailSettings).toThrow(
    /^CHALKLINE_SMTP_URL must be an smtp:\/\/ or smtps:\/\/ URL with a host\.$/,
  );
  vi.stubEnv("CHALKLINE_SMTP_URL", smtpUrl).stubEnv("CHALKLINE_MAIL_FROM", "");
  expect(readMailSettings).toThrow("CHALKLINE_MAIL_FROM");
});
