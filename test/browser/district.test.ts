import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, test } from "vitest";
import { waitForJobOutput, publishRun } from "../testing/operations.ts";
import { getCommandOutput } from "../testing/service.ts";
import { crawlPages } from "./testing/crawl.ts";
import { findBrokenPages, findUsabilityErrors } from "./testing/inspect.ts";
import { startPortal } from "./testing/portal.ts";
import {
  getButton,
  getCard,
  downloadTable,
  followLink,
  getLink,
  uploadFiles,
  waitForText,
  getTable,
} from "./testing/steps.ts";

// One district's first days, in order: each test goes on from the one before.
const { origin, folder, open, api, addUser } = await startPortal("serve");
const adminSession = await addUser("admin");
const admin = api(adminSession);
await getCommandOutput(["simulate", "--schools", "12", "--years", "5", "--out", folder]);
const getFilePath = (role: string) => join(folder, `simulated-${role}.csv`);
let principalSession: string;

test("every page of an empty store works", async () => {
  expect(findBrokenPages(await crawlPages(origin, adminSession))).toEqual([]);
});

test("a bad file is refused with its line, and stores nothing", async () => {
  await writeFile(
    getFilePath("bad"),
    "student_id,year,grade,subject,score,school_id\n1,2024,4,math,400,A\n2,someday,4,math,410,A\n",
  );
  const page = await open(adminSession);
  await page.goto("/datasets/new");
  await uploadFiles(page, { Scores: getFilePath("bad") });
  await followLink(getButton(page, "Import"));
  expect(await waitForText(getCard(page, "What needs your attention"), /simulated-bad\.csv/)).toMatch(
    /line 3/,
  );
  expect(await findUsabilityErrors(page)).toEqual([]);
  expect((await admin.request("{ datasets { totalCount } }")).datasets.totalCount).toBe(0);
});

test("an admin goes from files with local headers and odd ids to a principal's report, with no terminal", async () => {
  await writeFile(
    getFilePath("scores"),
    (await readFile(getFilePath("scores"), "utf8")).replace(/\bscore\b/, "Spring result"),
  );
  await writeFile(
    getFilePath("roster"),
    (await readFile(getFilePath("roster"), "utf8")).replace(/\bT(\d+)/g, "T/$1 5%?<i>"),
  );
  const page = await open(adminSession);
  await page.goto("/datasets/new");
  await uploadFiles(page, {
    Scores: getFilePath("scores"),
    Roster: getFilePath("roster"),
    Schools: getFilePath("schools"),
  });
  await getButton(page, "Import").click();
  await waitForText(page.getByRole("status"), /column score is missing/);
  const scores = getCard(page, /^Scores/);
  await scores.getByLabel("score", { exact: true }).selectOption({ label: "Spring result" });
  await waitForText(scores, /^\d{3} · \d{3} · /);
  expect(await findUsabilityErrors(page)).toEqual([]);
  await page.getByLabel("Name", { exact: true }).fill("Simulated <district>");
  await getButton(page, "Import").click();

  await getTable(page, "Rows by file").waitFor();
  const rows = (await readFile(getFilePath("scores"), "utf8")).trim().split("\n").length - 1;
  expect((await downloadTable(page, "Rows by file"))[0]).toMatchObject({
    File: "Scores",
    Read: String(rows),
  });
  await followLink(getLink(page, "Start a run"));
  await followLink(getLink(page, "Teachers by year"));
  await followLink(getButton(page, "Start the run"));
  await getButton(page, "Publish to schools").click();
  await waitForText(getTable(page, "Checks before publication"), "Passed");

  await followLink(getLink(page, "Users"));
  await followLink(getLink(page, "Add a user"));
  await page.getByLabel("Email address").fill("principal@example.org");
  await page.getByLabel("Simulated school 03").check();
  await followLink(getButton(page, "Add the user"));
  await getButton(page, "Make a sign-in link").click();

  const principal = await open(undefined, await waitForText(page, /^http.*\/auth\/link/));
  await followLink(getButton(principal, "Sign in"));
  expect(await principal.getByRole("heading", { level: 1 }).innerText()).toBe("Simulated school 03");
  expect((await downloadTable(principal, "Teacher results")).length).toBeGreaterThan(1);
  principalSession = (await principal.context().cookies())[0].value;
});

test("a principal asks for corrections, and an admin previews and decides them", async () => {
  const principal = await open(principalSession);
  await followLink(getTable(principal, "Teacher results").locator("tbody").getByRole("link").first());
  const teacherPage = principal.url();
  const [before] = await downloadTable(principal, "Multi-year results");
  const students = (await downloadTable(principal, "Counted students")).filter(
    ({ Year }) => Year === "2025–26",
  );
  for (const { Student } of students.slice(0, 3)) {
    await principal.goto(teacherPage);
    await followLink(getLink(principal, "Ask for a correction"));
    await followLink(getLink(principal, `Report an error for student ${Student}`));
    await principal.getByLabel("How you know").fill("Left in September.");
    await followLink(getButton(principal, "Send the request"));
  }

  const page = await open(adminSession);
  await followLink(getLink(page, "3 corrections to decide"));
  await followLink(getLink(page, new RegExp(students[2].Student)));
  await waitForText(page, "What accepting would do");
  expect(await findUsabilityErrors(page)).toEqual([]);
  await page.getByLabel("Why you decline").fill("Enrolled all year.");
  await getButton(page, "Decline").click();
  await waitForText(page, "Reason for the decision");
  await principal.reload();
  await waitForText(principal, "Enrolled all year.");

  await page.goto("/corrections");
  await followLink(getLink(page, "Decide several together"));
  for (const box of await page.getByRole("checkbox").all()) await box.check();
  await followLink(getButton(page, "Preview these"));
  await waitForText(page, "What accepting would do");
  expect(await findUsabilityErrors(page)).toEqual([]);
  await page.getByLabel("Why you accept").fill("The register agrees.");
  await followLink(getButton(page, "Accept and amend"));
  await waitForText(getTable(page, "New runs"), "Published");

  await principal.goto(teacherPage);
  await waitForText(principal, "Since it was last published");
  const [after] = await downloadTable(principal, "Multi-year results");
  expect(Number(after["Based on"])).toBe(Number(before["Based on"]) - 2);
});

test("a principal sees nothing of a run once it is withdrawn", async () => {
  const { runs } = await admin.request("{ runs(published: true) { nodes { id } } }");
  const page = await open(adminSession, `/runs/${runs.nodes[0].id}`);
  await page.getByText("Withdraw this run").click();
  await page.getByLabel("Why it is withdrawn").fill("A trial.");
  await getButton(page, "Withdraw for good").click();
  await waitForText(page, "Withdrawn: A trial.");
  await waitForText(await open(principalSession), "Nothing is published");
});

const { models } = await admin.request("{ models { name unitKind } }");

// state-scores.test.ts covers the district models, and percentiles.test.ts covers projections, which rate no unit.
const unitModels = models.filter(
  ({ name, unitKind }: Record<string, string>) => unitKind !== "DISTRICT" && name !== "projection",
);

test.each<{ name: string; unitKind: string }>(unitModels)(
  "every report works when only $name is published",
  async ({ name, unitKind }) => {
    const { datasets } = await admin.request("{ datasets(first: 1) { nodes { id } } }");
    const { run } = await admin.request(
      `mutation { run: startRunByName(datasetId: "${datasets.nodes[0].id}", name: "${name}") { job { id } } }`,
    );
    const { id } = await waitForJobOutput(admin, run.job.id);
    await publishRun(admin, id);
    const pages = await crawlPages(origin, principalSession);
    await admin.request(`mutation { withdrawRun(id: "${id}", reason: "On to the next.") { id } }`);

    expect(findBrokenPages(pages)).toEqual([]);
    expect(/Students (probably )?grew/.test(pages[0].body)).toBe(name !== "teacher-composite");
    expect(pages.some(({ address }) => address.startsWith("/teachers/"))).toBe(unitKind === "TEACHER");
    expect(pages.some(({ body }) => body.includes("These add up to"))).toBe(true);
  },
);
