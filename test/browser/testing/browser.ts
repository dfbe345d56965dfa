import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium, type Browser, type BrowserContextOptions, type Page } from "playwright-core";

export const DESKTOP = { width: 1280, height: 860 };
export const PHONE = { width: 360, height: 740 };

export function launchChromium(): Promise<Browser> {
  const executablePath = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((directory) =>
      ["chromium", "chromium-browser", "google-chrome"].map((name) => join(directory, name)),
    )
    .find(existsSync);
  if (!executablePath) throw new Error("The browser tests need Chromium on the PATH.");
  return chromium.launch({
    executablePath,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"],
  });
}

export interface BrowserSession {
  readonly page: Page;
  /** Script errors, policy violations and requests to any other origin, so far. */
  readonly errors: string[];
}

/** A fresh browser profile. It holds the given session, or none for an anonymous user. */
export async function openBrowserSession(
  browser: Browser,
  origin: string,
  session?: string,
  options: BrowserContextOptions = {},
): Promise<BrowserSession> {
  const context = await browser.newContext({ baseURL: origin, viewport: DESKTOP, ...options });
  context.setDefaultTimeout(120_000);
  if (session) await context.addCookies([{ name: "chalkline_session", value: session, url: origin }]);
  const errors: string[] = [];
  context.on("request", (request) => {
    if (new URL(request.url()).origin !== origin) errors.push(`Outside request: ${request.url()}`);
  });
  const page = await context.newPage();
  page.on("pageerror", (error) => errors.push(`${page.url()}: ${error.message}`));
  page.on("console", (message) => {
    if (message.text().includes("Content Security Policy")) errors.push(`${page.url()}: ${message.text()}`);
  });
  return { page, errors };
}

const WCAG_22_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];

/** What axe finds wrong with the page, with every folded section opened. */
export async function findAccessibilityViolations(page: Page, tags = WCAG_22_AA): Promise<string[]> {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate((tags) => {
    for (const section of document.querySelectorAll("details")) section.open = true;
    return (window as unknown as { axe: typeof axe }).axe.run({ runOnly: tags, resultTypes: ["violations"] });
  }, tags);
  return violations.map(({ id, nodes }) => `${page.url()}: ${id} at ${nodes[0].html}`);
}
