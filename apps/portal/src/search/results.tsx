import { loadAllNodes } from "@chalkline/api-client";
import { formatSchoolName, formatTeacherName } from "@chalkline/reports/wording";
import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { createCsvResponse } from "../components/csv-response.ts";
import type { Column } from "../components/table-data.ts";
import { buildPath, type Query } from "../text/url.ts";

export const SEARCH = graphql(`
  query Search(
    $q: String
    $schools: String
    $teachers: String
    $schoolCount: Int = 20
    $teacherCount: Int = 20
  ) {
    schools(search: $q, first: $schoolCount, after: $schools) {
      totalCount
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        id
        name
      }
    }
    teachers(search: $q, first: $teacherCount, after: $teachers) {
      totalCount
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        id
        name
        schools {
          id
          name
        }
      }
    }
  }
`);

type Results = ResultOf<typeof SEARCH>;

export const SCHOOL_COLUMNS: readonly Column<Results["schools"]["nodes"][number]>[] = [
  {
    header: "School",
    value: formatSchoolName,
    cell: (school) => <a href={buildPath`/schools/${school.id}`}>{formatSchoolName(school)}</a>,
  },
  { header: "Id", value: ({ id }) => id },
];

export function buildTeacherColumns(
  seesTeacherPseudonyms: boolean,
): Column<Results["teachers"]["nodes"][number]>[] {
  return [
    {
      header: "Teacher",
      value: formatTeacherName,
      nowrap: true,
      cell: (teacher) => <a href={buildPath`/teachers/${teacher.id}`}>{formatTeacherName(teacher)}</a>,
    },
    {
      header: "Id",
      value: ({ id }) => id,
      priority: seesTeacherPseudonyms ? "download" : "secondary",
    },
    {
      header: "Schools",
      value: (teacher) => teacher.schools.map(formatSchoolName).join(", ") || null,
    },
  ];
}

/** Every match of `query.q` in the table that `query.table` names. */
export async function downloadSearchResults({ q, table }: Query): Promise<Response> {
  if (table === "schools") {
    const rows = await loadAllNodes(
      async (schools) => (await executeQuery(SEARCH, { q, schools, schoolCount: 500 })).schools,
    );
    return createCsvResponse("Matching schools", SCHOOL_COLUMNS, rows);
  }
  const rows = await loadAllNodes(
    async (teachers) => (await executeQuery(SEARCH, { q, teachers, teacherCount: 500 })).teachers,
  );
  return createCsvResponse("Matching teachers", buildTeacherColumns(false), rows);
}
