import { formatSchoolYear, formatTimestamp } from "@chalkline/reports/format";
import { formatSchoolName } from "@chalkline/reports/wording";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { executeQuery } from "../api/client.ts";
import { hasPermission } from "../api/viewer.ts";
import { Badge, Notice } from "../components/content.tsx";
import { Card, Page } from "../components/layout.tsx";
import { Table } from "../components/table.tsx";
import { buildPath, buildQueryString } from "../text/url.ts";
import { formatTeacherName, ROSTER_SCHOOL, type RosterWindow } from "./queries.ts";
import { SchoolReview } from "./school-review.tsx";
import { TeacherRoster } from "./teacher-roster.tsx";

interface SchoolPageProps {
  readonly window: RosterWindow;
  readonly schoolId: string;
  readonly teacherId: string | undefined;
}

/** One school's progress and review, or the roster of one of its teachers. */
export async function SchoolPage({ window, schoolId, teacherId }: SchoolPageProps): Promise<ReactNode> {
  const [withStudents, isOwn] = [await hasPermission("roster:edit"), await hasPermission("roster:submit")];
  const windowId = window.id;
  const school =
    (await executeQuery(ROSTER_SCHOOL, { windowId, schoolId, withStudents })).rosterSchool ?? notFound();
  const teacher = school.teachers.find((candidate) => isOwn || candidate.teacherId === teacherId);
  const isOpen = window.state === "OPEN";
  const schoolName = formatSchoolName({ id: schoolId, name: school.name });
  const yearLabel = formatSchoolYear(window.year);
  const windowPath = buildPath`/rosters/${windowId}`;
  const buildHref = (id?: string): string =>
    windowPath + buildQueryString({}, { school: schoolId, teacher: id });
  const parents = [{ label: "Rosters", href: "/rosters" }];
  if (window.schoolCount > 1) parents.push({ label: yearLabel, href: windowPath });
  if (teacher && !isOwn) parents.push({ label: schoolName, href: buildHref() });
  return (
    <Page
      title={`${schoolName}: ${yearLabel} rosters`}
      description="These links decide which students count toward each teacher's result."
      parents={parents}
    >
      {!isOpen && <Notice>This window is no longer open. Only approved changes apply.</Notice>}
      {school.approvedAt && (
        <Notice tone="good">
          Approved on {formatTimestamp(school.approvedAt)}.
          {isOpen && withStudents && !isOwn && " A further change needs approval again."}
        </Notice>
      )}
      {teacher && withStudents ? (
        <TeacherRoster
          {...{ windowId, school, teacher, isOwn }}
          editable={isOpen && !(isOwn && school.approvedAt)}
        />
      ) : (
        <>
          <Card title="Teachers">
            <Table
              title="Teachers"
              rows={school.teachers}
              columns={[
                {
                  header: "Teacher",
                  value: (row) => formatTeacherName(school, row.teacherId),
                  cell: withStudents
                    ? (row) => (
                        <a href={buildHref(row.teacherId)}>{formatTeacherName(school, row.teacherId)}</a>
                      )
                    : undefined,
                },
                {
                  header: "Submitted",
                  value: ({ submittedAt }) => submittedAt,
                  cell: ({ submittedAt }) =>
                    submittedAt ? formatTimestamp(submittedAt) : <Badge tone="caution">Outstanding</Badge>,
                },
              ]}
            />
          </Card>
          {isOpen && (await hasPermission("roster:approve")) && (
            <SchoolReview windowId={windowId} school={school} />
          )}
        </>
      )}
    </Page>
  );
}
