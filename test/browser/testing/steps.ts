import { readFile } from "node:fs/promises";
import { parse } from "csv-parse/sync";
import type { Locator, Page } from "playwright-core";

type Name = string | RegExp;

export function getCard(page: Page, name: Name) {
  return page.getByRole("region", { name, exact: true });
}

export function getTable(page: Page, name: string) {
  return page.getByRole("table", { name, exact: true });
}

export function getLink(within: Page | Locator, name: Name) {
  return within.getByRole("link", { name, exact: true }).first();
}

/** Waits until a Next.js page has hydrated, which appends its route announcer. Other pages need no wait. */
export async function waitForHydration(page: Page) {
  await page.waitForFunction(() => !("__next_f" in self) || document.querySelector("next-route-announcer"));
}

/** Clicks, and waits until the page that it leads to has loaded and hydrated. */
export async function followLink(target: Locator) {
  const page = target.page();
  // Otherwise the load event of a navigation in progress could be taken for that of the click.
  await target.waitFor();
  await page.waitForLoadState();
  await Promise.all([page.waitForEvent("load"), target.click()]);
  await waitForHydration(page);
}

export function getButton(within: Page | Locator, name: Name) {
  return within.getByRole("button", { name, exact: true });
}

/** Waits for the text to show, and gives all that its element says. */
export function waitForText(within: Page | Locator, text: Name) {
  return within.getByText(text).filter({ visible: true }).first().innerText();
}

/** Uploads `files`, keyed by the label of their input, and waits for the columns page. */
export async function uploadFiles(page: Page, files: Record<string, string | string[]>) {
  for (const [label, paths] of Object.entries(files))
    await page.getByLabel(label, { exact: true }).setInputFiles(paths);
  await followLink(getButton(page, "Upload and preview"));
}

/** Approves the school roster that `page` shows, with every checkbox of its approval form checked. */
export async function approveRoster(page: Page) {
  for (const checkbox of await getCard(page, "Approval").getByRole("checkbox").all()) await checkbox.check();
  await getButton(page, "Approve").click();
  await waitForText(page, "Approved on");
}

export async function downloadBytes(target: Locator) {
  const [download] = await Promise.all([target.page().waitForEvent("download"), target.click()]);
  return readFile(await download.path());
}

export async function downloadText(target: Locator) {
  return (await downloadBytes(target)).toString();
}

export async function downloadTable(page: Page, title: string): Promise<Record<string, string>[]> {
  return parse(await downloadText(getLink(page, `Download CSV: ${title}`)), { bom: true, columns: true });
}

/** Parses a number that has a Unicode minus sign and thousands separators. */
export function parseDisplayedNumber(text: string) {
  return Number(text.replace("−", "-").replaceAll(",", ""));
}
