"use server";

import { formatTimestamp } from "@chalkline/reports/format";
import { headers } from "next/headers";
import { submitMutation } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import type { Role } from "../api/viewer.ts";
import type { FormAction } from "../components/action-form.tsx";
import { getFieldText, getFieldTexts } from "../components/form-data.ts";
import { buildPath } from "../text/url.ts";

function readUserFields(form: FormData): {
  email: string;
  name: string | null;
  role: Role;
  schoolIds: string[];
  teacherId: string | null;
  districtId: string | null;
} {
  return {
    email: getFieldText(form, "email"),
    name: getFieldText(form, "name") || null,
    role: getFieldText(form, "role") as Role,
    schoolIds: getFieldTexts(form, "schoolIds"),
    teacherId: getFieldText(form, "teacherId") || null,
    districtId: getFieldText(form, "districtId") || null,
  };
}

const ADD = graphql(`
  mutation AddUser(
    $email: String!
    $name: String
    $role: Role!
    $schoolIds: [ID!]
    $teacherId: ID
    $districtId: ID
  ) {
    addUser(
      email: $email
      name: $name
      role: $role
      schoolIds: $schoolIds
      teacherId: $teacherId
      districtId: $districtId
    ) {
      id
    }
  }
`);

export const addUser: FormAction = async (_, form) =>
  submitMutation(ADD, readUserFields(form), ({ addUser }) => ({
    tone: "good",
    message: "The user was added.",
    next: buildPath`/users/${addUser.id}`,
  }));

const UPDATE = graphql(`
  mutation UpdateUser(
    $email: String!
    $name: String
    $role: Role!
    $schoolIds: [ID!]
    $teacherId: ID
    $districtId: ID
  ) {
    updateUser(
      email: $email
      name: $name
      role: $role
      schoolIds: $schoolIds
      teacherId: $teacherId
      districtId: $districtId
    ) {
      id
    }
  }
`);

export const updateUser: FormAction = async (_, form) =>
  submitMutation(UPDATE, readUserFields(form), () => ({
    tone: "good",
    message: "Saved. It holds from their next page on.",
  }));

const RELINK = graphql(`
  mutation RelinkUser($email: String!) {
    updateUser(email: $email, relink: true) {
      id
    }
  }
`);

export const resetUserLink: FormAction = async (_, form) =>
  submitMutation(RELINK, { email: getFieldText(form, "email") }, () => ({
    tone: "good",
    message: "The next single sign-on with this address takes the account.",
  }));

const REMOVE = graphql(`
  mutation RemoveUser($email: String!) {
    removeUser(email: $email) {
      id
    }
  }
`);

export const removeUser: FormAction = async (_, form) =>
  submitMutation(REMOVE, { email: getFieldText(form, "email") }, () => ({
    tone: "good",
    message: "The user was removed.",
    next: "/users",
  }));

const INVITE = graphql(`
  mutation InviteUser($email: String!) {
    inviteUser(email: $email) {
      path
      expiresAt
    }
  }
`);

export const inviteUser: FormAction = async (_, form) => {
  const origin = (await headers()).get("origin") ?? "";
  return submitMutation(INVITE, { email: getFieldText(form, "email") }, ({ inviteUser }) => ({
    tone: "good",
    message: `Send them this link. It works once, until ${formatTimestamp(inviteUser.expiresAt)}.`,
    detail: origin + inviteUser.path,
  }));
};

const ISSUE_TOKEN = graphql(`
  mutation IssueToken($label: String) {
    issueToken(label: $label) {
      jwt
    }
  }
`);

export const issueToken: FormAction = async (_, form) =>
  submitMutation(ISSUE_TOKEN, { label: getFieldText(form, "label") }, ({ issueToken }) => ({
    tone: "good",
    message: "Copy the token now. It is not shown again.",
    detail: issueToken.jwt,
  }));

const REVOKE_TOKEN = graphql(`
  mutation RevokeToken($id: ID!) {
    revokeToken(id: $id) {
      id
    }
  }
`);

export const revokeToken: FormAction = async (_, form) =>
  submitMutation(REVOKE_TOKEN, { id: getFieldText(form, "id") }, () => ({
    tone: "good",
    message: "Revoked.",
  }));
