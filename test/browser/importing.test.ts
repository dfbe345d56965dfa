import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { strToU8, zipSync } from "fflate";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { findUsabilityErrors } from "./testing/inspect.ts";
import { startPortal } from "./testing/portal.ts";
import {
  downloadTable,
  followLink,
  getButton,
  getCard,
  getLink,
  getTable,
  uploadFiles,
  waitForText,
} from "./testing/steps.ts";

const { folder, open, api, addUser } = await startPortal("serve");
const session = await addUser("admin");
const admin = api(session);
let page: Page;

async function openLatestDataset() {
  const { datasets } = await admin.request("{ datasets(first: 1) { nodes { id } } }");
  return open(session, `/datasets/${datasets.nodes[0].id}`);
}

async function writeInput(name: string, content: string | Uint8Array) {
  await writeFile(join(folder, name), content);
  return join(folder, name);
}

/** A file of one subject and year, which names neither. */
function writeScores(name: string, grade: number, firstScore: number) {
  const rows = Array.from({ length: 30 }, (_, index) => `s${index},${grade},${firstScore + index},A\n`);
  return writeInput(`${name}.csv`, `student_id,grade,Result,school_id\n${rows.join("")}`);
}

async function fillConstants(file: string, constants: Record<string, string>) {
  const card = getCard(page, `Scores: ${file}.csv`);
  for (const [field, value] of Object.entries(constants)) {
    expect(await card.getByLabel(field, { exact: true }).inputValue()).toBe("");
    await card.getByLabel(field, { exact: true }).selectOption({ label: "The same on every row…" });
    await card.getByLabel(`Every row's ${field}`).fill(value);
  }
  return card;
}

function waitForVersion(target: Page, version: number) {
  return waitForText(target.getByRole("heading", { level: 1 }), new RegExp(`version ${version}`));
}

async function listLatestTests() {
  const { datasets } = await admin.request(
    "{ datasets(first: 1) { nodes { quality { tests { year subject distribution { mean } } } } } }",
  );
  const tests: { year: number; subject: string; distribution: { mean: number } }[] =
    datasets.nodes[0].quality.tests;
  return tests.map(({ year, subject, distribution }) => `${year} ${subject} ${distribution.mean}`).sort();
}

const FIRST_TESTS = ["2025 math 414.5", "2025 reading 514.5"];

test("each added file shows its own subject and year, and takes neither from an earlier file", async () => {
  page = await open(session, "/datasets/new");
  await uploadFiles(page, {
    Scores: [await writeScores("math", 4, 400), await writeScores("reading", 4, 500)],
  });
  for (const subject of ["math", "reading"]) {
    const card = await fillConstants(subject, { subject, year: "2025" });
    await card.getByLabel("score", { exact: true }).selectOption({ label: "Result" });
  }
  await getButton(page, "Import").click();
  await getTable(page, "Rows by file").waitFor();

  await followLink(getLink(page, "Add files"));
  await uploadFiles(page, { Scores: [await writeScores("next", 5, 420)] });
  const card = await fillConstants("next", { subject: "math", year: "2026" });
  expect(await card.getByLabel("score", { exact: true }).inputValue()).toBe("column:Result");
  await getButton(page, "Import").click();
  await waitForVersion(page, 2);
  expect(await listLatestTests()).toEqual([...FIRST_TESTS, "2026 math 434.5"]);
});

test("a failed import returns with its upload, its mapping and the control that settles it", async () => {
  page = await openLatestDataset();
  await followLink(getLink(page, "Add files"));
  await uploadFiles(page, { Scores: [await writeScores("rescored", 5, 410)] });
  const card = await fillConstants("rescored", { subject: "M5", year: "2026" });
  await card.getByText("Local codes, wide files and sheets").click();
  await getButton(card, "Add a local code").click();
  await card.getByLabel("In the field").selectOption("subject");
  await card.getByLabel("The file says").fill("M5");
  await card.getByLabel("Read it as").fill("math");
  await getButton(page, "Import").click();

  const question = getCard(page, "What needs your attention");
  await waitForText(question, /30 added records differ/);
  expect(await card.getByLabel("Read it as").inputValue()).toBe("math");
  expect(await findUsabilityErrors(page)).toEqual([]);
  await question.getByLabel("Replace stored records").check();
  await getButton(page, "Import").click();
  await waitForVersion(page, 3);
  expect(await listLatestTests()).toEqual([...FIRST_TESTS, "2026 math 424.5"]);
});

test("an admin continues from an earlier version", async () => {
  const { datasets } = await admin.request("{ datasets { nodes { id } } }");
  page = await open(session, `/datasets/${datasets.nodes.at(-1).id}`);
  await page.getByLabel("Leave out the files that were added after version 1").check();
  await getButton(page, "Continue from this version").click();
  await waitForVersion(page, 4);
  expect(await listLatestTests()).toEqual(FIRST_TESTS);
});

test("a zipped OneRoster export is imported, and its classes are listed", async () => {
  const archive = zipSync({
    "classes.csv": strToU8("sourcedId,title,termSourcedIds\nm,Math 4,y\nr,Music Reading,y\n"),
    "enrollments.csv": strToU8(
      "classSourcedId,userSourcedId,role,beginDate\nm,t1,teacher,2024-09-01\nm,s1,student,2024-09-01\n",
    ),
  });
  page = await openLatestDataset();
  await followLink(getLink(page, "Add files"));
  await uploadFiles(page, { Roster: [await writeInput("export.zip", archive)] });
  await getButton(page, "Import").click();
  await waitForVersion(page, 5);
  await page.getByText("Classes by code or title").first().click();
  expect((await downloadTable(page, "Classes by code or title")).map((row) => row["Counts for"])).toEqual([
    "Math",
    "No tested subject",
  ]);
});

test("each question about the files is shown with its option, and earlier answers are kept", async () => {
  const scores =
    "student_id,year,grade,subject,score,school_id,test_date\na,2025,4,math,400,A,03/04/2025\na,2025,4,math,410,A,04/03/2025\n";
  page = await open(session, "/datasets/new");
  await uploadFiles(page, { Scores: [await writeInput("dates.csv", scores)] });
  await getButton(page, "Import").click();
  const question = getCard(page, "What needs your attention");
  await question.getByLabel("Order in dates").selectOption("day-first");
  await getButton(page, "Import").click();
  // The first dataset has school A with other students.
  await waitForText(question, /with other students, such as school A/);
  await question.getByLabel("School and teacher ids").selectOption("statewide");
  await getButton(page, "Import").click();
  await page.waitForURL(/\/datasets\/[\da-f-]{36}/);
  expect(await listLatestTests()).toEqual(["2025 math 410"]);
});
