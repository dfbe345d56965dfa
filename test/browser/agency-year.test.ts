import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { extractText } from "unpdf";
import { expect, test } from "vitest";
import { getCommandOutput } from "../testing/service.ts";
import { findUsabilityErrors } from "./testing/inspect.ts";
import { startPortal } from "./testing/portal.ts";
import {
  approveRoster,
  downloadTable,
  downloadBytes,
  followLink,
  getButton,
  getLink,
  getTable,
  waitForText,
} from "./testing/steps.ts";

// An agency's two years, in order: each test goes on from the one before.
const { folder: directory, open, api, addUser, chalkline } = await startPortal("serve");
await getCommandOutput(["simulate", "--schools", "8", "--years", "4", "--out", directory]);

/** Imports the simulated rows whose year passes `hasYear`. */
async function importYears(hasYear: (year: number) => boolean, ...flags: string[]) {
  for (const role of ["scores", "roster"]) {
    const [header, ...lines] = (await readFile(join(directory, `simulated-${role}.csv`), "utf8"))
      .trim()
      .split("\n");
    const yearIndex = header.split(",").indexOf("year");
    const path = join(directory, `${role}.csv`);
    await writeFile(
      path,
      [header, ...lines.filter((line) => hasYear(Number(line.split(",")[yearIndex])))].join("\n"),
    );
    flags.push(`--${role}`, path);
  }
  await chalkline("import", ...flags);
}

await importYears((year) => year <= 2025);
const adminSession = await addUser("admin");
const reviewerSession = await addUser("reviewer");
const principalSession = await addUser("principal", "--school", "S3");

const loadTeacherResults = (page: Page) => downloadTable(page, "Teacher results");
const openFirstTeacher = (page: Page) =>
  followLink(getTable(page, "Teacher results").locator("tbody").getByRole("link").first());
let firstYearResults: Record<string, string>[];
let appealedStudentId: string;

/** Takes the latest year's roster through a window, in which a teacher removes one student. */
async function verifyRoster() {
  const admin = await open(adminSession, "/rosters");
  await followLink(getButton(admin, "Open window"));
  const [{ id: windowId }] = JSON.parse(await chalkline("roster", "list", "--json"));
  const links: { studentId: string; teacherId: string; subject: string; share: number }[] = JSON.parse(
    await chalkline("roster", "show", windowId, "S3", "--json"),
  );
  const { studentId, teacherId } = links.find(({ subject, share }) => subject === "math" && share === 1)!;
  const teacherEmail = `${windowId}@example.org`;
  await chalkline("user", "add", teacherEmail, "--role", "teacher", "--teacher", teacherId);
  const teacher = await open(await chalkline("token", teacherEmail), `/rosters/${windowId}`);
  await teacher.getByLabel(`Share of ${studentId} in math`).fill("0");
  await getButton(teacher, "Save and submit").click();
  await waitForText(teacher, "Submitted on");

  const principal = await open(principalSession, `/rosters/${windowId}`);
  await approveRoster(principal);

  await admin.reload();
  const schools = await downloadTable(admin, "Schools");
  expect(schools.filter(({ Approved }) => Approved).map(({ School }) => School)).toEqual(["School S3"]);
  await admin.getByLabel("Discard the edits of").check();
  await followLink(getButton(admin, "Close window"));
  expect(await downloadTable(admin, "Changed links")).toMatchObject([
    { Student: studentId, Teacher: teacherId, "After, %": "0", "Changed by": teacherEmail },
  ]);
  return { studentId, teacherId };
}

async function listCountedStudents(teacherId: string, year: string) {
  const page = await open(principalSession, `/teachers/${teacherId}`);
  const students = await downloadTable(page, "Counted students");
  return students.filter(({ Year }) => Year === year).map(({ Student }) => Student);
}

/** The PDF names the release, and prints the figures of the page's teacher table. */
async function checkTeachersPdf(principal: Page, releaseName: string) {
  const bytes = await downloadBytes(getLink(principal, "Teachers PDF"));
  const { text } = await extractText(new Uint8Array(bytes), { mergePages: true });
  expect(text).toContain(releaseName);
  const figures = await getTable(principal, "Teacher results").locator(".figure-link").allInnerTexts();
  expect(figures.length).toBeGreaterThan(1);
  for (const figure of figures) expect(text).toContain(figure);
}

async function prepareRelease(name: string, editPlan: (page: Page) => Promise<void>) {
  const page = await open(adminSession, "/releases");
  await followLink(getLink(page, "Prepare a release"));
  await page.getByLabel("Name", { exact: true }).fill(name);
  await editPlan(page);
  expect(await findUsabilityErrors(page)).toEqual([]);
  await followLink(getButton(page, "Start"));
  await waitForText(page, "Runs and checks");
  await waitForText(page, "with min students: 12");
  return page;
}

test("a roster is verified, and a release is planned, previewed, signed off and published", async () => {
  const removed = await verifyRoster();
  await chalkline("require-sign-off", "yes");
  const page = await prepareRelease("2024–25 results", async (form) => {
    await form.getByText(/^Settings \(/).click();
    await form.getByLabel("Min students").fill("many");
    await getButton(form, "Start").click();
    await waitForText(form.getByRole("status"), "Min students must be a number");
    await form.getByLabel("Min students").fill("12");
  });
  expect((await downloadTable(page, "Runs")).map(({ Checks }) => Checks)).toEqual(Array(8).fill("Passed"));
  await waitForText(page, "A reviewer must sign this off");
  expect(await findUsabilityErrors(page)).toEqual([]);
  const principal = await open(principalSession);
  await waitForText(principal, "Nothing is published");

  await page.getByLabel("School", { exact: true }).selectOption("S3");
  await followLink(getButton(page, "Preview as its principal"));
  await waitForText(page, "Preview of “2024–25 results”");
  const previewed = await loadTeacherResults(page);
  expect(await findUsabilityErrors(page)).toEqual([]);
  await followLink(getButton(page, "Leave the preview"));

  const reviewer = await open(reviewerSession, page.url());
  await getButton(reviewer, "Sign off").click();
  await waitForText(reviewer, "Signed off by reviewer@example.org");
  await page.reload();
  await getButton(page, "Publish to schools").click();
  await waitForText(page, "Open until");
  await chalkline("require-sign-off", "no");

  await principal.goto("/");
  firstYearResults = await loadTeacherResults(principal);
  expect(firstYearResults).toEqual(previewed);
  await checkTeachersPdf(principal, "2024–25 results");
  const counted = await listCountedStudents(removed.teacherId, "2024–25");
  expect(counted.length).toBeGreaterThan(10);
  expect(counted).not.toContain(removed.studentId);
});

test("an appeal amends the release for one teacher, while the next year stays unreleased", async () => {
  const { datasets } = await api(adminSession).request("{ datasets(first: 1) { nodes { id } } }");
  await importYears((year) => year === 2026, "--add-to", datasets.nodes[0].id);
  const principal = await open(principalSession);
  await openFirstTeacher(principal);
  const students = await downloadTable(principal, "Counted students");
  appealedStudentId = students[0].Student;
  await followLink(getLink(principal, `Report an error for student ${appealedStudentId}`));
  await principal.getByLabel("How you know").fill("Left in September.");
  await principal.getByLabel("What is wrong").selectOption("SCORE");
  await principal.getByLabel("The right score").fill("4650");
  await getButton(principal, "Send the request").click();
  await waitForText(principal, "off the scale of that test");
  expect(await findUsabilityErrors(principal)).toEqual([]);
  await principal.getByLabel("What is wrong").selectOption("REMOVE_LINK");
  await followLink(getButton(principal, "Send the request"));

  const page = await open(adminSession, principal.url());
  await waitForText(getTable(page, "Rows to change"), "A share of");
  const moved = await downloadTable(page, "Estimates that would move");
  expect(new Set(moved.map(({ Unit }) => Unit)).size).toBe(1);
  await page.getByLabel("Why you accept").fill("The register agrees.");
  await followLink(getButton(page, "Accept and amend"));
  await principal.reload();
  await waitForText(principal, "the published results were amended");

  await principal.goto("/");
  const amended = await loadTeacherResults(principal);
  const unchanged = new Set(firstYearResults.map((row) => JSON.stringify(row)));
  expect(amended).toHaveLength(firstYearResults.length);
  expect(amended.filter((row) => !unchanged.has(JSON.stringify(row)))).toHaveLength(1);
  expect(await principal.locator("main").innerText()).not.toContain("2025–26");
  firstYearResults = amended;
});

test("the next year's release keeps the correction, and the earlier one stays readable", async () => {
  await verifyRoster();
  const page = await prepareRelease("2025–26 results", async (form) => {
    expect(await form.getByLabel("Min students").inputValue()).toBe("12");
  });
  await getButton(page, "Publish to schools").click();
  await waitForText(page, "Open until");

  const principal = await open(principalSession);
  await waitForText(principal, "2025–26");
  expect(await loadTeacherResults(principal)).not.toEqual(firstYearResults);
  await checkTeachersPdf(principal, "2025–26 results");
  await followLink(getLink(principal, "Releases"));
  expect(await findUsabilityErrors(principal)).toEqual([]);
  await followLink(getLink(principal, "2024–25 results"));
  await followLink(getButton(principal, "Read this release"));
  expect(await loadTeacherResults(principal)).toEqual(firstYearResults);
  await followLink(getButton(principal, "Back to the current results"));

  await followLink(getLink(principal, "Corrections"));
  await followLink(getLink(principal, new RegExp(appealedStudentId)));
  await followLink(principal.locator("dt:text('The result now') + dd a"));
  await followLink(getLink(principal, "Students"));
  const students = await downloadTable(principal, "Counted students");
  expect(students.length).toBeGreaterThan(0);
  expect(students.map(({ Student }) => Student)).not.toContain(appealedStudentId);
});

test("a withdrawal tells the principal when and why, and the log verifies", async () => {
  const page = await open(adminSession, "/releases");
  await followLink(getLink(page, "2025–26 results"));
  await page.getByText("Withdraw this release").click();
  await page.getByLabel("Why it is withdrawn").fill("The vendor sent a wrong file.");
  await getButton(page, "Withdraw for good").click();
  await waitForText(page, "Withdrawn: The vendor sent a wrong file.");

  const principal = await open(principalSession);
  await waitForText(principal, "Results were withdrawn on");
  await waitForText(principal, "The vendor sent a wrong file.");
  expect(await findUsabilityErrors(principal)).toEqual([]);
  expect(JSON.parse(await chalkline("audit", "verify", "--json"))).toMatchObject({ intact: true });
});
