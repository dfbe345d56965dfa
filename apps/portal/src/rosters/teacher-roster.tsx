import { capitalise, formatTimestamp } from "@chalkline/reports/format";
import type { ReactNode } from "react";
import { ActionForm } from "../components/action-form.tsx";
import { Notice } from "../components/content.tsx";
import { InputField, SelectField } from "../components/fields.tsx";
import { Card } from "../components/layout.tsx";
import { addLink, saveShares, submitRoster } from "./actions.ts";
import { LinkTable, listLinkRows } from "./link-table.tsx";
import { formatTeacherName, type RosterSchool } from "./queries.ts";

interface TeacherRosterProps {
  readonly windowId: string;
  readonly school: RosterSchool;
  readonly teacher: RosterSchool["teachers"][number];
  readonly editable: boolean;
  /** Whether the viewer is this teacher. */
  readonly isOwn: boolean;
}

export function TeacherRoster({ windowId, school, teacher, editable, isOwn }: TeacherRosterProps): ReactNode {
  const { teacherId, submittedAt } = teacher;
  const students = school.students ?? [];
  const rows = listLinkRows(students).filter((row) => row.teacherId === teacherId);
  const subjects = [...new Set([...rows, ...students].map(({ subject }) => subject))];
  const values = { windowId, schoolId: school.schoolId };
  const table = <LinkTable title="Students" school={school} rows={rows} editable={editable} />;
  return (
    <>
      {submittedAt && <Notice tone="good">Submitted on {formatTimestamp(submittedAt)}.</Notice>}
      {editable && (
        <Card title="Add a missing student" description="The student must have been tested at this school.">
          <ActionForm action={addLink} submit="Add student" values={{ ...values, teacherId }}>
            <div className="fields">
              <InputField label="Student id" name="studentId" required />
              <SelectField
                label="Subject"
                name="subject"
                options={subjects.map((value) => ({ value, label: capitalise(value) }))}
              />
              <InputField
                label="Share, %"
                name="percent"
                type="number"
                min={1}
                max={100}
                step="any"
                defaultValue={100}
                required
              />
            </div>
          </ActionForm>
        </Card>
      )}
      <Card
        title={isOwn ? "Your students" : `Students of ${formatTeacherName(school, teacherId)}`}
        description={`A share is the part of a student's instruction in the subject that a teacher gave.${editable ? " Set it to 0 to remove the student." : ""}`}
      >
        {editable ? (
          <ActionForm
            action={isOwn ? submitRoster : saveShares}
            submit={isOwn ? "Save and submit" : "Save shares"}
            variant="primary"
            values={values}
          >
            {table}
          </ActionForm>
        ) : (
          table
        )}
      </Card>
    </>
  );
}
