import { isIntrospectionType, isObjectType } from "graphql";
import { afterAll, describe, expect, test } from "vitest";
import { loadAllEstimates, getErrorCodes, panel } from "../../testing/district.ts";
import { acceptAndWait, pickDisputedEstimate, submitCorrection } from "../../testing/dispute.ts";
import { publishNewRelease } from "../../testing/release.ts";
import { UserScheduler } from "../../platform/scheduling/user-scheduler.ts";
import { MODULES } from "../../app/modules.ts";
import { createSchema } from "../api/schema.ts";
import { computePseudonym } from "./pseudonyms.ts";
import { links, createAccessFixture, getSchoolDistrict, listSchoolStudents } from "./testing/fixture.ts";
import { createWalker } from "./testing/create-walker.ts";
import { readDownloadText } from "./testing/download-text.ts";
import { createInProcessClient } from "./testing/in-process-client.ts";
import { ALLOWED_ROLES_BY_FIELD, isAllowed, ALLOWED_ROLES_BY_TYPE } from "./testing/role-table.ts";
import { iterateObjects, type FieldVisit } from "./testing/schema-walk.ts";
import { type Role, ROLES } from "../roles/role-policies.ts";

const schema = createSchema(MODULES.flatMap(({ resolvers }) => resolvers));
const [queries, mutations] = [schema.getQueryType()!, schema.getMutationType()!];
const downloads = MODULES.flatMap(({ downloads }) => downloads ?? []).map(({ path }) => path);

// The roles take turns, so each would be paced for the others.
UserScheduler.prototype.waitForBalance = () => Promise.resolve();

const fixture = await createAccessFixture();
const { district, users, runs, school, teacher, own, moved, foreign } = fixture;
const { app, datasetId } = district;
afterAll(() => app.close());

const computeTeacherPseudonym = (id: string) => computePseudonym(app.store.keys.pseudonym, "teacher", id);
const runIds = Object.values(runs);
const ownDistrict = getSchoolDistrict(school);
const { walker, estimateIds } = await createWalker(fixture);

const schoolLinks = links.filter((link) => link.school === school);
const teacherLinks = links.filter((link) => link.teacher === teacher);
const teacherSchoolYears = new Set(teacherLinks.map((link) => `${link.school} ${link.year}`));
/** Those who taught in the teacher's school in the same year. A teacher is shown them by one field alone. */
const colleagues = new Set(
  links.filter((link) => teacherSchoolYears.has(`${link.school} ${link.year}`)).map((link) => link.teacher),
);
const { teachers, schools, students } = panel.ids;
const districts = schools.map(getSchoolDistrict);
const districtSchools = schools.filter((id) => getSchoolDistrict(id) === ownDistrict);
const districtLinks = links.filter((link) => districtSchools.includes(link.school));

/** The ids of the files that each role may be shown. */
const VISIBLE_IDS: Record<Role, Set<string>> = {
  district: new Set([
    ownDistrict,
    ...districtSchools,
    ...districtLinks.map((link) => link.teacher),
    ...districtSchools.flatMap(listSchoolStudents),
  ]),
  principal: new Set([school, ...schoolLinks.map((link) => link.teacher), ...listSchoolStudents(school)]),
  teacher: new Set(teacherLinks.flatMap((link) => [link.teacher, link.school, link.student])),
  researcher: new Set([...districts, ...schools]),
  reviewer: new Set([...districts, ...schools, ...teachers]),
  admin: new Set([...districts, ...schools, ...teachers, ...students]),
};

/** The published estimates that each role may see, or "all" for every estimate of every run. */
const VISIBLE_ESTIMATES: Record<Role, "all" | ((estimate: typeof own) => boolean)> = {
  district: ({ unitId, lastYear }) =>
    [ownDistrict, ...districtSchools].includes(unitId) ||
    districtLinks.some((link) => link.teacher === unitId && link.year === lastYear),
  principal: ({ unitId, lastYear }) =>
    unitId === school || schoolLinks.some((link) => link.teacher === unitId && link.year === lastYear),
  teacher: ({ unitId }) => unitId === teacher,
  researcher: "all",
  reviewer: "all",
  admin: "all",
};

const isRestricted = (role: Role) => VISIBLE_ESTIMATES[role] !== "all";

function isEstimateVisible(role: Role, estimate: typeof own) {
  const isOwn = VISIBLE_ESTIMATES[role];
  return isOwn === "all" || (![runs.draft, runs.withdrawn].includes(estimate.runId) && isOwn(estimate));
}

/** The ids, names and unpublished runs in a text that the role must not learn. */
function findLeaks(role: Role, text: string) {
  const named = text.replace(/Simulated (t|s|d)[a-z]+ (?=\d)/g, (_, kind) => kind.toUpperCase());
  const ids = named.match(/(?<![\w+/-])[TSPD]\d+(?![\w+/=])/g) ?? [];
  const hiddenRuns = isRestricted(role) ? [runs.draft, runs.withdrawn, runs.study] : [];
  return [...ids.filter((id) => !VISIBLE_IDS[role].has(id)), ...hiddenRuns.filter((id) => text.includes(id))];
}

function findViolations(role: Role, visible: Set<string>, { name, query, response }: FieldVisit) {
  const codes = getErrorCodes(response);
  const listsColleagues = role === "teacher" && name === "Estimate.otherTeachers";
  const violations = findLeaks(role, JSON.stringify(response)).filter(
    (id) => !(listsColleagues && colleagues.has(id)),
  );
  const expectedCodes = name.startsWith("Mutation") ? ["NOT_FOUND", "INVALID_INPUT"] : ["NOT_FOUND"];
  if (isAllowed(role, name)) violations.push(...codes.filter((code) => !expectedCodes.includes(code)));
  else if (codes.join() !== "FORBIDDEN") violations.push("not refused");
  for (const { __typename: type, id, students } of iterateObjects(response.data)) {
    const isSmall = type === "StudentGroupGrowth" && isRestricted(role) && Number(students ?? 10) < 10;
    const isOutOfScope = type === "Estimate" && !visible.has(id as string);
    if (isSmall || isOutOfScope || ALLOWED_ROLES_BY_TYPE.get(type as string)?.includes(role) === false)
      violations.push(`${type}`);
  }
  return violations.length > 0
    ? [`${[...new Set(violations)].slice(0, 5).join()}: ${query.slice(0, 400)}`]
    : [];
}

test("every role has expected ids and estimates", () => {
  expect([Object.keys(VISIBLE_IDS), Object.keys(VISIBLE_ESTIMATES)]).toEqual([ROLES, ROLES]);
});

test("the table has a row for every root field and download", () => {
  const roots = [queries, mutations].flatMap((type) =>
    Object.keys(type.getFields()).map((name) => `${type}.${name}`),
  );
  expect([...roots, ...downloads].filter((name) => !ALLOWED_ROLES_BY_FIELD.has(name))).toEqual([]);
});

test("findLeaks detects the ids in an admin's response", async () => {
  const response = await users.admin.raw(`{ estimate(id: "${foreign.id}") {
    unitName schoolIds explanation { counted(first: 1) { nodes { studentId } } }
  } run(id: "${runs.draft}") { id } }`);
  const countLeaks = (role: Role) => findLeaks(role, JSON.stringify(response)).length;
  expect([countLeaks("researcher"), countLeaks("reviewer"), countLeaks("admin")]).toEqual([2, 1, 0]);
  expect(Math.min(countLeaks("principal"), countLeaks("teacher"))).toBeGreaterThan(2);
});

describe("the schema traversal", () => {
  test.each(ROLES)("gives a %s what the table says, by every path", { timeout: 600_000 }, async (role) => {
    const visible = new Set(
      fixture.estimates.filter((row) => isEstimateVisible(role, row)).map(({ id }) => id),
    );
    const violations = [];
    // Authentication resolves a district user's schools, and the in-process client skips it.
    const { viewer } = await users[role].request("{ viewer { schoolIds } }");
    const nestedClient = createInProcessClient(schema, app.store, { ...users[role].viewer, ...viewer });
    for (const root of [queries, mutations]) {
      for await (const visit of walker.visitFields(users[role], root, nestedClient))
        violations.push(...findViolations(role, visible, visit));
    }
    // Later roles search the log for leaks, so it must hold these reads.
    await nestedClient.commitReads();
    expect(violations).toEqual([]);
  });

  test("gives an anonymous user nothing, and logs each denial", async () => {
    for (const root of [queries, mutations]) {
      for await (const { name, response } of walker.visitFields(app.anonymous, root)) {
        expect([getErrorCodes(response), Object.values(response.data ?? {}).filter(Boolean)]).toEqual([
          ["UNAUTHENTICATED"],
          [],
        ]);
        expect(await district.getLastEvent()).toMatchObject({
          actor: null,
          event: { action: "access.denied", attempted: [name.split(".")[1]] },
        });
      }
    }
  });

  test("has selected every field of the schema", () => {
    const fields = Object.values(schema.getTypeMap())
      .filter((type) => isObjectType(type) && !isIntrospectionType(type))
      .flatMap((type) => Object.keys(type.getFields()).map((name) => `${type}.${name}`));
    // An amendment changes what the fixture has published, so the last test makes one and selects this field.
    expect(fields.filter((name) => !walker.selectedFields.has(name))).toEqual(["Amendment.runs"]);
  });
});

test.each(downloads)("%s follows the table", async (path) => {
  const ids = {
    runs: /\.zip$|sample\./.test(path) ? [runs.draft] : runIds,
    releases: [fixture.releaseId],
    estimates: estimateIds,
    datasets: [datasetId],
  };
  for (const id of ids[path.split("/")[0] as keyof typeof ids] ?? [""]) {
    const url = `/downloads/${path.replace(":id", id)}`;
    expect((await app.anonymous.fetch(url)).status).toBe(401);
    for (const role of ROLES) {
      const response = await users[role].fetch(url);
      const text = await readDownloadText(path, response);
      const runId = id === fixture.releaseId ? runs.superseded : id;
      const rows = fixture.estimates.filter((row) => row.id === id || row.runId === runId);
      const isHidden = isRestricted(role) && !rows.some((row) => isEstimateVisible(role, row));
      // The fixture's release has no run that a public file draws on, and no `unit` is named for a PDF.
      const isAbsent =
        /public\.|\.pdf$/.test(path) || path.endsWith(id === runs.study ? "estimates.csv" : "result.json");
      // None of the fixture's runs has results for single students.
      const allowedStatus = path.endsWith("students.csv") ? 400 : isHidden || isAbsent ? 404 : 200;
      const status = isAllowed(role, path) ? allowedStatus : 403;
      // evidence.test.ts checks the pseudonyms in a bundle.
      const leaks = path.endsWith(".zip") ? [] : findLeaks(role, text);
      if (role === "admin" && response.ok && /\.(tar|parquet)$/.test(path))
        expect(findLeaks("researcher", text)).toContain(teacher);
      expect({ role, id, status: response.status, leaks }).toEqual({ role, id, status, leaks: [] });
    }
  }
});

describe.each(ROLES.filter(isRestricted))("a %s", (role) => {
  const user = users[role];
  const ownEstimates = fixture.estimates.filter(
    (row) => row.runId === runs.published && isEstimateVisible(role, row),
  );
  const rated = ownEstimates.filter(({ estimate }) => estimate !== null);
  const fetchPage = async (args: string, fields: string) =>
    (await user.request(`{ estimates(runId: "${runs.published}", ${args}) { ${fields} } }`)).estimates;

  test("gets all of their estimates, and counts and totals of those alone", async () => {
    const args = "filter: { includeUnrated: true }";
    const ids = await loadAllEstimates(user, `runId: "${runs.published}", ${args}`, "id", 3);
    expect(ids).toEqual(ownEstimates.map(({ id }) => ({ id })));
    const { totalCount, totals, levels } = await fetchPage(
      args,
      "totalCount totals { count maxEstimate } levels { count }",
    );
    expect([totalCount, totals.count]).toEqual([ownEstimates.length, ownEstimates.length]);
    expect(totals.maxEstimate).toBe(Math.max(...rated.map(({ estimate }) => estimate)));
    expect(levels.reduce((sum: number, { count }: { count: number }) => sum + count, 0)).toBe(rated.length);
  });

  test("finds nobody else by a filter, a search or a cursor", async () => {
    const { estimates } = await users.admin.request(
      `{ estimates(runId: "${runs.published}", first: 200) { pageInfo { endCursor } } }`,
    );
    for (const args of [
      `filter: { unitId: "${foreign.unitId}" }`,
      `filter: { search: "${foreign.unitId}" }`,
      `filter: { minEstimate: ${foreign.estimate}, maxEstimate: ${foreign.estimate} }`,
      `after: "${estimates.pageInfo.endCursor}"`,
    ]) {
      expect(await fetchPage(args, "nodes { id }")).toEqual({ nodes: [] });
    }
    const found = await user.request(`{ teachers(search: "${foreign.unitId}") { totalCount } }`);
    expect(found.teachers.totalCount).toBe(0);
  });

  test.each([
    ["run", runs.draft],
    ["estimate", foreign.id],
    ["teacher", foreign.unitId],
    ["correction", fixture.corrections[2]],
  ])("cannot tell a hidden %s from an absent one, and the attempt is logged", async (field, id) => {
    const queryById = (id: string) => user.raw(`query ($id: ID!) { ${field}(id: $id) { id } }`, { id });
    const [absent, hidden] = [await queryById("absent"), await queryById(id)];
    expect(hidden).toEqual(absent);
    expect(await district.getLastEvent("access.denied")).toMatchObject({
      actor: { role },
      event: { attempted: [`${field}:read`] },
    });
  });
});

test("a principal learns nothing of the year that their teacher spent elsewhere", async () => {
  const query = `{ estimate(id: "${own.id}") { ratingHistory { year } teacher { estimates { lastYear } } } }`;
  const includesMovedYear = async (role: Role) =>
    JSON.stringify(await users[role].request(query)).includes(moved.year);
  expect([await includesMovedYear("principal"), await includesMovedYear("teacher")]).toEqual([false, true]);
});

test("no small group of students can be had by subtraction", async () => {
  const query = `{ school(id: "${school}") { studentGroups(runId: "${runs.schoolRun}") { year dimension students } } }`;
  const [shown, whole] = await Promise.all([users.principal, users.admin].map((user) => user.request(query)));
  const hidden = new Map<string, number>();
  whole.school.studentGroups.forEach(({ year, dimension, students }: Record<string, number>, i: number) => {
    const key = `${year} ${dimension}`;
    if (shown.school.studentGroups[i].students === null) hidden.set(key, (hidden.get(key) ?? 0) + students);
  });
  expect(hidden.size).toBeGreaterThan(0);
  expect(Math.min(...hidden.values())).toBeGreaterThanOrEqual(10);
});

describe("a researcher", () => {
  const listEstimates = (args: string) =>
    loadAllEstimates(users.researcher, `runId: "${runs.draft}", ${args}`, "unitId");

  test("cannot look a teacher up by their real id or name", async () => {
    for (const filter of [`unitId: "${teacher}"`, `search: "${teacher}"`, 'search: "Simulated"']) {
      expect(await listEstimates(`filter: { ${filter} }`)).toEqual([]);
    }
    expect(await listEstimates(`filter: { unitId: "${computeTeacherPseudonym(teacher)}" }`)).toEqual([
      { unitId: computeTeacherPseudonym(teacher) },
    ]);
  });

  test.each([
    "",
    "orderBy: [{ field: UNIT_NAME }]",
    "orderBy: [{ field: UNIT_ID }]",
    "orderBy: [{ field: YEAR }]",
  ])("gets the order of the pseudonyms, and never of the real ids: %s", async (args) => {
    const ids = (await listEstimates(args)).map(({ unitId }) => unitId);
    expect(ids.length).toBeGreaterThan(50);
    expect(ids).toEqual(ids.toSorted());
  });

  test.each([
    { addCovariates: ["teacher_id"] },
    { addCovariates: ["student_id"] },
    { teacherCharacteristics: ["teacher_name"] },
    { fixedEffects: "teacher", teacherCharacteristics: ["experience"] },
  ])("cannot extract ids from a fit with %j", async (settings) => {
    const outcome = await district.runModel("teacher-hlm", settings).then(
      (id) =>
        users.researcher.request(`{ run(id: "${id}") {
          summary { notes labels droppedTerms coefficients { term } } lineage { steps { details { value } } }
        } }`),
      (error: Error) => error.message,
    );
    expect(findLeaks("researcher", JSON.stringify(outcome))).toEqual([]);
  });
});

test("an amendment's runs give each role what the table says", async () => {
  const models = [{ model: "teacher-year", settings: { subject: "reading" } }];
  const release = await publishNewRelease(app.operator, datasetId, { models });
  const { estimate, raise } = await pickDisputedEstimate(
    district,
    release.runs[0].id,
    `, unitId: "${teacher}"`,
  );
  const { runIds } = await acceptAndWait(app.operator, [
    await submitCorrection(app.operator, estimate.id, raise()),
  ]);
  for (const role of ROLES) {
    const response = await users[role]
      .raw(`{ release(id: "${release.id}") { amendments { author unitCount runs {
      id lineage { steps { details { value } } } estimates(first: 500) { nodes { unitId unitName schoolIds } }
    } } } }`);
    const text = JSON.stringify(response);
    const isShown = isAllowed(role, "Release.amendments");
    expect([role, getErrorCodes(response), text.includes(runIds[0]), findLeaks(role, text)]).toEqual([
      role,
      isShown ? [] : ["FORBIDDEN"],
      isShown,
      [],
    ]);
  }
});
