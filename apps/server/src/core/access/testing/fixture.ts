import { STUDIES } from "@chalkline/estimation/internal";
import { loadAllEstimates, District, panel, SIMULATION } from "../../../testing/district.ts";
import { publishNewRelease } from "../../../testing/release.ts";
import { openNamedWindow } from "../../../testing/roster.ts";
import { type Role, ROLE_POLICIES, ROLES } from "../../roles/role-policies.ts";
import type { TestUser } from "../../../testing/app.ts";
import { runKeptIdStudy } from "./kept-ids.ts";

const { scores, ids } = panel;
const roster = panel.roster!;

/** The roster's links as ids, read directly from the panel. */
export const links = (() => {
  const schools = new Map(
    Array.from(scores.school, (school, i) => [`${scores.student[i]} ${scores.year[i]}`, school]),
  );
  return Array.from(roster.student, (student, i) => ({
    student: ids.students[student],
    teacher: ids.teachers[roster.teacher[i]],
    school: ids.schools[schools.get(`${student} ${roster.year[i]}`)!],
    year: roster.year[i],
  }));
})();

export const getSchoolDistrict = (school: string) =>
  `D${1 + Math.floor((ids.schools.indexOf(school) * SIMULATION.districts) / ids.schools.length)}`;

export const listSchoolStudents = (school: string) =>
  Array.from(scores.student, (student) => ids.students[student]).filter(
    (_, i) => ids.schools[scores.school[i]] === school,
  );

/** A district with runs in every state, and a teacher who moved from our principal's school to another district's. */
export async function createAccessFixture() {
  const district = await District.start();
  const { app } = district;
  const release = await publishNewRelease(app.operator, district.datasetId, {
    models: [{ model: "teacher-year", settings: { subject: "math", minStudents: 12 } }],
  });
  const [{ id: superseded }] = release.runs;
  const [published, schoolRun, cohortRun, districtRun, withdrawn, draft] = await Promise.all([
    district.publishModel("teacher-year"),
    district.publishModel("school-year"),
    district.publishModel("school-cohort"),
    district.publishModel("district-year"),
    district.publishModel("teacher-drift"),
    district.runModel("teacher-hlm"),
  ]);
  await app.operator.request(`mutation { withdrawRun(id: "${withdrawn}", reason: "Too early.") { id } }`);
  const [study] = await Promise.all([
    runKeptIdStudy(app),
    ...STUDIES.filter(({ name }) => name !== "mixed-model").map(({ name, needsData }) =>
      needsData
        ? district.runStudy(name, {}, name === "sensitivity" ? [published, draft] : [])
        : district.runStudy(name, { schools: 20, sweepPoints: 2 }),
    ),
  ]);
  const runs = { superseded, published, schoolRun, cohortRun, districtRun, withdrawn, draft, study };

  const fields = "id runId unitKind unitId span year lastYear estimate";
  const estimates = (
    await Promise.all(
      Object.values(runs).map((id) => {
        return loadAllEstimates(app.operator, `runId: "${id}", filter: { includeUnrated: true }`, fields);
      }),
    )
  ).flat();
  const annual = estimates.filter(
    (row) => row.runId === published && row.span === "YEAR" && row.estimate !== null,
  );
  const findLink = ({ unitId, year }: { unitId: string; year: number }) =>
    links.find((link) => link.teacher === unitId && link.year === year)!;
  const [own, moved] = annual
    .map((row) => [
      row,
      annual.find(
        (next) =>
          next.unitId === row.unitId &&
          next.year > row.year &&
          getSchoolDistrict(findLink(next).school) !== getSchoolDistrict(findLink(row).school),
      ),
    ])
    .find(([, next]) => next)!;
  const { school, teacher } = findLink(own);
  const foreign = annual.find((row) =>
    links.every(
      (link) => link.teacher !== row.unitId || getSchoolDistrict(link.school) !== getSchoolDistrict(school),
    ),
  );

  const assignments = {
    all: {},
    district: { districtId: getSchoolDistrict(school) },
    schools: { schoolIds: [school] },
    teacher: { teacherId: teacher },
  };
  const users = {} as Record<Role, TestUser>;
  for (const role of ROLES)
    users[role] = await app.signIn({ role, ...assignments[ROLE_POLICIES[role].scope] });
  const buildCorrectionArguments = (estimate: typeof own) =>
    `estimateId: "${estimate.id}", reason: "Marked wrongly.", change: { kind: SCORE, subject: "math", score: 400,
      studentId: "${findLink(estimate).student}", year: ${estimate.year} }`;
  const corrections = [];
  for (const [user, estimate] of [
    [users.principal, own],
    [users.teacher, moved],
    [users.admin, foreign],
  ]) {
    const response = await user.request(
      `mutation { requestCorrection(${buildCorrectionArguments(estimate)}) { id } }`,
    );
    corrections.push(response.requestCorrection.id as string);
  }
  await users.reviewer.request(`mutation {
    addNote(estimateId: "${own.id}", text: "Compare ${foreign.unitId}.") { id }
    signOffRun(id: "${published}") { id }
  }`);
  await users.admin.request(
    `mutation { declineCorrection(id: "${corrections[1]}", reason: "It is right.") { id } }`,
  );

  return {
    district,
    users,
    runs,
    releaseId: release.id as string,
    rosterWindowId: await openNamedWindow(app, district.datasetId, own.year, ids.students),
    estimates,
    corrections,
    correctionOf: buildCorrectionArguments,
    school,
    teacher,
    otherSchool: findLink(moved).school,
    own,
    moved,
    foreign,
  };
}
