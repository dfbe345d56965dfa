import { readFile } from "node:fs/promises";
import { expect, test } from "vitest";
import { EXAMPLES } from "../../apps/portal/src/explorer/examples.ts";
import { findAccessibilityViolations } from "./testing/browser.ts";
import { startDemo } from "./testing/portal.ts";
import {
  getButton,
  getCard,
  downloadTable,
  downloadText,
  parseDisplayedNumber,
  followLink,
  getLink,
  waitForText,
  getTable,
} from "./testing/steps.ts";

const { open, api, sessions } = await startDemo();
const admin = api(sessions.admin);
const { viewer: principal } = await api(sessions.principal).request("{ viewer { schoolIds } }");
const { viewer: teacher } = await api(sessions.teacher).request("{ viewer { teacherId } }");

async function findPublishedRun(name: string): Promise<string> {
  const { runs } = await admin.request(
    `{ runs(published: true, name: "${name}", subject: "math") { nodes { id } } }`,
  );
  return runs.nodes[0].id;
}

test("a principal reads the school's verdict, sorts its teachers and traces one figure to the source file", async () => {
  const page = await open(sessions.principal);
  expect(await getCard(page, "Math").innerText()).toMatch(
    /Latest year, 2025–26.*grew .* expected.*Multi-year to 2025–26.*grew .* expected.*Achievement in 2025–26/s,
  );

  await followLink(getLink(getTable(page, "Teacher results"), "Based on"));
  expect(page.url()).toContain("sort-teacher-results=-based-on");
  const shown = await downloadTable(page, "Teacher results");
  const sizes = shown.map((row) => Number(row["Based on"]));
  expect(sizes).toEqual(sizes.toSorted((a, b) => b - a));
  const { estimates } = await admin.request(
    `{ estimates(runId: "${await findPublishedRun("teacher-year")}", schoolId: "${principal.schoolIds[0]}", filter: { span: TO_DATE, year: 2026 }) { nodes { unitId estimate } } }`,
  );
  expect(shown.length).toBeGreaterThan(2);
  expect(shown[0]).toMatchObject({ Subject: "Math", Period: "Multi-year to 2025–26" });
  expect(Object.fromEntries(shown.map((row) => [row["Teacher id"], Number(row.Growth)]))).toEqual(
    Object.fromEntries(
      estimates.nodes.map((node: { unitId: string; estimate: number }) => [node.unitId, node.estimate]),
    ),
  );
  expect(await getCard(page, "Teachers").locator(".chart-wide circle").count()).toBe(shown.length);

  await followLink(getLink(page, shown[0].Teacher));
  await waitForText(getCard(page, "Why the multi-year result changed"), /multi-year result/);
  await followLink(getLink(page, /^How was this produced\? Multi-year/));
  const total = await getCard(page, "The arithmetic").locator("strong").innerText();
  expect(parseDisplayedNumber(total)).toBeCloseTo(Number(shown[0].Growth), 3);
  const { datasets } = await admin.request("{ datasets { nodes { sources { name sha256 } } } }");
  const [source] = datasets.nodes[0].sources;
  await page.getByText(`Scores file: ${source.name}`).click();
  await waitForText(page, source.sha256);
});

test("a principal's report prints without its controls, and with its charts", async () => {
  const page = await open(sessions.principal);
  await page.emulateMedia({ media: "print" });
  expect(await page.locator("button, .masthead, .tabs").filter({ visible: true }).count()).toBe(0);
  expect(await getCard(page, "Teachers").getByRole("img").isVisible()).toBe(true);
});

test("a teacher reaches a figure's derivation by keyboard alone, always seeing the focus", async () => {
  const page = await open(sessions.teacher);
  const focused = page.locator(":focus");
  const tabToElement = async (text: RegExp) => {
    for (let presses = 0; presses < 100; presses++) {
      await page.keyboard.press("Tab");
      expect(await focused.evaluate((element) => getComputedStyle(element).outlineStyle)).not.toBe("none");
      if (text.test(await focused.innerText())) return page.keyboard.press("Enter");
    }
    throw new Error(`Tab never reached ${text}`);
  };
  await tabToElement(/^Skip to the content/);
  await Promise.all([page.waitForEvent("load"), tabToElement(/^How was this produced/)]);
  await tabToElement(/^Scores file/);
  await waitForText(page, /^[0-9a-f]{64}$/);
});

test("a teacher's file of students is whole: its parts add up to the rating", async () => {
  const page = await open(sessions.teacher);
  const students = await downloadTable(page, "Counted students");
  const [rating] = await downloadTable(page, "Multi-year results");
  expect(students.length).toBeGreaterThan(10);
  expect(students.reduce((sum, row) => sum + Number(row.Adds), 0)).toBeCloseTo(Number(rating.Growth), 9);
  await followLink(getLink(page, "Who has seen it"));
  await waitForText(getTable(page, "Viewings"), "demo-teacher@example.org");
});

test("a researcher starts a model from its form, is told of a bad setting, and reads the fit", async () => {
  const page = await open(sessions.researcher);
  await followLink(getLink(page, "Start a run"));
  await followLink(getLink(page, "Teachers by year"));
  await page.getByLabel("Subject", { exact: true }).selectOption("reading");
  await page.getByText("Settings with a default").click();
  await page.getByLabel("Min students").fill("many");
  await getButton(page, "Start the run").click();
  await waitForText(page.getByRole("status"), /Min students must be a number/);
  await page.getByLabel("Min students").fill("20");
  await followLink(getButton(page, "Start the run"));

  await waitForText(page, "What it found");
  expect(await page.getByRole("heading", { level: 1 }).innerText()).toBe(
    "Teachers by year: reading (min students: 20)",
  );
  expect(await getCard(page, "Settings").innerText()).toMatch(/Min students\s+20/);
  expect(await getTable(page, "Ratings by fifth of poverty").getByRole("row").count()).toBe(6);
  expect(await getCard(page, "Test error").innerText()).toContain("Reading, grade 3");
  expect(await getButton(page, "Publish to schools").count()).toBe(0);
  await followLink(getLink(page, "Fit"));
  await waitForText(page, /coefficients/i);

  await followLink(getLink(page, "Start again with these settings"));
  expect(await page.getByLabel("Subject", { exact: true }).inputValue()).toBe("reading");
  expect(await page.getByLabel("Min students").inputValue()).toBe("20");
});

test("a formula survives a network failure and a mistake, and its fit downloads whole", async () => {
  const page = await open(sessions.researcher, "/studies/new?study=mixed-model");
  const countStudies = async () =>
    (await admin.request("{ runs(kind: STUDY) { totalCount } }")).runs.totalCount;
  const studyCount = await countStudies();
  const formula = page.getByLabel("Formula", { exact: true });
  expect(await page.getByText(/stored run/i).count()).toBe(0);
  await page.waitForLoadState("networkidle");
  await formula.fill("score ~ prior + (1 | clas_id)");
  await page.context().setOffline(true);
  await getButton(page, "Start the study").click();
  await waitForText(page.getByRole("status"), /No answer came from the server/);
  await page.context().setOffline(false);
  await getButton(page, "Start the study").click();
  await waitForText(page.getByRole("status"), /"clas_id", which is not a column/);
  expect(await countStudies()).toBe(studyCount);

  await formula.fill("score ~ prior + (1 | class_id)");
  await page.getByText("Settings with a default").click();
  await page.getByLabel("Modes of").fill("class_id");
  await followLink(getButton(page, "Start the study"));
  const [, rowCount] = /of ([\d,]+) rows/.exec(await waitForText(page, /^The first 200 of/))!;
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    getLink(page, /^Download CSV: .*modes/i).click(),
  ]);
  expect(download.suggestedFilename()).toMatch(/^your-own-mixed-model-math-.*modes\.csv$/);
  expect((await readFile(await download.path(), "utf8")).trim().split("\n")).toHaveLength(
    parseDisplayedNumber(rowCount) + 1,
  );
});

test("choosing a subject keeps the period", async () => {
  const page = await open(sessions.principal, `/schools/${principal.schoolIds[0]}?span=YEAR&year=2025`);
  await followLink(getLink(getCard(page, "Teachers"), "Reading"));
  await waitForText(getCard(page, "Teachers"), "Reading, 2024–25");
});

test("a researcher follows a long study's progress and cancels it", async () => {
  const page = await open(sessions.researcher, "/studies/new?study=bias-lab");
  await page.getByLabel("Schools", { exact: true }).fill("10000");
  await page.getByLabel("Sweep points").fill("20");
  await followLink(getButton(page, "Start the study"));
  await page.locator("progress[value]").waitFor();
  await getButton(page, "Cancel").click();
  await waitForText(page, "Nothing was stored.");
});

test("the slider of the tenure study moves the cut, and keeps it in the address", async () => {
  const { runs } = await admin.request('{ runs(name: "tenure") { nodes { id } } }');
  const page = await open(sessions.researcher, `/studies/${runs.nodes[0].id}`);
  const readValues = () => page.locator("table").allTextContents();
  const before = await readValues();
  await expect
    .poll(async () => (await page.getByRole("slider").press("ArrowRight"), page.url()), {
      timeout: 30_000,
      interval: 2000,
    })
    .toContain("cut=");
  expect(await readValues()).not.toEqual(before);
});

test("GraphiQL works offline, and each worked example is answered", async () => {
  const page = await open(sessions.researcher, "/explorer");
  await getButton(page, "Run operation").click();
  await waitForText(page.locator(".result-window"), /"digest"/);
  expect(await findAccessibilityViolations(page)).toEqual([]);
  for (const { query } of EXAMPLES)
    expect((await api(sessions.researcher).raw(query)).errors).toBeUndefined();
});

test("a reviewer finds a teacher, verifies, replays, takes the bundle, and finds the viewing in the log", async () => {
  const page = await open(sessions.reviewer);
  await page.getByRole("searchbox").fill(teacher.teacherId);
  await followLink(getButton(page, "Search"));
  await followLink(getTable(page, "Matching teachers").getByRole("link").first());
  await followLink(getLink(page, /^How was this produced/));
  await getButton(page, "Verify").click();
  await waitForText(page, /^Intact/);
  await getButton(page, "Replay").click();
  const { run } = await admin.request(`{ run(id: "${await findPublishedRun("teacher-year")}") { digest } }`);
  await waitForText(getCard(page, "Check it yourself").locator('[data-tone="good"]'), run.digest);
  expect((await downloadText(getLink(page, "Evidence bundle"))).length).toBeGreaterThan(100_000);

  await followLink(getLink(page, "History"));
  await page.getByLabel("A new note").fill("<b>Checked</b> against the roster.");
  await getButton(page, "Add the note").click();
  await waitForText(page.locator(".note"), "<b>Checked</b> against the roster.");
  expect(await downloadTable(page, "Viewings")).toContainEqual(
    expect.objectContaining({ Who: "demo-reviewer@example.org" }),
  );

  await followLink(getLink(page, "Log"));
  await page.getByLabel("Teacher id").fill(teacher.teacherId);
  await page.getByLabel("User's address").fill("demo-reviewer@example.org");
  await followLink(getButton(page, "Apply"));
  const log = getTable(page, "Log entries");
  expect(new Set(await log.locator("tbody td:nth-child(3)").allTextContents())).toEqual(
    new Set(["demo-reviewer@example.org"]),
  );
  const logText = await log.textContent();
  expect(logText).toContain(`Teachers${teacher.teacherId}`);
  expect(logText).not.toMatch(/[{}]|[\da-f]{8}-[\da-f]{4}-/);

  const kept = await downloadText(getLink(page, "Save the checkpoint"));
  await page.getByText("Compare with a checkpoint").click();
  for (const [text, verdict] of [
    [kept, "good"],
    [kept.replace(/\n\d+\n/, "\n1\n"), "problem"],
  ]) {
    await page.getByLabel("Or the saved checkpoint's text").fill(text);
    await getButton(page, "Verify").click();
    await getCard(page, "Signed checkpoint").locator(`[data-tone="${verdict}"]`).waitFor();
  }
});
