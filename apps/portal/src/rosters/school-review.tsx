import { capitalise, formatPlural } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { ActionForm } from "../components/action-form.tsx";
import { CheckField } from "../components/fields.tsx";
import { Card } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";
import { approveRoster, saveShares } from "./actions.ts";
import { formatStudentLabel, LinkTable, listLinkRows } from "./link-table.tsx";
import { formatTeacherName, type RosterSchool, type RosterStudent } from "./queries.ts";
import { buildAssignmentFieldName } from "./share-fields.ts";

interface SchoolReviewProps {
  readonly windowId: string;
  readonly school: RosterSchool;
}

function UnclaimedTable({
  school,
  students,
}: {
  school: RosterSchool;
  students: RosterStudent[];
}): ReactNode {
  const renderTeacherSelect = (student: RosterStudent): ReactNode => (
    <select
      key={buildAssignmentFieldName(student)}
      name={buildAssignmentFieldName(student)}
      aria-label={`Teacher of ${formatStudentLabel(student)} in ${student.subject}`}
    >
      <option value="">No teacher</option>
      {school.teachers.map(({ teacherId }) => (
        <option key={teacherId} value={teacherId}>
          {formatTeacherName(school, teacherId)}
        </option>
      ))}
    </select>
  );
  return (
    <Table
      title="Unclaimed students"
      rows={students}
      downloadHref={null}
      columns={[
        { header: "Student", value: formatStudentLabel },
        { header: "Subject", value: ({ subject }) => capitalise(subject) },
        { header: "Grade", value: ({ grade }) => grade, numeric: true, priority: "secondary" },
        { header: "Assign to", cell: renderTeacherSelect },
      ]}
    />
  );
}

/** What the approver of an open window must resolve, the changes so far, and the approval form. */
export function SchoolReview({ windowId, school }: SchoolReviewProps): ReactNode {
  const students = school.students ?? [];
  const values = { windowId, schoolId: school.schoolId };
  const rows = listLinkRows(students);
  const overClaimedRows = students
    .filter(({ status }) => status === "OVER_CLAIMED")
    .flatMap((student) => listLinkRows([student]));
  const changedRows = rows.filter(({ share, importedShare }) => share !== importedShare);
  const unclaimedStudents = students.filter(({ status }) => status === "UNCLAIMED");
  const unsubmittedCount = school.teachers.filter(({ submittedAt }) => !submittedAt).length;
  return (
    <>
      {overClaimedRows.length > 0 && (
        <Card
          title="Over-claimed students"
          description="Each student's shares in a subject must add up to 100% or less."
        >
          <ActionForm action={saveShares} submit="Save shares" values={values}>
            <LinkTable
              title="Over-claimed students"
              school={school}
              rows={overClaimedRows}
              editable
              showTeacher
            />
          </ActionForm>
        </Card>
      )}
      {unclaimedStudents.length > 0 && (
        <Card title="Unclaimed students" description="They count for the school, and for no teacher.">
          <ActionForm action={saveShares} submit="Assign" values={values}>
            <UnclaimedTable school={school} students={unclaimedStudents} />
          </ActionForm>
        </Card>
      )}
      {changedRows.length > 0 && (
        <Card title="Changes" description="How the rosters differ from the imported ones.">
          <LinkTable title="Changes" school={school} rows={changedRows} editable={false} showTeacher />
        </Card>
      )}
      {!school.approvedAt && (
        <Card title="Approval" description="After approval, teachers can no longer edit their rosters.">
          <ActionForm action={approveRoster} submit="Approve" variant="primary" values={values}>
            {unclaimedStudents.length > 0 && (
              <CheckField name="allowUnclaimed" label="Leave the unclaimed students with no teacher" />
            )}
            {unsubmittedCount > 0 && (
              <CheckField
                name="allowUnsubmitted"
                label={`Approve without waiting for ${formatPlural(unsubmittedCount, "teacher")}`}
              />
            )}
          </ActionForm>
        </Card>
      )}
    </>
  );
}
