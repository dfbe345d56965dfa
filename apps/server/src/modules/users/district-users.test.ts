import { fitModel, computeGrowthByGroup } from "@chalkline/estimation/internal";
import { parse } from "csv-parse/sync";
import { afterAll, expect, test } from "vitest";
import { getSchoolDistrict, links } from "../../core/access/testing/fixture.ts";
import { oidcSettingsSchema } from "../../core/identity/oidc-settings.ts";
import { syncUserFromClaims } from "../../core/identity/oidc-users.ts";
import { findCredential } from "../../core/identity/sessions.ts";
import { District, getErrorCodes, panel } from "../../testing/district.ts";
import { findAuditProblem } from "../../testing/tamper.ts";
import { addMissingDistricts } from "../datasets/index.ts";

const district = await District.start();
const { app } = district;
afterAll(() => app.close());
const runId = await district.publishModel("district-year");

const listTeachers = (expectedDistricts: string) =>
  [...Map.groupBy(links, ({ teacher }) => teacher)]
    .filter(
      ([, rows]) =>
        [...new Set(rows.map(({ school }) => getSchoolDistrict(school)))].join() === expectedDistricts,
    )
    .map(([teacher]) => teacher);
const [[ownTeacher, secondTeacher], [otherTeacher], [movedTeacher]] = ["D1", "D2", "D1,D2"].map(listTeachers);
const manager = await app.signIn({ role: "district", districtId: "D1" });
const outsiders = [
  await app.signIn({ role: "admin" }),
  await app.signIn({ role: "district", districtId: "D1" }),
  await app.signIn({ role: "principal", schoolIds: ["S01", "S12"] }),
  await app.signIn({ role: "teacher", teacherId: otherTeacher }),
  await app.signIn({ role: "teacher", teacherId: movedTeacher }),
];
const tryMutation = async (field: string) =>
  getErrorCodes(await manager.raw(`mutation { ${field} { __typename } }`));

test("a district adds, changes, invites, lists and removes its own principals and teachers", async () => {
  for (const field of [
    'addUser(email: "p@example.org", role: PRINCIPAL, schoolIds: ["S01"])',
    `addUser(email: "t@example.org", role: TEACHER, teacherId: "${ownTeacher}")`,
    'addUser(email: "gone@example.org", role: PRINCIPAL, schoolIds: ["S03"])',
    'updateUser(email: "p@example.org", schoolIds: ["S01", "S02"])',
    'inviteUser(email: "t@example.org")',
    'removeUser(email: "gone@example.org")',
  ])
    expect(await tryMutation(field), field).toEqual([]);
  expect((await manager.request("{ users { totalCount nodes { email } } }")).users).toEqual({
    totalCount: 2,
    nodes: [{ email: "p@example.org" }, { email: "t@example.org" }],
  });
});

test("a district gives nobody access beyond itself", async () => {
  for (const access of [
    "role: ADMIN",
    "role: RESEARCHER",
    'role: DISTRICT, districtId: "D1"',
    'role: PRINCIPAL, schoolIds: ["S01", "S12"]',
    "role: PRINCIPAL, schoolIds: []",
    `role: TEACHER, teacherId: "${otherTeacher}"`,
    `role: TEACHER, teacherId: "${movedTeacher}"`,
  ]) {
    expect(await tryMutation(`addUser(email: "new@example.org", ${access})`), access).toEqual([
      "INVALID_INPUT",
    ]);
    expect(await tryMutation(`updateUser(email: "p@example.org", ${access})`), access).toEqual([
      "INVALID_INPUT",
    ]);
  }
});

test("a district cannot read, change or sign in as anyone else", async () => {
  for (const { id, email } of outsiders.map(({ viewer }) => viewer)) {
    for (const name of ["inviteUser", "sendInvitations", "removeUser", "updateUser"])
      expect(await tryMutation(`${name}(email: "${email}")`), `${name} ${email}`).toEqual(["NOT_FOUND"]);
    expect(getErrorCodes(await manager.raw(`{ user(id: "${id}") { email } }`))).toEqual(["NOT_FOUND"]);
  }
  expect(await tryMutation('issueToken(email: "p@example.org")')).toEqual(["FORBIDDEN"]);
});

test("a district's file is previewed, imported within its scope, and changes nothing when repeated", async () => {
  const body = [
    "\ufeffEmail;Role;School ID;Teacher ID",
    "p@example.org;principal;S04;",
    `u@example.org;teacher;S01;${secondTeacher}`,
    "v@example.org;principal;S12;",
    `${outsiders[3].viewer.email};principal;S01;`,
  ].join("\r\n");
  const { id } = await (await manager.fetch("/uploads?name=accounts.csv", { method: "POST", body })).json();
  const selection = `(uploadId: "${id}") { added updated unchanged problems { line } }`;
  const problems = [{ line: 4 }, { line: 5 }];
  const expected = { report: { added: 1, updated: 1, unchanged: 0, problems } };
  expect(await manager.request(`{ report: previewUserImport${selection} }`)).toEqual(expected);
  expect(await manager.request(`mutation { report: importUsers${selection} }`)).toEqual(expected);
  expect(await manager.request(`mutation { report: importUsers${selection} }`)).toEqual({
    report: { added: 0, updated: 0, unchanged: 2, problems },
  });
  expect((await manager.request("{ users { nodes { schoolIds teacherId } } }")).users.nodes).toEqual([
    { schoolIds: ["S04"], teacherId: null },
    { schoolIds: [], teacherId: ownTeacher },
    { schoolIds: [], teacherId: secondTeacher },
  ]);
  const oversized = await manager.fetch("/uploads", { method: "POST", body: Buffer.alloc(2 ** 24 + 1) });
  expect((await oversized.json()).error.code).toBe("LIMIT_EXCEEDED");
});

test("without SMTP, the uninvited users' links come as a file, at the server's real address", async () => {
  const requestLinks = async (args: string): Promise<Record<string, string>[]> =>
    parse(
      (await manager.request(`mutation { sendInvitations${args} { linksCsv } }`)).sendInvitations.linksCsv,
      { columns: true },
    );
  const findLinkUser = async ({ link }: Record<string, string>) =>
    (await findCredential(app.store, "sign-in", link.replace(`${app.url}/auth/link?token=`, "")))?.user.email;
  const rows = await requestLinks("");
  expect(await Promise.all(rows.map(findLinkUser))).toEqual(["p@example.org", "u@example.org"]);
  expect(await requestLinks("")).toEqual([]);
  expect(await requestLinks("(renew: true)")).toHaveLength(3);
  expect(await findLinkUser(rows[0])).toBeUndefined();
  expect(await findAuditProblem(app.operator)).toBeNull();
});

test("a group gives its one district, and groups of two districts give none", async () => {
  const groups = [
    { group: "district-*", role: "district" },
    { group: "north", role: "district", districtId: "D3" },
  ];
  const settings = oidcSettingsSchema.parse({
    issuer: "https://id.example.org",
    clientId: "chalkline",
    groups,
  });
  const claims = { iss: settings.issuer, sub: "1", email: "sso@example.org", email_verified: true };
  const signIn = (...names: string[]) =>
    syncUserFromClaims(app.store, settings, { ...claims, groups: names });
  expect(await signIn("district-D2")).toMatchObject({ role: "district", districtId: "D2", schoolIds: [] });
  expect(await signIn("north")).toMatchObject({ districtId: "D3" });
  expect(await signIn("north", "district-D2")).toBe("no-matching-group");
});

test("a district's student groups equal those computed from its students' rows", async () => {
  const fitted = fitModel("district-year", panel);
  const school = panel.scores.school.map((code) => +(getSchoolDistrict(panel.ids.schools[code]) !== "D1"));
  const merged = { ...fitted, panel: { ...panel, scores: { ...panel.scores, school } } };
  const expected = computeGrowthByGroup(merged).filter((group) => group.school === 0 && group.students > 1);
  const { studentGroups, estimates } = (
    await app.operator.request(`{ district(id: "D1") {
      studentGroups(runId: "${runId}") { year dimension group students growth se achievement }
      estimates { span year achievement }
    } }`)
  ).district;
  expect(expected.length).toBeGreaterThan(30);
  for (const { year, dimension, group, students, growth, se, achievement } of expected) {
    const [closeGrowth, closeSe, closeAchievement] = [growth, se!, achievement].map((value) =>
      expect.closeTo(value, 5),
    );
    // A third's growth has the prior's trend removed within each school, which merging the schools would change.
    const isThird = dimension === "prior achievement";
    expect(studentGroups).toContainEqual({
      year,
      dimension,
      group,
      students,
      growth: isThird ? expect.closeTo(growth, 1) : closeGrowth,
      se: isThird ? expect.closeTo(se!, 2) : closeSe,
      achievement: closeAchievement,
    });
    if (dimension === "all")
      expect(estimates).toContainEqual({ span: "TO_DATE", year, achievement: closeAchievement });
  }
});

test("a store whose directory has no district rows gains them", async () => {
  await app.store.db.unit.deleteMany({ where: { kind: "district" } });
  await addMissingDistricts(app.store);
  expect((await manager.request("{ districts { nodes { id schoolIds } } }")).districts.nodes).toEqual([
    { id: "D1", schoolIds: ["S01", "S02", "S03", "S04"] },
  ]);
});
