import { buffer } from "node:stream/consumers";
import { formatInterval, formatSigned } from "@chalkline/reports/format";
import { verifyReceipt } from "@chalkline/ledger/internal";
import { parse } from "csv-parse/sync";
import tar from "tar-stream";
import { extractText } from "unpdf";
import { afterAll, expect, test } from "vitest";
import { formatGroupName } from "@chalkline/reports/wording";
import type { TestUser } from "../../testing/app.ts";
import { acceptAndWait, pickDisputedEstimate, submitCorrection } from "../../testing/dispute.ts";
import { District, loadAllEstimates, SIMULATION } from "../../testing/district.ts";
import { prepareRelease, publishRelease } from "../../testing/release.ts";

const district = await District.start({ ...SIMULATION, schools: 6 });
const { app } = district;
afterAll(() => app.close());

const models = [
  { model: "teacher-year", settings: { subject: "math" } },
  { model: "school-year" },
  { model: "district-year", settings: { subject: "math" } },
];
const admin = await app.signIn({ role: "admin" });
const release = await prepareRelease(admin, district.datasetId, { models }, "Spring results");
const teacherRunId = release.runs.find(({ name }: { name: string }) => name === "teacher-year").id;
const estimates = await loadAllEstimates(
  admin,
  `runId: "${teacherRunId}", filter: { span: YEAR, minEstimate: -9 }`,
  "id unitId unitName year schoolIds estimate lower upper",
);
const latestYear = Math.max(...estimates.map(({ year }) => year));
const latest = estimates.filter(({ year }) => year === latestYear);
const [own] = latest;
const [schoolId] = own.schoolIds;
const foreign = latest.find(({ unitId }) =>
  estimates.every((row) => row.unitId !== unitId || !row.schoolIds.includes(schoolId)),
);
const teacher = await app.signIn({ role: "teacher", teacherId: own.unitId });
const principal = await app.signIn({ role: "principal", schoolIds: [schoolId] });

const fetchReport = (user: TestUser, kind: string, unit: string) =>
  user.fetch(`/downloads/releases/${release.id}/${kind}.pdf?${new URLSearchParams({ unit })}`);

async function readReport(user: TestUser, kind: string, unit: string) {
  const response = await fetchReport(user, kind, unit);
  expect(response.headers.get("content-type")).toBe("application/pdf");
  return (await extractText(await response.arrayBuffer())).text.join(" ").replace(/\s+/g, " ");
}

async function listArchive(user: TestUser) {
  const archive = tar.extract();
  archive.end(
    Buffer.from(await (await user.fetch(`/downloads/releases/${release.id}/reports.tar`)).arrayBuffer()),
  );
  const names = [];
  for await (const entry of archive) {
    expect((await buffer(entry)).toString("latin1")).toMatch(/^%PDF.*%%EOF\s*$/s);
    names.push(entry.header.name);
  }
  return names;
}

const formatValues = ({ estimate, lower, upper }: typeof own) =>
  `${formatSigned(estimate)} ${formatInterval(lower, upper)}`;

test("a draft's reports are labelled, and hidden from schools", async () => {
  expect(await readReport(admin, "teacher", own.unitId)).toContain("Draft: not published");
  expect((await fetchReport(teacher, "teacher", own.unitId)).status).toBe(404);
  await publishRelease(admin, release.id);
});

test("a teacher's report has the API's values, and those of the receipt that it links to", async () => {
  const text = await readReport(teacher, "teacher", own.unitId);
  expect(await district.getLastEvent("data.read")).toMatchObject({ event: { teachers: [own.unitId] } });
  for (const expected of [formatValues(own), "Release: Spring results. Published:", "Simulated data", "Key"])
    expect(text).toContain(expected);
  const path = `/downloads/estimates/${own.id}/receipt.json`;
  const { run, keyFingerprint } = verifyReceipt(await (await teacher.fetch(path)).text());
  for (const expected of [path, run.resultDigest, keyFingerprint]) expect(text).toContain(expected);
});

test("a school's summary has every subject and no teacher, and its teachers are a separate file", async () => {
  const summary = await readReport(principal, "school", schoolId);
  expect(summary).toMatch(/Math: student groups.*Reading: student groups/);
  expect(estimates.filter(({ unitId }) => summary.includes(unitId))).toEqual([]);
  const staff = await readReport(principal, "staff", schoolId);
  expect((await district.getLastEvent("data.read")).event.teachers).toContain(own.unitId);
  expect(staff).toContain(formatValues(own));
  expect(latest.filter(({ unitId }) => staff.includes(unitId))).toEqual(
    latest.filter(({ schoolIds }) => schoolIds.includes(schoolId)),
  );
});

test("a report suppresses the groups that the public file does", async () => {
  const csv = await (await admin.fetch(`/downloads/releases/${release.id}/public.csv`)).text();
  const rows = parse<Record<string, string>>(csv, { columns: true }).filter(
    (row) => +row.year === latestYear && row.subject === "math" && row.group !== "all",
  );
  const hidden = rows.find((row) => row.unit_kind === "school" && row.students === "")!;
  for (const [kind, unitId] of [
    ["school", hidden.unit_id],
    ["district", "D1"],
  ]) {
    const [, text] = (await readReport(admin, kind, unitId)).split(": student groups");
    for (const row of rows.filter((candidate) => candidate.unit_id === unitId)) {
      const [dimension, group] = row.group.split(": ");
      expect(text).toContain(
        `${formatGroupName({ dimension, group })} ${row.students === "" ? "Not shown" : formatSigned(+row.estimate)}`,
      );
    }
  }
});

test("reports are limited to the viewer's scope", async () => {
  const responses = await Promise.all([
    fetchReport(teacher, "teacher", foreign.unitId),
    fetchReport(principal, "teacher", foreign.unitId),
    fetchReport(principal, "school", foreign.schoolIds[0]),
    fetchReport(principal, "staff", foreign.schoolIds[0]),
    fetchReport(admin, "teacher", "\0"),
  ]);
  expect(responses.map(({ status }) => status)).toEqual([404, 404, 404, 404, 404]);
  expect(await listArchive(teacher)).toEqual([`simulated-teacher-${own.unitId}.pdf`]);
  const names = await listArchive(principal);
  expect(names.filter((name) => !name.includes("-teacher-"))).toEqual([
    `simulated-school-${schoolId}.pdf`,
    `simulated-staff-${schoolId}.pdf`,
  ]);
  expect(names).toContain(`simulated-teacher-${own.unitId}.pdf`);
  expect(names).not.toContain(`simulated-teacher-${foreign.unitId}.pdf`);
});

test("a researcher's reports have pseudonyms, and the log has the real ids", async () => {
  const researcher = await app.signIn({ role: "researcher" });
  const text = await readReport(researcher, "staff", schoolId);
  expect((await district.getLastEvent("data.read")).event.teachers).toContain(own.unitId);
  expect(text).toContain(formatValues(own));
  for (const identifier of [own.unitId, own.unitName ?? own.unitId]) expect(text).not.toContain(identifier);
  expect((await fetchReport(researcher, "teacher", own.unitId)).status).toBe(404);
});

test("an amended result replaces the original, and a withdrawn release has no reports", async () => {
  const { estimate, raise } = await pickDisputedEstimate(
    district,
    teacherRunId,
    `, span: YEAR, year: ${latestYear}`,
  );
  await acceptAndWait(admin, [await submitCorrection(admin, estimate.id, raise())]);
  const { supersededBy } = (
    await admin.request(`{ estimate(id: "${estimate.id}") { supersededBy { id estimate lower upper } } }`)
  ).estimate;
  const text = await readReport(admin, "teacher", estimate.unitId);
  for (const expected of [formatValues(supersededBy), supersededBy.id, "include an amendment"])
    expect(text).toContain(expected);
  expect(text).not.toContain(estimate.id);

  await admin.request(`mutation { withdrawRelease(id: "${release.id}", reason: "Too early.") { id } }`);
  for (const user of [admin, teacher])
    expect((await fetchReport(user, "teacher", own.unitId)).status).toBe(404);
});
