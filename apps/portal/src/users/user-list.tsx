import { formatIdentifier } from "@chalkline/reports/format";
import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import type { Role } from "../api/viewer.ts";
import type { Column } from "../components/table-data.ts";
import { buildPath, type Query } from "../text/url.ts";

const USERS = graphql(`
  query Users($search: String, $role: Role, $first: Int, $after: String) {
    users(search: $search, role: $role, first: $first, after: $after) {
      totalCount
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        id
        email
        name
        role
        schoolIds
        teacherId
        districtId
      }
    }
  }
`);

type UserPage = ResultOf<typeof USERS>["users"];

/** One page of the users that match the filters in `query`. */
export async function loadUserPage({ search, role, after }: Query, first: number): Promise<UserPage> {
  return (await executeQuery(USERS, { search, role: role as Role | undefined, first, after })).users;
}

export const USER_COLUMNS: readonly Column<UserPage["nodes"][number]>[] = [
  {
    header: "Address",
    value: ({ email }) => email,
    cell: ({ id, email }) => <a href={buildPath`/users/${id}`}>{email}</a>,
  },
  { header: "Name", value: ({ name }) => name, priority: "secondary" },
  { header: "Role", value: ({ role }) => formatIdentifier(role) },
  {
    header: "District, schools or teacher id",
    value: ({ districtId, schoolIds, teacherId }) =>
      districtId ?? teacherId ?? (schoolIds.join(", ") || null),
    priority: "secondary",
  },
];
