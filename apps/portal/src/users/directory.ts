import { loadAllNodes } from "@chalkline/api-client";
import { formatSchoolName } from "@chalkline/reports/wording";
import { executeQuery } from "../api/client.ts";
import { graphql, type ResultOf } from "../api/graphql.ts";
import { hasPermission, type Role } from "../api/viewer.ts";
import type { Option } from "../components/fields.tsx";
import { loadDistricts } from "../district/queries.ts";
import { ROLE_VIEWS } from "./roles.ts";

export const USER = graphql(`
  query User($id: ID!) {
    user(id: $id) {
      email
      name
      role
      schoolIds
      teacherId
      districtId
      fromGroups
    }
  }
`);

export type User = NonNullable<ResultOf<typeof USER>["user"]>;

const SCHOOLS = graphql(`
  query SchoolChoices($after: String) {
    schools(first: 1000, after: $after) {
      pageInfo {
        hasNextPage
        endCursor
      }
      nodes {
        id
        name
      }
    }
  }
`);

async function loadSchoolOptions(): Promise<Option[]> {
  const schools = await loadAllNodes(async (after) => (await executeQuery(SCHOOLS, { after })).schools);
  return schools.map((school) => ({
    value: school.id,
    label: school.name ? `${school.name} (${school.id})` : formatSchoolName(school),
  }));
}

/** The roles that the viewer may give. A district gives only those that lie within it. */
export async function listAssignableRoles(): Promise<Role[]> {
  const managesAll = await hasPermission("user:manage");
  return (Object.keys(ROLE_VIEWS) as Role[]).filter(
    (role) => managesAll || ["schools", "teacher"].includes(ROLE_VIEWS[role].scope),
  );
}

export interface AssignmentOptions {
  readonly roles: readonly Role[];
  readonly districts: readonly Option[];
  readonly schools: readonly Option[];
}

export async function loadAssignmentOptions(): Promise<AssignmentOptions> {
  const [roles, districts, schools] = await Promise.all([
    listAssignableRoles(),
    loadDistricts(),
    loadSchoolOptions(),
  ]);
  return { roles, districts: districts.map(({ id, name }) => ({ value: id, label: name })), schools };
}
