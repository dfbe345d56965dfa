import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startProvider } from "../../apps/server/src/testing/oidc-provider.ts";
import { createTestLocation } from "../../apps/server/src/testing/store.ts";
import { startPostgres } from "../deployment/testing/postgres.ts";
import { getCommandOutput } from "../testing/service.ts";
import { Site } from "../testing/site.ts";
import { launchChromium, openBrowserSession } from "./testing/browser.ts";
import { downloadTable, followLink, getButton, getLink, getTable, waitForText } from "./testing/steps.ts";

const ACCOUNTS = new Map([
  ["office", { email: "office@example.org", email_verified: true, groups: ["assessment"] }],
]);

test("on PostgreSQL with a separate worker, an admin signs in through OpenID Connect, imports, runs and publishes", async () => {
  const directory = await mkdtemp(join(tmpdir(), "chalkline-single-sign-on-"));
  onTestFinished(() => rm(directory, { recursive: true }));
  const postgres = await startPostgres();
  onTestFinished(async () => void (await postgres.remove()));
  const provider = await startProvider(ACCOUNTS);
  onTestFinished(() => provider.close());
  const browser = await launchChromium();
  onTestFinished(() => browser.close());

  const { clientSecret, ...client } = provider.settings;
  const settingsPath = join(directory, "oidc.json");
  await writeFile(
    settingsPath,
    JSON.stringify({ ...client, groups: [{ group: "assessment", role: "admin" }] }),
  );
  await getCommandOutput(["simulate", "--schools", "6", "--years", "3", "--out", directory]);
  const location = await createTestLocation(postgres.url);
  onTestFinished(() => location.remove());
  const site = new Site(location, { CHALKLINE_OIDC_CLIENT_SECRET: clientSecret });
  onTestFinished(() => site.killAll());
  const { url, admin } = await site.serve("--jobs", "0", "--oidc", settingsPath);
  const worker = site.spawn("worker");
  provider.register(`${url}/auth/oidc/callback`);

  const { page } = await openBrowserSession(browser, url);
  await page.goto("/sign-in");
  await followLink(getLink(page, "Sign in with your district account"));
  await page.locator("[name=login]").fill("office");
  await page.locator("[name=password]").fill("any");
  await followLink(getButton(page, "Sign-in"));
  await followLink(getButton(page, "Continue"));

  await page.goto("/datasets/new");
  for (const label of ["Scores", "Roster"]) {
    const path = join(directory, `simulated-${label.toLowerCase()}.csv`);
    await page.getByLabel(label, { exact: true }).setInputFiles(path);
  }
  await followLink(getButton(page, "Upload and preview"));
  await getButton(page, "Import").click();
  await getTable(page, "Rows by file").waitFor();
  await followLink(getLink(page, "Start a run"));
  await followLink(getLink(page, "Teachers by year"));
  await followLink(getButton(page, "Start the run"));
  await getButton(page, "Publish to schools").click();
  await waitForText(getTable(page, "Checks before publication"), "Passed");

  const { auditEvents } = await admin.request(
    '{ auditEvents(filter: { actor: "office@example.org" }, first: 1000) { nodes { action } } }',
  );
  expect(auditEvents.nodes.map(({ action }: { action: string }) => action)).toEqual(
    expect.arrayContaining(["session.started", "dataset.imported", "run.started", "run.published"]),
  );
  expect(worker.output().match(/"job ended"/g)!.length).toBeGreaterThanOrEqual(2);

  const { teachers } = await admin.request("{ teachers(first: 1) { nodes { id } } }");
  await page.goto(`/disclosures?teacherId=${teachers.nodes[0].id}`);
  expect(await downloadTable(page, "Viewings")).toContainEqual(
    expect.objectContaining({ Who: "admin@example.org", Saw: "Name, in a search or list" }),
  );
});
