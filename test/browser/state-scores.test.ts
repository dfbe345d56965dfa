import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { crawlPages, fetchPage } from "./testing/crawl.ts";
import { findBrokenPages, findUsabilityErrors } from "./testing/inspect.ts";
import { startPortal } from "./testing/portal.ts";
import {
  downloadTable,
  downloadText,
  followLink,
  getButton,
  getCard,
  getLink,
  waitForText,
  getTable,
} from "./testing/steps.ts";

const getSharedPath = (name: string) => join(import.meta.dirname, "../../../shared", name);
const [SCHOOL, OTHER_SCHOOL] = ["1851", "4318"];
const SCORES = getSharedPath("data/state-scores.csv.gz");

const { origin, open, api, addUser, chalkline } = await startPortal("serve");
const dataset = JSON.parse(
  await chalkline(
    "import",
    "--scores",
    SCORES,
    "--roster",
    getSharedPath("data/state-roster.csv.gz"),
    "--json",
  ),
);
const run = JSON.parse(
  await chalkline("run", dataset.id, "--model", "teacher-hlm", "--subject", "math", "--json"),
);
await chalkline("publish", run.id);
const [session, reviewer] = await Promise.all([
  addUser("principal", "--school", SCHOOL),
  addUser("reviewer"),
]);

test("a principal sees their teachers with lme4's estimates, and follows one to its line in the state's file", async () => {
  const reference: Record<string, string>[] = parse(
    readFileSync(getSharedPath("reference/teacher-hlm-state.csv")),
    {
      columns: true,
    },
  );
  const page = await open(session);
  const teachers = await downloadTable(page, "Teacher results");
  expect(teachers.length).toBeGreaterThan(3);
  for (const teacher of teachers) {
    const expected = reference.find((row) => row.unit_id === teacher["Teacher id"])!;
    expect(Number(teacher.Growth)).toBeCloseTo(Number(expected.estimate), 3);
  }

  await followLink(getTable(page, "Teacher results").locator("tbody").getByRole("link").first());
  await followLink(getLink(page, /^How was this produced/));
  await waitForText(page, "Scores file: state-scores.csv.gz");
  await followLink(getLink(page, "See each student's part"));
  const [student] = await downloadTable(page, "Counted students");
  const line = gunzipSync(readFileSync(SCORES)).toString().split("\n")[
    Number(/line (\d+)/.exec(student.Source)![1]) - 1
  ];
  expect(line.trim().split(",")).toEqual(expect.arrayContaining([student.Student, student.Scored, SCHOOL]));
});

test("they get nothing of another school, by any link or address", async () => {
  const { estimates } = await api(reviewer).request(
    `{ estimates(runId: "${run.id}", schoolId: "${OTHER_SCHOOL}") { nodes { id unitId schoolIds } } }`,
  );
  const others: { id: string; unitId: string }[] = estimates.nodes.filter(
    ({ schoolIds }: { schoolIds: string[] }) => !schoolIds.includes(SCHOOL),
  );
  const pages = await crawlPages(origin, session, 3);
  expect(findBrokenPages(pages)).toEqual([]);
  expect(others.filter(({ unitId }) => pages.some(({ body }) => body.includes(unitId)))).toEqual([]);

  const [{ id, unitId }] = others;
  for (const address of [
    `/schools/${OTHER_SCHOOL}`,
    `/teachers/${unitId}`,
    `/estimates/${id}`,
    `/estimates/${id}/counted.csv`,
  ]) {
    const statuses = await Promise.all(
      [reviewer, session, undefined].map(async (user) => (await fetchPage(origin, address, user)).status),
    );
    expect(statuses, address).toEqual([200, 404, 401]);
  }
});

test("a district user follows an invitation, reads their district, and gets nothing of another", async () => {
  const runIds = [];
  for (const model of ["district-year", "school-year"]) {
    runIds.push(
      JSON.parse(await chalkline("run", dataset.id, "--model", model, "--subject", "math", "--json")).id,
    );
    await chalkline("publish", runIds.at(-1));
  }
  const districtSession = await addUser("district", "--district", "470");
  const page = await open(undefined, await chalkline("user", "invite", "district@example.org"));
  await followLink(getButton(page, "Sign in"));
  expect(await page.getByRole("heading", { level: 1 }).innerText()).toBe("Apple Valley School District");
  await waitForText(page, "Achievement in");

  const schoolsByDistrict = Map.groupBy(
    gunzipSync(readFileSync(SCORES))
      .toString()
      .split("\n")
      .map((line) => line.split(",")),
    (cells) => cells[18] === "470",
  );
  const [own, others] = [true, false].map(
    (isOwn) => new Set(schoolsByDistrict.get(isOwn)!.map((cells) => cells[15])),
  );
  const { estimates } = await api(reviewer).request(
    `{ estimates(runId: "${runIds[1]}", first: 1000, filter: { span: TO_DATE, year: 2025 }) { nodes { unitId estimate } } }`,
  );
  const expected = estimates.nodes.filter(({ unitId }: { unitId: string }) =>
    own.difference(others).has(unitId),
  );
  const shown = (await downloadTable(page, "School results")).filter((row) => row.Growth !== "");
  expect(expected.length).toBeGreaterThan(20);
  expect(shown.map((row) => ({ unitId: row["School id"], estimate: Number(row.Growth) }))).toEqual(
    expected.toSorted((a: { estimate: number }, b: { estimate: number }) => b.estimate - a.estimate),
  );
  const scatter = getCard(page, "Growth and achievement").locator(".chart-wide circle");
  expect(await scatter.count()).toBe(expected.length);
  expect(await findUsabilityErrors(page)).toEqual([]);

  await followLink(getLink(page, "Student groups"));
  expect(await waitForText(page, "By student group")).toBe("By student group");
  for (const address of ["/districts/1040", "/districts/1040/groups", `/schools/${OTHER_SCHOOL}`]) {
    const statuses = [reviewer, districtSession].map(
      async (user) => (await fetchPage(origin, address, user)).status,
    );
    expect(await Promise.all(statuses), address).toEqual([200, 404]);
  }
  const allDistricts = await open(reviewer, "/districts");
  const districts = await downloadTable(allDistricts, "District results");
  expect(districts).toHaveLength(3);

  await followLink(getLink(allDistricts, "Student groups"));
  await allDistricts.getByText("Show as a table").first().click();
  const groups = await downloadTable(allDistricts, "Growth by prior achievement");
  const { estimates: annual } = await api(reviewer).request(
    `{ estimates(runId: "${runIds[0]}", filter: { span: YEAR, year: 2025 }) { nodes { students } } }`,
  );
  expect(groups.reduce((sum, row) => sum + Number(row.Students), 0)).toBe(
    annual.nodes.reduce((sum: number, { students }: { students: number }) => sum + students, 0),
  );
  expect((await fetchPage(origin, "/districts/groups", districtSession)).status).toBe(403);
});

test("a district user imports a principal of two schools, who sees both schools' results", async () => {
  const districtSession = await chalkline("token", "district@example.org");
  const { district } = await api(districtSession).request(`{ district(id: "470") {
    schoolEstimates(first: 2, filter: { span: TO_DATE, year: 2025 }) { nodes { unitId } }
  } }`);
  const schoolIds = district.schoolEstimates.nodes.map(({ unitId }: { unitId: string }) => unitId);
  const lines = [
    "email,role,school_id",
    ...schoolIds.map((id: string) => `two@example.org,principal,${id}`),
    `other@example.org,principal,${OTHER_SCHOOL}`,
  ];
  const page = await open(districtSession, "/users/import");
  await page
    .getByLabel("File of accounts")
    .setInputFiles({ name: "accounts.csv", mimeType: "text/csv", buffer: Buffer.from(lines.join("\n")) });
  await followLink(getButton(page, "Upload and preview"));
  expect(await downloadTable(page, "Problems")).toMatchObject([{ line: "4", value: "other@example.org" }]);
  expect(await findUsabilityErrors(page)).toEqual([]);
  await getButton(page, "Import the accounts").click();
  await waitForText(page, "Added 1 user");
  await getButton(page, "Make the links").click();
  const links: Record<string, string>[] = parse(
    await downloadText(getLink(page, "Download sign-in-links.csv")),
    { bom: true, columns: true },
  );

  const principal = await open(undefined, links.find(({ email }) => email === "two@example.org")!.link);
  await followLink(getButton(principal, "Sign in"));
  expect((await downloadTable(principal, "School results")).map((row) => row["School id"]).sort()).toEqual(
    schoolIds.toSorted(),
  );
});
