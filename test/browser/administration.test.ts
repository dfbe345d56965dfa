import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { waitForJobOutput, startImport, startRun } from "../testing/operations.ts";
import { getCommandOutput } from "../testing/service.ts";
import { fetchPage } from "./testing/crawl.ts";
import { startPortal } from "./testing/portal.ts";
import { getButton, downloadTable, followLink, getLink, waitForText, getTable } from "./testing/steps.ts";

const { origin, folder, open, api, addUser } = await startPortal("serve");
const adminSession = await addUser("admin");
const admin = api(adminSession);
await getCommandOutput([
  "simulate",
  "--schools",
  "14",
  "--years",
  "4",
  "--co-teaching",
  "0",
  "--out",
  folder,
]);

const [header, ...rows] = (await readFile(join(folder, "simulated-scores.csv"), "utf8")).trim().split("\n");
const getRowYear = (row: string) => row.split(",")[header.split(",").indexOf("year")];
const lastYearRows = rows.filter((row) => getRowYear(row) === "2026");
async function buildScoresFile(name: string, lines: string[]) {
  await writeFile(join(folder, name), `${[header, ...lines].join("\n")}\n`);
  return join(folder, name);
}
const earlier = await buildScoresFile(
  "simulated-earlier.csv",
  rows.filter((row) => getRowYear(row) !== "2026"),
);
const dataset = await waitForJobOutput(admin, startImport(admin, earlier));
const run = await waitForJobOutput(admin, startRun(admin, dataset.id));

test("a run waits for a reviewer's sign-off once an admin requires one", async () => {
  const page = await open(adminSession);
  await getButton(page, "Require a sign-off").click();
  await waitForText(page, "only after a reviewer has signed it off");
  await page.goto(`/runs/${run.id}`);
  await getButton(page, "Publish to schools").click();
  await waitForText(page.getByRole("status"), /sign/);

  const reviewer = await open(await addUser("reviewer"), `/runs/${run.id}`);
  await reviewer.getByLabel("What you reviewed").fill("The sample and the settings.");
  await getButton(reviewer, "Sign off").click();
  await waitForText(reviewer.locator(".note"), "The sample and the settings.");
  await getButton(page, "Publish to schools").click();
  await waitForText(getTable(page, "Checks before publication"), "Passed");
});

test("a change of a principal's schools, and then their removal, holds from their next page", async () => {
  const session = await addUser("principal", "--school", "S01");
  const fetchStatuses = () =>
    Promise.all(
      ["S01", "S14"].map(async (id) => (await fetchPage(origin, `/schools/${id}`, session)).status),
    );
  expect(await fetchStatuses()).toEqual([200, 404]);

  const page = await open(adminSession, "/users");
  await followLink(getLink(page, "principal@example.org"));
  await page.getByLabel("S01").uncheck();
  await page.getByLabel("Find a school").fill("S14");
  await page.getByLabel("S14").check();
  await getButton(page, "Save").click();
  await waitForText(page, /^Saved/);
  expect(await fetchStatuses()).toEqual([404, 200]);
  expect(await page.getByRole("checkbox", { checked: true }).getAttribute("value")).toBe("S14");

  await page.getByLabel("End their sessions").check();
  await followLink(getButton(page, "Remove"));
  expect(await fetchStatuses()).toEqual([401, 401]);
});

test("relinking an account ends its tokens and keeps the user", async () => {
  const session = await addUser("teacher", "--teacher", "T1");
  const page = await open(adminSession, "/users");
  await followLink(getLink(page, "teacher@example.org"));
  expect((await fetchPage(origin, "/account", session)).status).toBe(200);
  await page.getByText("Relink single sign-on").click();
  await page.getByLabel("End their present sessions").check();
  await getButton(page, "Relink").click();
  await waitForText(page, "The next single sign-on");
  expect((await fetchPage(origin, "/account", session)).status).toBe(401);
  expect((await admin.request("{ users(role: TEACHER) { nodes { teacherId } } }")).users.nodes).toEqual([
    { teacherId: "T1" },
  ]);
});

test("an API token from the account page works until it is revoked", async () => {
  const page = await open(await addUser("researcher"), "/account");
  await page.getByLabel("What it is for").fill("A notebook");
  await getButton(page, "Issue a token").click();
  const script = api(await waitForText(page, /^eyJ/));
  expect(await script.request("{ viewer { email } }")).toEqual({
    viewer: { email: "researcher@example.org" },
  });
  const row = page.getByRole("row", { name: /A notebook/ });
  await getButton(row, "Revoke").click();
  await row.waitFor({ state: "detached" });
  await expect(script.request("{ datasets { totalCount } }")).rejects.toMatchObject({
    code: "UNAUTHENTICATED",
  });
});

test("a new year's file makes a new version, read with the declared code for no score", async () => {
  const absent = lastYearRows[0].split(",").with(header.split(",").indexOf("score"), "998").join(",");
  const page = await open(adminSession, `/datasets/${dataset.id}`);
  await followLink(getLink(page, "Add files"));
  await page
    .getByLabel("Scores", { exact: true })
    .setInputFiles(await buildScoresFile("simulated-2026.csv", lastYearRows.with(0, absent)));
  await followLink(getButton(page, "Upload and preview"));
  await page.getByText("Dates, decimals, ids and further columns").click();
  await page.getByLabel("Codes for no score").fill("998");
  await getButton(page, "Import").click();

  await waitForText(page.getByRole("heading", { level: 1 }), /version 2/);
  expect((await downloadTable(page, "Rows by file"))[0]).toMatchObject({
    Read: String(rows.length),
    Usable: String(rows.length - 1),
  });
});

test("a legal hold takes away the way to destroy student rows, and the run outlives them", async () => {
  const page = await open(adminSession, `/datasets/${dataset.id}`);
  const changeRetention = async (section: string, submit: string, outcome: string) => {
    const form = page.locator("details", { hasText: section });
    await form.evaluate((details: HTMLDetailsElement) => (details.open = true));
    await form.getByLabel("Why").fill("The retention schedule.");
    for (const box of await form.getByRole("checkbox").all()) await box.check();
    await getButton(form, submit).click();
    await waitForText(page, outcome);
  };
  await changeRetention("Place a legal hold", "Place the hold", "A legal hold keeps");
  expect(await page.getByText("Destroy the student rows").count()).toBe(0);
  await changeRetention("Lift the legal hold", "Lift the hold", "are kept, encrypted");
  await changeRetention("Destroy the student rows", "Destroy for good", "were destroyed");
  await page.goto(`/runs/${run.id}`);
  await waitForText(page, "What it found");
});
