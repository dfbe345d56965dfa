"use server";

import { submitMutation } from "../api/client.ts";
import { graphql, type VariablesOf } from "../api/graphql.ts";
import type { FormAction } from "../components/action-form.tsx";
import { getFieldList, getFieldText, getIdAndReason } from "../components/form-data.ts";
import { buildPath } from "../text/url.ts";

const REQUEST = graphql(`
  mutation RequestCorrection($estimateId: ID!, $change: RowCorrectionInput!, $reason: String!) {
    requestCorrection(estimateId: $estimateId, change: $change, reason: $reason) {
      id
    }
  }
`);

type Change = VariablesOf<typeof REQUEST>["change"];

function readChange(form: FormData): Change {
  const kind = getFieldText(form, "kind") as Change["kind"];
  const [score, share] = [getFieldText(form, "score"), getFieldText(form, "share")];
  const [year, ...subjectWords] = getFieldText(form, "test").split(" ");
  return {
    kind,
    studentId: getFieldText(form, "studentId"),
    year: Number(year),
    subject: subjectWords.join(" "),
    score: score ? Number(score) : null,
    share: share ? Number(share) / 100 : null,
    teacherId: kind === "SCORE" ? null : getFieldText(form, "teacherId"),
    toTeacherId: getFieldText(form, "toTeacherId") || null,
  };
}

export const requestCorrection: FormAction = async (_, form) =>
  submitMutation(
    REQUEST,
    {
      estimateId: getFieldText(form, "estimateId"),
      change: readChange(form),
      reason: getFieldText(form, "reason"),
    },
    ({ requestCorrection }) => ({
      tone: "good",
      message: "Your request was sent.",
      next: buildPath`/corrections/${requestCorrection.id}`,
    }),
  );

const ACCEPT = graphql(`
  mutation AcceptCorrections($ids: [ID!]!, $reason: String!, $scope: AmendmentScope) {
    acceptCorrections(ids: $ids, reason: $reason, scope: $scope) {
      id
    }
  }
`);

export const acceptCorrections: FormAction = async (_, form) =>
  submitMutation(
    ACCEPT,
    {
      ids: getFieldList(form, "ids"),
      reason: getFieldText(form, "reason"),
      scope: getFieldText(form, "scope") === "ALL" ? "ALL" : "OWN",
    },
    ({ acceptCorrections: [first] }) => ({
      tone: "good",
      message: "Accepted.",
      next: buildPath`/corrections/${first.id}`,
    }),
  );

const DECLINE = graphql(`
  mutation DeclineCorrection($id: ID!, $reason: String!) {
    declineCorrection(id: $id, reason: $reason) {
      id
    }
  }
`);

export const declineCorrection: FormAction = async (_, form) =>
  submitMutation(DECLINE, getIdAndReason(form), () => ({ tone: "good", message: "Declined." }));

const SIGN_OFF = graphql(`
  mutation SignOffCorrection($id: ID!) {
    signOffCorrection(id: $id) {
      id
    }
  }
`);

export const signOffCorrection: FormAction = async (_, form) =>
  submitMutation(SIGN_OFF, { id: getFieldText(form, "id") }, () => ({
    tone: "good",
    message: "Signed off.",
  }));
