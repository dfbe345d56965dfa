// The expected permissions. Only the list of roles comes from `ROLE_POLICIES`, so that each checks the other.

import { type Role, ROLES } from "../../roles/role-policies.ts";

const D = "district";
const P = "principal";
const T = "teacher";
const RES = "researcher";
const REV = "reviewer";
const A = "admin";

function buildRoleMap(rows: [roles: readonly Role[], names: string][]) {
  return new Map(rows.flatMap(([roles, names]) => names.split(/\s+/).map((name) => [name, roles])));
}

/** Every root field and download, and each nested field that fewer may see than its parent. */
export const ALLOWED_ROLES_BY_FIELD = buildRoleMap([
  [
    ROLES,
    `Query.viewer Query.models Query.studies Query.apiTokens Query.runs Query.run Query.estimates Query.estimate
    Query.releases Query.release Query.withdrawals
    Query.teachers Query.teacher Query.checkpoint Query.consistencyProof Mutation.issueToken Mutation.revokeToken
    Query.projectionRuns Query.projections runs/:id/estimates.csv runs/:id/openlineage.jsonl
    releases/:id/teacher.pdf releases/:id/reports.tar`,
  ],
  [[D, P, RES, REV, A], "Query.schools Query.school School.studentGroups Run.distributions"],
  [[D, P, T, REV, A], "Query.corrections Query.correction Estimate.corrections estimates/:id/receipt.json"],
  [[D, P, RES, REV, A], "releases/:id/school.pdf releases/:id/staff.pdf"],
  [[D, P, T, A], "Mutation.requestCorrection Estimate.otherTeachers"],
  [[T, REV, A], "Query.disclosures Estimate.views"],
  [
    [RES, REV, A],
    `Query.datasets Query.dataset Query.job Query.compareRuns Query.signOffRequired Mutation.replayRun
    Query.studentGroups Release.entries Release.plan Release.job Release.dataset Release.amendments
    Run.job Run.createdBy Run.dataset Run.sourceRuns Run.result Run.tables
    runs/:id/sample.csv runs/:id/sample.parquet runs/:id/result.json datasets/:id/quality.json`,
  ],
  [
    [RES, A],
    `Mutation.startRun Mutation.startRunByName Mutation.startStudy Mutation.startStudyByName
    Mutation.cancelJob Mutation.cancelRun`,
  ],
  [
    [REV, A],
    `Query.auditEvents Query.auditActions Query.inclusionProof Mutation.verifyAudit Mutation.addNote
    Correction.signedOffBy Release.history Run.notes Estimate.notes audit/log.jsonl runs/:id/bundle.zip`,
  ],
  [[D, RES, REV, A], "Query.districts Query.district Query.districtEstimates releases/:id/district.pdf"],
  [
    [D, A],
    `Query.user Query.users Query.site Query.previewUserImport Mutation.addUser Mutation.updateUser
    Mutation.removeUser Mutation.inviteUser Mutation.importUsers Mutation.sendInvitations`,
  ],
  [[D, P, T, A], "Query.rosterWindows Query.rosterWindow Query.rosterSchool"],
  [[P, T, A], "RosterSchool.students Mutation.setRosterLinks"],
  [[T], "Mutation.submitRoster"],
  [[P, A], "Mutation.approveRoster"],
  [
    [A],
    `Mutation.openRosterWindow Mutation.importStudentNames Mutation.closeRosterWindow
    RosterWindow.dataset RosterWindow.newDataset RosterWindow.changes`,
  ],
  [[REV], "Mutation.signOffRun Mutation.signOffRelease Mutation.signOffCorrection"],
  [
    [A],
    `Query.previewUpload Query.previewCorrections Mutation.importDataset Mutation.publishRun
    Query.importDraft Mutation.createRelease Mutation.publishRelease Mutation.scheduleAppeals Mutation.withdrawRelease
    Mutation.withdrawRun Mutation.requireSignOff Mutation.acceptCorrections Mutation.declineCorrection
    Mutation.holdDataset Mutation.releaseDataset Mutation.destroyDataset
    Mutation.rotateSigningKey Query.mailStatus datasets/:id/set-aside.csv
    releases/:id/public.csv releases/:id/public.parquet runs/:id/students.csv`,
  ],
]);

/** Types that must not reach the other roles by any path. */
export const ALLOWED_ROLES_BY_TYPE = buildRoleMap([
  [[D, P, RES, REV, A], "Distribution StudentGroupGrowth"],
  [[D, P, T, REV, A], "Correction"],
  [[D, P, T, REV, A], "SourceLine"],
  [[T, REV, A], "Disclosure"],
  [[RES, REV, A], "Dataset Job Coefficient StudyResult ResultTable EstimateChange"],
  [[REV, A], "AuditEvent ReviewNote"],
  [[D, RES, REV, A], "District"],
  [[D, A], "User"],
  [[P, T, A], "RosterStudent"],
  [[A], "RosterChange FilePreview"],
]);

export function isAllowed(role: Role, name: string) {
  return ALLOWED_ROLES_BY_FIELD.get(name)?.includes(role) ?? true;
}
