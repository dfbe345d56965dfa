import { graphql, type ResultOf } from "../api/graphql.ts";

export const WINDOW_STATE_LABELS = { OPEN: "Open", CLOSED: "Closed", DESTROYED: "Student rows destroyed" };

const SCHOOL_PROGRESS = graphql(`
  fragment RosterSchoolProgress on RosterSchool {
    schoolId
    name
    approvedAt
    teachers {
      teacherId
      name
      submittedAt
    }
  }
`);

export const ROSTER_WINDOW = graphql(
  `
    query RosterWindow($id: ID!, $after: String, $outstanding: Boolean) {
      rosterWindow(id: $id) {
        id
        year
        state
        schoolCount
        approvedSchoolCount
        schools(first: 50, after: $after, outstanding: $outstanding) {
          totalCount
          pageInfo {
            hasNextPage
            endCursor
          }
          nodes {
            ...RosterSchoolProgress
          }
        }
      }
    }
  `,
  [SCHOOL_PROGRESS],
);

export const ROSTER_SCHOOL = graphql(
  `
    query RosterSchool($windowId: ID!, $schoolId: ID!, $withStudents: Boolean!) {
      rosterSchool(windowId: $windowId, schoolId: $schoolId) {
        ...RosterSchoolProgress
        students @include(if: $withStudents) {
          studentId
          name
          subject
          grade
          totalShare
          status
          links {
            teacherId
            classId
            share
            importedShare
            changedBy
          }
        }
      }
    }
  `,
  [SCHOOL_PROGRESS],
);

export type RosterWindow = NonNullable<ResultOf<typeof ROSTER_WINDOW>["rosterWindow"]>;
export type RosterSchool = NonNullable<ResultOf<typeof ROSTER_SCHOOL>["rosterSchool"]>;
export type RosterStudent = NonNullable<RosterSchool["students"]>[number];

export function formatTeacherName({ teachers }: Pick<RosterSchool, "teachers">, teacherId: string): string {
  return teachers.find((teacher) => teacher.teacherId === teacherId)?.name ?? teacherId;
}
