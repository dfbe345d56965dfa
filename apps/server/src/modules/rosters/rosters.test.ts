import { readdir, readFile, rename } from "node:fs/promises";
import { join } from "node:path";
import { ChalklineError, simulateDistrict, USABLE } from "@chalkline/estimation/internal";
import { afterAll, expect, test, vi } from "vitest";
import { getAuditLog } from "../../core/audit/log.ts";
import type { TestClient } from "../../testing/app.ts";
import { District, getErrorCodes, waitForJob } from "../../testing/district.ts";
import { openNamedWindow } from "../../testing/roster.ts";
import { executeWithoutTriggers, findAuditProblem, saveTables } from "../../testing/tamper.ts";
import { loadPanel } from "../datasets/index.ts";

// One window, in order: each test continues from the state that the previous one left.
const SIMULATION = { schools: 4, districts: 2, years: 2, seed: 3 };
const district = await District.start(SIMULATION);
const { app, datasetId } = district;
afterAll(() => app.close());

/** The usable links of a stored dataset, read directly from its panel. */
async function loadLinks(id: string) {
  const dataset = await app.store.db.dataset.findUniqueOrThrow({ where: { id } });
  const { roster, scores, ids, files } = await loadPanel(app.store.columns, dataset);
  const schools = new Map(
    Array.from(scores.school, (school, row) => [
      `${scores.student[row]} ${scores.year[row]}`,
      ids.schools[school],
    ]),
  );
  return Array.from(roster!.student, (student, row) => ({
    studentId: ids.students[student],
    teacherId: ids.teachers[roster!.teacher[row]],
    subject: ids.subjects[roster!.subject[row]],
    year: roster!.year[row],
    share: roster!.share[row],
    schoolId: schools.get(`${student} ${roster!.year[row]}`),
    source: `${files[roster!.file[row]]}:${roster!.line[row]}`,
  })).filter((_, row) => roster!.setAside[row] === USABLE);
}

const importedLinks = await loadLinks(datasetId);
type Link = (typeof importedLinks)[number];
const year = Math.max(...importedLinks.map((link) => link.year));
const wholeLinks = importedLinks.filter(
  (link) => link.year === year && link.subject === "math" && link.share === 1,
);
const schoolLinks = wholeLinks.filter(({ schoolId }) => schoolId === "S1");
const { teacherId } = schoolLinks[0];
const [removed, halved, untouched] = schoolLinks.filter((link) => link.teacherId === teacherId);
const added = schoolLinks.find(
  ({ studentId }) =>
    !importedLinks.some((link) => link.studentId === studentId && link.teacherId === teacherId),
)!;
const foreign = wholeLinks.find(({ schoolId }) => schoolId === "S4")!;

const windowId = await openNamedWindow(app, datasetId, year, simulateDistrict(SIMULATION).panel.ids.students);
const teacher = await app.signIn({ role: "teacher", teacherId });
const principal = await app.signIn({ role: "principal", schoolIds: ["S1"] });
const districtUser = await app.signIn({ role: "district", districtId: "D1" });

type Client = Pick<TestClient, "raw" | "request">;
const formatAddress = (schoolId = "S1") => `windowId: "${windowId}", schoolId: "${schoolId}"`;

function setShare(client: Client, { studentId, subject, teacherId, schoolId }: Link, share: number) {
  return client.raw(
    `mutation ($links: [RosterLinkInput!]!) { setRosterLinks(${formatAddress(schoolId)}, links: $links) { schoolId } }`,
    { links: [{ studentId, subject, teacherId, share }] },
  );
}

async function loadStudents(client: Client) {
  const query = `{ rosterSchool(${formatAddress()}) { students { studentId name subject status links { teacherId share } } } }`;
  return (await client.request(query)).rosterSchool.students as {
    studentId: string;
    subject: string;
    name: string | null;
  }[];
}

const findStudent = async (client: Client, { studentId }: Link) =>
  (await loadStudents(client)).find((row) => row.studentId === studentId && row.subject === "math");
const submitRoster = () => teacher.raw(`mutation { submitRoster(${formatAddress()}) { schoolId } }`);
const approveRoster = (flags = "") =>
  principal.raw(`mutation { approveRoster(${formatAddress()} ${flags}) { schoolId } }`);
const closeWindow = (flags = "") =>
  app.operator.raw(`mutation { job: closeRosterWindow(id: "${windowId}" ${flags}) { id } }`);

async function loadOutstandingSchools() {
  const query = `{ rosterWindow(id: "${windowId}") { schools(outstanding: true) { nodes { schoolId teachers { teacherId submittedAt } } } } }`;
  const { nodes } = (await districtUser.request(query)).rosterWindow.schools;
  return nodes as { schoolId: string; teachers: { teacherId: string; submittedAt: string | null }[] }[];
}

const listSubmittedIds = async () =>
  (await loadOutstandingSchools()).flatMap(({ teachers }) =>
    teachers.flatMap((row) => (row.submittedAt ? row.teacherId : [])),
  );

test("a year has one open window, and needs linked scores", async () => {
  const openWindow = async (inputYear: number) =>
    getErrorCodes(
      await app.operator.raw(
        `mutation { openRosterWindow(datasetId: "${datasetId}", year: ${inputYear}) { id } }`,
      ),
    );
  expect([await openWindow(year), await openWindow(1999)]).toEqual([["CONFLICT"], ["INVALID_INPUT"]]);
});

test("a teacher sees exactly their own students, by name, and the read is logged", async () => {
  const expected = importedLinks.filter(
    (link) => link.year === year && link.teacherId === teacherId && link.schoolId === "S1",
  );
  expect((await loadStudents(teacher)).map(({ name, subject }) => `${name} ${subject}`).sort()).toEqual(
    expected.map(({ studentId, subject }) => `Name of ${studentId} ${subject}`).sort(),
  );
  expect((await district.getLastEvent("data.read")).event.students).toMatchObject([
    { unitId: teacherId, years: [year] },
  ]);
});

test("an edit is rejected outside the editor's scope, or with an invalid share", async () => {
  const responses = [
    await setShare(teacher, added, 0),
    await setShare(teacher, { ...foreign, teacherId, schoolId: "S1" }, 1),
    await setShare(teacher, halved, 50),
    await setShare(principal, foreign, 0),
    await setShare(districtUser, halved, 0),
  ];
  expect(responses.flatMap(getErrorCodes)).toEqual([
    "INVALID_INPUT",
    "INVALID_INPUT",
    "INVALID_INPUT",
    "NOT_FOUND",
    "FORBIDDEN",
  ]);
});

test("a teacher edits and submits, and a later edit revokes the submission", async () => {
  await setShare(teacher, removed, 0);
  await setShare(teacher, halved, 0.5);
  await setShare(teacher, untouched, 0.2);
  await setShare(teacher, untouched, 1);
  await submitRoster();
  expect(await listSubmittedIds()).toEqual([teacherId]);
  await setShare(teacher, { ...added, teacherId }, 1);
  expect(await listSubmittedIds()).toEqual([]);
  await submitRoster();
  expect(await findStudent(teacher, added)).toMatchObject({
    name: null,
    status: "OVER_CLAIMED",
    links: [{ teacherId, share: 1 }],
  });
  expect(await findStudent(principal, removed)).toMatchObject({ status: "UNCLAIMED" });
});

test("the principal resolves and approves, which locks teachers out", async () => {
  expect((await approveRoster()).errors?.[0].message).toMatch(
    /Over-claimed students: 1 .*Unclaimed.*not submitted/,
  );
  const flags = "allowUnclaimed: true, allowUnsubmitted: true";
  expect(getErrorCodes(await approveRoster(flags))).toEqual(["CONFLICT"]);
  await setShare(principal, added, 0);
  const listOutstandingIds = async () => (await loadOutstandingSchools()).map(({ schoolId }) => schoolId);
  await approveRoster(flags);
  expect(await listOutstandingIds()).toEqual(["S2"]);
  await setShare(principal, { ...removed, teacherId: added.teacherId }, 1);
  expect(await listOutstandingIds()).toEqual(["S1", "S2"]);
  await approveRoster(flags);
  expect(getErrorCodes(await setShare(teacher, halved, 1))).toEqual(["CONFLICT"]);
  expect(await findStudent(teacher, added)).toMatchObject({
    name: `Name of ${added.studentId}`,
    status: "CLAIMED",
  });
});

test("a closing that fails at its last write stores nothing", async () => {
  const log = getAuditLog(app.store);
  vi.spyOn(log, "append").mockImplementationOnce(() =>
    Promise.reject(new ChalklineError("UNAVAILABLE", "Injected.")),
  );
  const { data } = await closeWindow("allowOutstanding: true");
  expect(await waitForJob(app.operator, data.job.id)).toMatchObject({
    state: "FAILED",
    errorMessage: "Injected.",
  });
  vi.restoreAllMocks();
  expect(
    await app.operator.request(`{ rosterWindow(id: "${windowId}") { state } datasets { totalCount } }`),
  ).toEqual({
    rosterWindow: { state: "OPEN" },
    datasets: { totalCount: 1 },
  });
  expect(await readdir(join(app.store.directory, "keys", "datasets"))).toHaveLength(1);
});

test("closing makes one version with only the approved changes, each traced to its editor", async () => {
  expect(getErrorCodes(await setShare(app.operator, foreign, 0))).toEqual([]);
  expect(getErrorCodes(await closeWindow())).toEqual(["CONFLICT"]);
  const { data } = await closeWindow("allowOutstanding: true");
  expect(await waitForJob(app.operator, data.job.id)).toMatchObject({ state: "SUCCEEDED" });
  const { rosterWindow } = await app.operator.request(`{ rosterWindow(id: "${windowId}") {
    state newDataset { id version } changes { nodes { line studentId teacherId share changedBy approvedBy } }
  } }`);
  expect(rosterWindow).toMatchObject({ state: "CLOSED", newDataset: { version: 2 } });

  const buildChange = (
    { studentId }: Link,
    teacherId: string,
    share: number,
    { viewer }: typeof teacher,
  ) => ({
    studentId,
    teacherId,
    share,
    changedBy: viewer.email,
    approvedBy: principal.viewer.email,
  });
  const expectedChanges = [
    buildChange(removed, teacherId, 0, teacher),
    buildChange(halved, teacherId, 0.5, teacher),
    buildChange(added, teacherId, 1, teacher),
    buildChange(added, added.teacherId, 0, principal),
    buildChange(removed, added.teacherId, 1, principal),
  ];
  const changes: (Link & { line: number })[] = rosterWindow.changes.nodes;
  expect(changes).toHaveLength(expectedChanges.length);
  expect(changes).toEqual(
    expect.arrayContaining(expectedChanges.map((change) => expect.objectContaining(change))),
  );

  const formatLink = (link: Link) =>
    [link.studentId, link.teacherId, link.subject, link.year, link.share, link.source].join();
  const expectedLinks = [
    ...importedLinks.filter((link) => ![removed, halved, added].includes(link)),
    ...changes
      .filter(({ share }) => share > 0)
      .map((change) => ({
        ...change,
        subject: "math",
        year,
        source: `corrections for version 2:${change.line}`,
      })),
  ];
  expect((await loadLinks(rosterWindow.newDataset.id)).map(formatLink).sort()).toEqual(
    expectedLinks.map(formatLink).sort(),
  );
  expect(
    [await setShare(principal, halved, 1), await closeWindow("allowOutstanding: true")].flatMap(
      getErrorCodes,
    ),
  ).toEqual(["CONFLICT", "CONFLICT"]);
});

test("closing a window with no change makes no version", async () => {
  const { id } = await app.store.db.dataset.findFirstOrThrow({ where: { version: 2 } });
  const { window } = await app.operator.request(
    `mutation { window: openRosterWindow(datasetId: "${id}") { id } }`,
  );
  const { job } = await app.operator.request(
    `mutation { job: closeRosterWindow(id: "${window.id}", allowOutstanding: true) { id } }`,
  );
  expect(await waitForJob(app.operator, job.id)).toMatchObject({ state: "SUCCEEDED" });
  expect(await app.store.db.dataset.count()).toBe(2);
});

test("every step is logged, and no student's id or name is stored in plain text", async () => {
  const entries = await district.listEvents();
  expect(
    new Set(entries.map(({ event }) => event.action).filter((action) => action.startsWith("roster."))),
  ).toEqual(
    new Set(
      ["opened", "named", "edited", "submitted", "resolved", "approved", "closed"].map(
        (step) => `roster.${step}`,
      ),
    ),
  );
  const { db, directory } = app.store;
  const rows = [
    entries,
    await db.rosterWindow.findMany(),
    await db.rosterEvent.findMany(),
    await db.job.findMany(),
    await db.dataset.findMany(),
  ];
  expect(JSON.stringify(rows)).not.toMatch(new RegExp(`Name of|${removed.studentId}`));
  for (const name of ["columns", "uploads"]) {
    for (const entry of await readdir(join(directory, name), { recursive: true, withFileTypes: true }))
      if (entry.isFile())
        expect((await readFile(join(entry.parentPath, entry.name))).includes("Name of")).toBe(false);
  }
});

test("audit verify detects an altered or deleted record", async () => {
  expect(await findAuditProblem(app.operator)).toBeNull();
  const restoreTables = await saveTables(app.store);
  for (const [statement, expected] of [
    [
      `UPDATE "RosterEvent" SET author = 'other@example.org' WHERE step = 'edited'`,
      /"edited" event of roster window/,
    ],
    [`DELETE FROM "RosterEvent" WHERE step = 'approved'`, /roster.approved .* deleted/],
    [`UPDATE "RosterWindow" SET year = 1999`, /Roster window .* altered/],
  ] as const) {
    await executeWithoutTriggers(app.store, statement);
    expect(await findAuditProblem(app.operator)).toMatch(expected);
    await restoreTables();
  }
  const { file } = await app.store.db.rosterEvent.findFirstOrThrow({ where: { step: "edited" } });
  const path = join(app.store.directory, "columns", datasetId, file!);
  await rename(path, `${path}.moved`);
  expect(await findAuditProblem(app.operator)).toMatch(/roster window .* altered or deleted/);
  await rename(`${path}.moved`, path);
});

test("destroying the dataset destroys the rosters, names and changes", async () => {
  await app.operator.request(
    `mutation { destroyDataset(id: "${datasetId}", reason: "Expired.", versions: ALL) { id } }`,
  );
  expect(await loadStudents(principal)).toEqual([]);
  const { rosterWindow } = await app.operator.request(
    `{ rosterWindow(id: "${windowId}") { changes { totalCount } } }`,
  );
  expect(rosterWindow.changes.totalCount).toBe(0);
  expect(await readdir(join(app.store.directory, "columns"))).toEqual([]);
  expect(await findAuditProblem(app.operator)).toBeNull();
});
