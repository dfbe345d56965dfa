import { expect, test } from "vitest";
import { planImport } from "./import-plan.ts";

const buildUser = (email: string, fields: object) =>
  [
    email,
    {
      id: email,
      email,
      name: null,
      role: "principal",
      schoolIds: [],
      teacherId: null,
      districtId: null,
      ...fields,
    },
  ] as const;

const state = {
  users: new Map([
    buildUser("admin@example.org", { role: "admin" }),
    buildUser("removed@example.org", { schoolIds: ["S1"], removedAt: new Date(0) }),
    buildUser("groups@example.org", { schoolIds: ["S1"], fromGroups: true }),
    buildUser("named@example.org", { schoolIds: ["S2", "S1"], name: "Simulated principal" }),
  ]),
  knownIds: {
    district: new Set(["D1"]),
    school: new Set(["S1", "S2", "D1:7", "7"]),
    teacher: new Set(["T1"]),
  },
  scope: { includes: () => true },
};

function plan(...lines: string[]) {
  const rows = lines.map((text, index) => {
    const [email, role, district_id = "", school_id = "", teacher_id = ""] = text.split(",");
    return { line: index + 2, cells: { email, role, name: "", district_id, school_id, teacher_id } };
  });
  return planImport(rows, state);
}

test.each([
  ["not an address,teacher,,,T1", /^email/],
  [",teacher,,,T1", /^email/],
  ["a@example.org,owner", /role must be one of/],
  ["a@example.org,principal,D1", /at least one school/],
  ["a@example.org,teacher,D1,S1", /teacher id/],
  ["a@example.org,district", /district id/],
  ["a@example.org,admin,D1", /sees every school/],
  ["admin@example.org,teacher,,,T1", /admin's role/],
  ["removed@example.org,principal,,S1", /was removed/],
  ["groups@example.org,principal,,S2", /follows their groups/],
])("%s is rejected", (line, reason) => {
  expect(plan(line)).toMatchObject({
    added: [],
    updated: [],
    rejected: [{ line: 2, reason: expect.stringMatching(reason) }],
  });
});

test("a principal's rows are merged, and a local id takes its district", () => {
  expect(plan("A@example.org,Principal,D1,S1", "a@example.org,principal,D1,7; S2").added).toMatchObject([
    { email: "a@example.org", role: "principal", districtId: null, schoolIds: ["S1", "D1:7", "S2"] },
  ]);
});

test("rows that disagree about one address are all rejected", () => {
  const { added, rejected } = plan(
    "a@example.org,teacher,,,T1",
    "b@example.org,reviewer",
    "a@example.org,teacher,,,T2",
  );
  expect([added.map(({ email }) => email), rejected.map(({ line }) => line)]).toEqual([
    ["b@example.org"],
    [2, 4],
  ]);
});

test("an existing user keeps their name, and is updated only if their access differs", () => {
  expect(plan("named@example.org,principal,,S1;S2")).toMatchObject({ updated: [], unchangedCount: 1 });
  expect(plan("named@example.org,principal,,S1").updated).toMatchObject([
    { name: "Simulated principal", schoolIds: ["S1"] },
  ]);
});

test("each unknown id is reported once, and its accounts are added", () => {
  const { added, unknownIds } = plan(
    "a@example.org,district,D9",
    "b@example.org,principal,,S1;S9",
    "c@example.org,principal,,S9",
    "d@example.org,teacher,,,T01",
  );
  expect(added).toHaveLength(4);
  expect(unknownIds).toEqual([
    { line: 2, kind: "district", id: "D9" },
    { line: 3, kind: "school", id: "S9" },
    { line: 5, kind: "teacher", id: "T01" },
  ]);
});
