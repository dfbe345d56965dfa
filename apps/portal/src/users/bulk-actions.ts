"use server";

import { formatPlural } from "@chalkline/reports/format";
import { headers } from "next/headers";
import { submitMutation } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import type { FormAction } from "../components/action-form.tsx";
import { getFieldText } from "../components/form-data.ts";
import { buildDataUrl } from "../text/url.ts";

const IMPORT = graphql(`
  mutation ImportUsers($uploadId: ID!) {
    importUsers(uploadId: $uploadId) {
      added
      updated
    }
  }
`);

export const importUsers: FormAction = async (_, form) =>
  submitMutation(
    IMPORT,
    { uploadId: getFieldText(form, "uploadId") },
    ({ importUsers: { added, updated } }) => ({
      tone: "good",
      message: `Added ${formatPlural(added, "user")} and updated ${formatPlural(updated, "user")}. Next, invite them below.`,
    }),
  );

const SEND_INVITATIONS = graphql(`
  mutation SendInvitations($email: String, $renew: Boolean!, $publicUrl: String) {
    sendInvitations(email: $email, renew: $renew, publicUrl: $publicUrl) {
      count
      linksCsv
    }
  }
`);

export const sendInvitations: FormAction = async (_, form) => {
  const variables = {
    email: getFieldText(form, "email") || null,
    renew: form.has("renew"),
    publicUrl: (await headers()).get("origin"),
  };
  return submitMutation(SEND_INVITATIONS, variables, ({ sendInvitations: { count, linksCsv } }) => {
    if (count === 0) return { tone: "neutral", message: "Everyone has signed in or has a valid invitation." };
    if (linksCsv === null)
      return { tone: "good", message: `Sending ${formatPlural(count, "invitation")} by email.` };
    return {
      tone: "good",
      message: `Made ${formatPlural(count, "link")}. Save the file now, as it is not shown again. Each link signs its holder in.`,
      file: { name: "sign-in-links.csv", href: buildDataUrl("text/csv", `\ufeff${linksCsv}`) },
    };
  });
};
