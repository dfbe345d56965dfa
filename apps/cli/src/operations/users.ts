import { graphql, loadAllNodes, type ResultOf } from "@chalkline/api-client";
import { printJson } from "../output/print.ts";
import { executeOperation, withStoreClient } from "../store/client.ts";
import { toEnumValue } from "../store/enum-values.ts";
import type { ReportFlags, StoreFlags } from "../store/options.ts";

const USER = graphql(`
  fragment UserFields on User {
    id
    email
    name
    role
    schoolIds
    teacherId
    districtId
  }
`);

type User = ResultOf<typeof USER>;
export type RoleName = Lowercase<User["role"]>;

export interface UserFlags extends ReportFlags {
  readonly role?: RoleName;
  readonly name?: string;
  readonly school?: string[];
  readonly teacher?: string;
  readonly district?: string;
  readonly relink?: boolean;
}

const ADD = graphql(
  `
    mutation AddUser(
      $email: String!
      $role: Role!
      $name: String
      $school: [ID!]
      $teacher: ID
      $district: ID
    ) {
      user: addUser(
        email: $email
        role: $role
        name: $name
        schoolIds: $school
        teacherId: $teacher
        districtId: $district
      ) {
        ...UserFields
      }
    }
  `,
  [USER],
);

const UPDATE = graphql(
  `
    mutation UpdateUser(
      $email: String!
      $role: Role
      $name: String
      $school: [ID!]
      $teacher: ID
      $district: ID
      $relink: Boolean
    ) {
      user: updateUser(
        email: $email
        role: $role
        name: $name
        schoolIds: $school
        teacherId: $teacher
        districtId: $district
        relink: $relink
      ) {
        ...UserFields
      }
    }
  `,
  [USER],
);

const REMOVE = graphql(`
  mutation RemoveUser($email: String!) {
    removeUser(email: $email) {
      id
    }
  }
`);

const LIST = graphql(
  `
    query Users($after: String) {
      users(first: 1000, after: $after) {
        nodes {
          ...UserFields
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  `,
  [USER],
);

function printUser(user: User, { json }: ReportFlags): void {
  const { email, role, schoolIds, teacherId, districtId } = user;
  if (json) printJson(user);
  else
    console.log(
      [email, role.toLowerCase(), districtId ?? teacherId ?? schoolIds.join(" ")].join("\t").trimEnd(),
    );
}

export async function addUser(email: string, flags: UserFlags & { role: RoleName }): Promise<void> {
  const { role, name, school, teacher, district } = flags;
  const variables = { email, role: toEnumValue(role), name, school, teacher, district };
  const { user } = await withStoreClient(flags, (client) => executeOperation(client, ADD, variables), {
    create: true,
  });
  printUser(user, flags);
}

export async function updateUser(email: string, flags: UserFlags): Promise<void> {
  const { role, name, school, teacher, district, relink } = flags;
  const variables = { email, role: role && toEnumValue(role), name, school, teacher, district, relink };
  const { user } = await withStoreClient(flags, (client) => executeOperation(client, UPDATE, variables));
  printUser(user, flags);
}

export async function removeUser(email: string, flags: StoreFlags): Promise<void> {
  await withStoreClient(flags, (client) => executeOperation(client, REMOVE, { email }));
  console.log(`Removed ${email}.`);
}

export async function listUsers(flags: ReportFlags): Promise<void> {
  const users = await withStoreClient(flags, (client) =>
    loadAllNodes(async (after) => (await executeOperation(client, LIST, { after })).users),
  );
  if (flags.json) printJson({ users });
  else for (const user of users) printUser(user, flags);
}
