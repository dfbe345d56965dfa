import type { MailSettings } from "./settings.ts";

const LOOPBACK_HOSTS = ["127.0.0.1", "[::1]", "localhost"];
const TIMEOUT_MILLISECONDS = 30_000;

export interface Email {
  readonly to: string;
  readonly subject: string;
  readonly text: string;
}

export interface MailTransport extends Disposable {
  send(email: Email): Promise<void>;
}

/** Opens one reusable SMTP connection. An invitation is a credential, so TLS is required except on loopback. */
export async function openTransport({ smtpUrl, from }: MailSettings): Promise<MailTransport> {
  const { createTransport } = await import("nodemailer");
  const transporter = createTransport({
    url: smtpUrl.href,
    requireTLS: !LOOPBACK_HOSTS.includes(smtpUrl.hostname),
    pool: true,
    maxConnections: 1,
    maxRequeues: 0,
    connectionTimeout: TIMEOUT_MILLISECONDS,
    socketTimeout: TIMEOUT_MILLISECONDS,
  });
  return {
    async send({ to, ...content }) {
      await transporter.sendMail({ from, to: { name: "", address: to }, ...content });
    },
    [Symbol.dispose]: () => transporter.close(),
  };
}

/**
 * `rejected`: the server refused this message permanently. `deferred`: it refused this message for now.
 * `unavailable`: the connection, sign-in or sender failed, so every other message would fail too.
 */
export function classifyFailure(error: unknown): "rejected" | "deferred" | "unavailable" {
  const { code, command, responseCode } = error as { code?: string; command?: string; responseCode?: number };
  const isAboutMessage = (code === "EENVELOPE" || code === "EMESSAGE") && command !== "MAIL FROM";
  if (!isAboutMessage) return "unavailable";
  return responseCode !== undefined && responseCode < 500 ? "deferred" : "rejected";
}
