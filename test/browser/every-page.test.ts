import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { crawlPages, fetchPage, getRoute, type FetchedPage } from "./testing/crawl.ts";
import { findBrokenPages, findUsabilityErrors } from "./testing/inspect.ts";
import { startDemo } from "./testing/portal.ts";
import { type Role, ROLE_POLICIES, ROLES } from "../../apps/server/src/core/roles/role-policies.ts";

const { origin, open, api, sessions } = await startDemo();
const admin = api(sessions.admin);
const { viewer: principal } = await api(sessions.principal).request("{ viewer { schoolIds } }");
const { viewer: teacher } = await api(sessions.teacher).request("{ viewer { teacherId } }");
const [SCHOOL] = principal.schoolIds;

const pagesByRole = {} as Record<Role, FetchedPage[]>;
for (const role of ROLES) pagesByRole[role] = await crawlPages(origin, sessions[role]);
const { runs } = await admin.request("{ runs { nodes { id kind name subject } } }");
const variants = await Promise.all(
  [
    ...runs.nodes.flatMap(({ id, kind, subject }: Record<string, string>) =>
      kind === "STUDY" ? `/studies/${id}` : subject === "math" ? `/runs/${id}/fit` : [],
    ),
    `/runs/compare?${runs.nodes
      .filter(({ name }: { name: string }) => name === "teacher-year")
      .map(({ id }: { id: string }, index: number) => `${index ? "after" : "before"}=${id}`)
      .join("&")}`,
    "/runs/new?model=teacher-hlm",
    "/studies/new?study=tenure",
  ].map((address) => fetchPage(origin, address, sessions.researcher)),
);

/** Ids as the simulator writes them, in a page's text, its data for React, and its CSV files. */
function extractIds(pages: FetchedPage[], pattern: RegExp) {
  const texts = pages.flatMap(({ body }) => [
    body.replace(/base64,[\w+/=]+| d="[^"]*"/g, ""),
    ...[...body.matchAll(/href="data:[^,]*,([^"]+)"/g)].map(([, file]) =>
      Buffer.from(file, "base64").toString(),
    ),
  ]);
  return new Set(texts.flatMap((text) => [...text.matchAll(pattern)].map((match) => match[1] ?? match[2])));
}

// React's payload marks long text as `T` and a length, followed by a comma.
const TEACHERS = /(?<![\w-]|\d:|[a-f]:)T(\d{3})\b|Simulated teacher (\d+)/g;
const SCHOOLS = /(?<![\w-])S(\d{2})\b|Simulated school (\d+)/g;
const STUDENTS = /\b(P\d{5})\b/g;

test.each(ROLES)("every page that a %s can reach by links works", (role) => {
  expect(pagesByRole[role].length).toBeGreaterThan(10);
  expect(findBrokenPages(pagesByRole[role])).toEqual([]);
});

test("every study, every model's fit and a comparison are drawn", () => {
  expect(findBrokenPages(variants)).toEqual([]);
});

test("links lead to every route, but for those within a task", () => {
  const routes = readdirSync(join(import.meta.dirname, "../../apps/portal/src/app"), { recursive: true })
    .flatMap((file) => /^(.*?)\/?page\.tsx$/.exec(String(file))?.[1] ?? [])
    .map((route) => `/${route.replace("[id]", ":id")}`);
  const reached = Object.values(pagesByRole)
    .flat()
    .map(({ address }) => getRoute(address));
  expect(routes.filter((route) => !reached.includes(route)).sort()).toEqual([
    "/corrections/:id",
    "/corrections/together",
    "/datasets/new/columns",
    "/imports/:id",
    "/rosters/:id",
    "/sign-in",
  ]);
});

test("every page passes axe, fits a phone, and has a table for each chart", async () => {
  const done = new Set(["/explorer", "/studies/:id", "/runs/:id/fit"]);
  const errors = [];
  for (const role of ["admin", "district", "principal", "teacher", "researcher"] as const) {
    const fresh = pagesByRole[role].filter(
      ({ address }) => address === "/" || (!done.has(getRoute(address)) && done.add(getRoute(address))),
    );
    const page = await open(sessions[role], "/guide");
    for (const { address } of role === "researcher" ? [...fresh, ...variants] : fresh) {
      await page.goto(address);
      errors.push(...(await findUsabilityErrors(page)));
    }
  }
  errors.push(...(await findUsabilityErrors(await open(undefined, "/sign-in?error=link"))));
  errors.push(...(await findUsabilityErrors(await open(sessions.principal, "/log"))));
  expect(errors).toEqual([]);
});

test("a principal's pages name no other school, and no teacher of another", async () => {
  const { school } = await admin.request(
    `{ school(id: "${SCHOOL}") { teachers(first: 1000) { nodes { id } } } }`,
  );
  const own = school.teachers.nodes.map(({ id }: { id: string }) => id.slice(1));
  const named = [...extractIds(pagesByRole.principal, TEACHERS)];
  expect(named.length).toBeGreaterThan(3);
  expect(own).toEqual(expect.arrayContaining(named));
  expect([...extractIds(pagesByRole.principal, SCHOOLS)]).toEqual([SCHOOL.slice(1)]);
});

test("a teacher's pages name no other teacher", () => {
  expect([...extractIds(pagesByRole.teacher, TEACHERS)]).toEqual([teacher.teacherId.slice(1)]);
});

test("a researcher's pages name no teacher or student, and a reviewer's no student", () => {
  expect(extractIds(pagesByRole.admin, STUDENTS).size).toBeGreaterThan(10);
  expect(extractIds(pagesByRole.reviewer, TEACHERS).size).toBeGreaterThan(10);
  expect([...extractIds([...pagesByRole.researcher, ...variants], TEACHERS)]).toEqual([]);
  expect([
    ...extractIds([...pagesByRole.researcher, ...variants, ...pagesByRole.reviewer], STUDENTS),
  ]).toEqual([]);
});

const adminAddresses = [
  ...new Map(pagesByRole.admin.map(({ address }) => [getRoute(address), address])).values(),
];
const lists = adminAddresses
  .filter((address) => getRoute(address) === "/estimates/:id")
  .flatMap((address) => [`${address}/counted.csv`, `${address}/left-out.csv`]);

/** As a browser asks for the page, and as React asks for its data alone. */
function fetchHtmlAndRsc(addresses: string[], session?: string) {
  return Promise.all(
    addresses.flatMap((address) =>
      [{}, { rsc: "1" }].map((headers) => fetchPage(origin, address, session, headers)),
    ),
  );
}

test("a stranger gets the sign-in page at every address, and no data", async () => {
  const pages = await fetchHtmlAndRsc([...adminAddresses, ...lists]);
  expect(pages.filter(({ body }) => /Simulated|example\.org/.test(body))).toEqual([]);
  const documents = pages.filter((_, index) => index % 2 === 0);
  expect(documents.filter(({ status }) => status !== 401).map(({ address }) => address)).toEqual([]);
});

test("a district's pages name its own schools alone, and no other district", async () => {
  const { viewer } = await api(sessions.district).request("{ viewer { districtId schoolIds } }");
  const schoolIds = [...extractIds(pagesByRole.district, SCHOOLS)].map((id) => `S${id}`);
  expect(schoolIds.sort()).toEqual(viewer.schoolIds);
  expect([...extractIds(pagesByRole.district, /Simulated district (\d+)/g)]).toEqual([
    viewer.districtId.slice(1),
  ]);
});

// The admin's first school may be the demo district's own, so state-scores.test.ts tries another district's pages.
test.each(ROLES.filter((role) => ["schools", "teacher"].includes(ROLE_POLICIES[role].scope)))(
  "a %s is refused another school's pages and the central ones",
  async (role) => {
    const ownToo =
      /^\/($|search|guide|account|corrections$|rosters$|releases(\/:id)?$|disclosures|explorer|runs\/:id\/lineage)/;
    const others = [...adminAddresses.filter((address) => !ownToo.test(getRoute(address))), ...lists];
    expect(others.map(getRoute)).toEqual(
      expect.arrayContaining(["/schools/:id", "/teachers/:id", "/estimates/:id/students", "/log"]),
    );
    const pages = await fetchHtmlAndRsc(others, sessions[role]);
    expect(
      pages.filter(({ body }) => /Simulated|demo-admin/.test(body)).map(({ address }) => address),
    ).toEqual([]);
    const documents = pages.filter((_, index) => index % 2 === 0);
    expect(
      documents.filter(({ status }) => status !== 403 && status !== 404).map(({ address }) => address),
    ).toEqual([]);
  },
);
