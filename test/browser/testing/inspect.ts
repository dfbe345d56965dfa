import { parseHTML } from "linkedom";
import type { Page } from "playwright-core";
import { DESKTOP, PHONE, findAccessibilityViolations } from "./browser.ts";
import type { FetchedPage } from "./crawl.ts";

/** Pages that failed, in whole or in a streamed part, or that show a value that was never meant to be read. */
export function findBrokenPages(pages: FetchedPage[]) {
  return pages.flatMap(({ address, status, body }) => {
    const { document } = parseHTML(body);
    for (const unread of document.querySelectorAll("script, style, pre, code")) unread.remove();
    const leakedValue =
      /\$RX\(/.exec(body) ??
      /\b(NaN|undefined|Infinity)\b|\[object|cannot be shown/.exec(document.body.textContent);
    return status === 200 && !leakedValue ? [] : `${address}: ${status} ${leakedValue?.[0] ?? ""}`;
  });
}

function findLayoutErrors() {
  const errors = [];
  if (document.documentElement.scrollWidth > innerWidth)
    errors.push(`scrolls sideways at ${innerWidth} pixels`);
  if (document.querySelectorAll("h1").length !== 1) errors.push("does not have one heading");
  const ids = [...document.querySelectorAll("main [id]")].map(({ id }) => id);
  if (new Set(ids).size < ids.length) errors.push("gives two elements one id");
  for (const chart of document.querySelectorAll(".chart")) {
    if (!chart.closest("figure, section")?.querySelector("table"))
      errors.push(`has no table for: ${chart.ariaLabel}`);
  }
  return errors.map((error) => `${location.href} ${error}`);
}

/** What is wrong with the open page for someone with a screen reader, a keyboard or a phone. */
export async function findUsabilityErrors(page: Page) {
  await page.waitForFunction(() => !document.querySelector(".loading"));
  const errors = await findAccessibilityViolations(page);
  await page.setViewportSize(PHONE);
  errors.push(
    ...(await page.evaluate(findLayoutErrors)),
    ...(await findAccessibilityViolations(page, ["wcag22aa"])),
  );
  await page.setViewportSize(DESKTOP);
  return errors;
}
