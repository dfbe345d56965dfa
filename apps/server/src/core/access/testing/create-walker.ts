import { computePseudonym } from "../pseudonyms.ts";
import { type createAccessFixture, getSchoolDistrict } from "./fixture.ts";
import { ALLOWED_ROLES_BY_FIELD } from "./role-table.ts";
import { SchemaWalker } from "./schema-walk.ts";

/** A schema walker with the arguments that each field is tried with, and the estimates among them. */
export async function createWalker(fixture: Awaited<ReturnType<typeof createAccessFixture>>) {
  const { district, users, runs, school, otherSchool, teacher, own, moved, foreign } = fixture;
  const { app, datasetId } = district;
  const computeTeacherPseudonym = (id: string) => computePseudonym(app.store.keys.pseudonym, "teacher", id);
  const buildArguments = (name: string, ids: string[]) => ids.map((id) => `${name}: "${id}"`);
  const findOwnEstimateId = (runId: string) =>
    fixture.estimates.find((row) => row.runId === runId && row.unitId === teacher).id;
  const [ownDistrict, otherDistrict] = [school, otherSchool].map(getSchoolDistrict);
  const runIds = Object.values(runs);
  const estimateIds = [
    own.id,
    moved.id,
    foreign.id,
    ...[ownDistrict, otherDistrict].map(
      (id) => fixture.estimates.find((row) => row.unitId === id && row.estimate !== null).id,
    ),
    ...[runs.superseded, runs.withdrawn, runs.draft].map(findOwnEstimateId),
  ];
  const { run: studyRun } = await app.operator.request(`{ run(id: "${runs.study}") { job { id } } }`);
  const upload = await app.store.uploads.save("scores.csv", [Buffer.from("student_id,year\n1,2020\n")]);
  const accountUpload = await app.store.uploads.save("accounts.csv", [Buffer.from("email,role\nx,owner\n")]);
  const absent = 'id: "absent"';
  const absentRosterSchool = 'windowId: "absent", schoolId: "absent"';
  const reasonArgument = 'reason: "Because."';

  /** Each role tries the same arguments: what is its own, what is not, and what is not published. */
  const walker = new SchemaWalker(
    {
      "Query.run": buildArguments("id", runIds),
      "Query.release": buildArguments("id", [fixture.releaseId]),
      "Query.rosterWindow": buildArguments("id", [fixture.rosterWindowId]),
      "Query.rosterSchool": buildArguments(`windowId: "${fixture.rosterWindowId}", schoolId`, [
        school,
        otherSchool,
      ]),
      "Query.estimate": buildArguments("id", estimateIds),
      "Query.estimates": [
        ...buildArguments("runId", runIds),
        ...buildArguments(`runId: "${runs.published}", filter: { includeUnrated: true }, schoolId`, [
          school,
          otherSchool,
        ]),
      ],
      "Query.school": buildArguments("id", [school, otherSchool]),
      "Query.studentGroups": buildArguments("runId", [runs.districtRun]),
      "Query.district": buildArguments("id", [ownDistrict, otherDistrict]),
      "Query.previewUserImport": buildArguments("uploadId", [accountUpload.id]),
      "Query.teacher": buildArguments("id", [teacher, foreign.unitId, computeTeacherPseudonym(teacher)]),
      "Query.projections": [`runId: "${runs.published}", unitKind: SCHOOL, unitId: "${school}"`],
      "Query.dataset": buildArguments("id", [datasetId]),
      "Query.job": buildArguments("id", [studyRun.job.id]),
      "Query.correction": buildArguments("id", fixture.corrections),
      "Query.compareRuns": [`beforeId: "${runs.superseded}", afterId: "${runs.published}"`],
      "Query.disclosures": buildArguments("teacherId", [teacher, foreign.unitId]),
      "Query.previewCorrections": [`ids: ["${fixture.corrections[0]}"]`],
      "Query.previewUpload": [`file: { uploadId: "${upload.id}", role: SCORES }`],
      "Query.inclusionProof": ["index: 0"],
      "Query.user": buildArguments("id", [users.principal.viewer.id, users.teacher.viewer.id]),
      "Query.consistencyProof": ["earlierSize: 1"],
      "School.estimates": ["includeUnrated: true"],
      "School.teacherEstimates": ["", ...buildArguments("runId", [runs.draft])],
      "School.studentGroups": buildArguments("runId", [runs.schoolRun, runs.draft]),
      "District.estimates": ["includeUnrated: true"],
      "District.schoolEstimates": ["", ...buildArguments("runId", [runs.draft])],
      "District.studentGroups": buildArguments("runId", [runs.districtRun, runs.draft]),
      "Teacher.estimates": ["includeUnrated: true", ...buildArguments("runId", [runs.withdrawn])],

      // Mutations that could change the fixture get ids that do not exist.
      "Mutation.acceptCorrections": [`ids: ["absent"], ${reasonArgument}`],
      "Mutation.addNote": ['runId: "absent", text: "Text."'],
      "Mutation.addUser": ['email: "new@example.org", role: REVIEWER'],
      "Mutation.cancelJob": [absent],
      "Mutation.cancelRun": [absent],
      "Mutation.declineCorrection": [`${absent}, ${reasonArgument}`],
      "Mutation.destroyDataset": [`${absent}, ${reasonArgument}`],
      "Mutation.holdDataset": [`${absent}, ${reasonArgument}`],
      "Mutation.importDataset": ['input: { files: [{ uploadId: "absent", role: SCORES }] }'],
      "Mutation.importUsers": buildArguments("uploadId", [accountUpload.id]),
      "Mutation.sendInvitations": buildArguments("email", [users.principal.viewer.email]),
      "Mutation.inviteUser": buildArguments("email", [
        users.principal.viewer.email,
        users.teacher.viewer.email,
      ]),
      "Mutation.createRelease": ['datasetId: "absent", name: "Name"'],
      "Mutation.publishRelease": [absent],
      "Mutation.scheduleAppeals": [`${absent}, appealDays: 1`],
      "Mutation.signOffRelease": [absent],
      "Mutation.withdrawRelease": [`${absent}, ${reasonArgument}`],
      "Mutation.openRosterWindow": ['datasetId: "absent"'],
      "Mutation.importStudentNames": ['windowId: "absent", uploadId: "absent"'],
      "Mutation.setRosterLinks": [`${absentRosterSchool}, links: []`],
      "Mutation.submitRoster": [absentRosterSchool],
      "Mutation.approveRoster": [absentRosterSchool],
      "Mutation.closeRosterWindow": [absent],
      "Mutation.publishRun": [absent],
      "Mutation.releaseDataset": [`${absent}, ${reasonArgument}`],
      "Mutation.removeUser": ['email: "absent@example.org"'],
      "Mutation.replayRun": buildArguments("id", [runs.draft]),
      "Mutation.requestCorrection": [fixture.correctionOf(foreign).replace("score: 400", "score: 410")],
      "Mutation.requireSignOff": ["required: false"],
      "Mutation.revokeToken": [absent],
      "Mutation.signOffCorrection": [absent],
      "Mutation.signOffRun": [absent],
      "Mutation.startRun": ['datasetId: "absent", model: { teacherYear: {} }'],
      "Mutation.startRunByName": ['datasetId: "absent", name: "teacher-year"'],
      "Mutation.startStudy": ['datasetId: "absent", study: { stability: {} }'],
      "Mutation.startStudyByName": ['datasetId: "absent", name: "stability"'],
      "Mutation.updateUser": ['email: "absent@example.org"'],
      "Mutation.withdrawRun": [`${absent}, ${reasonArgument}`],
    },
    [...ALLOWED_ROLES_BY_FIELD.keys()],
  );

  return { walker, estimateIds };
}
