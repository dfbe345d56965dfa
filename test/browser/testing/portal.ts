import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { BrowserContextOptions, Page } from "playwright-core";
import { afterAll, afterEach, expect, vi } from "vitest";
import { StoreClient } from "../../../apps/server/src/app/operator-api/client.ts";
import { getCommandOutput, startCommand } from "../../testing/service.ts";
import type { Client } from "../../testing/site.ts";
import { launchChromium, openBrowserSession, type BrowserSession } from "./browser.ts";
import { waitForHydration } from "./steps.ts";
import { type Role, ROLES } from "../../../apps/server/src/core/roles/role-policies.ts";

/**
 * The built command on a new store, and a browser, for one test file.
 * A test fails if any of its pages throws, breaks the content policy or reaches outside.
 */
export async function startPortal(command: "serve" | "demo") {
  // A task spans imports and fits, whose threads yield to everything else on a busy machine.
  vi.setConfig({ testTimeout: 900_000 });
  const directory = await mkdtemp(join(tmpdir(), "chalkline-browser-"));
  const store = ["--data", join(directory, "store")];
  const [server, browser] = await Promise.all([
    startCommand([command, "--port", "0", ...store]),
    launchChromium(),
  ]);
  const browserSessions: BrowserSession[] = [];
  afterEach(async () => {
    const ended = browserSessions.splice(0);
    await Promise.all(ended.map(({ page }) => page.context().close()));
    expect(ended.flatMap(({ errors: faults }) => faults)).toEqual([]);
  });
  afterAll(async () => {
    await Promise.all([browser.close(), server.stop()]);
    await rm(directory, { recursive: true });
  });

  const chalkline = (...args: string[]) => getCommandOutput([...args, ...store]);
  return {
    origin: server.url,
    folder: directory,
    server,
    chalkline,
    api: (session: string) => new StoreClient(server.url, session) as Client,
    async addUser(role: string, ...flags: string[]) {
      const email = `${role}@example.org`;
      await chalkline("user", "add", email, "--role", role, ...flags);
      return chalkline("token", email);
    },
    async open(session: string | undefined, address = "/", options?: BrowserContextOptions): Promise<Page> {
      const browserSession = await openBrowserSession(browser, server.url, session, options);
      browserSessions.push(browserSession);
      await browserSession.page.goto(address);
      await waitForHydration(browserSession.page);
      return browserSession.page;
    },
  };
}

/** The demo, with a session for each role from the link that it prints. */
export async function startDemo() {
  const portal = await startPortal("demo");
  const sessions = {} as Record<Role, string>;
  for (const role of ROLES) {
    const [, link] = await portal.server.waitFor(new RegExp(`^${role} +(\\S+)\\n`, "m"));
    const [cookie] = (await fetch(link, { redirect: "manual" })).headers.getSetCookie();
    sessions[role] = /^chalkline_session=([^;]+)/.exec(cookie)![1];
  }
  return { ...portal, sessions };
}
