"use server";

import { findModel } from "@chalkline/estimation/internal";
import { executeQuery, submitMutation } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import { writeView } from "../api/view.ts";
import type { FormAction } from "../components/action-form.tsx";
import { getFieldText, getIdAndReason } from "../components/form-data.ts";
import { MODELS } from "../runs/models.ts";
import { listSettingErrors } from "../settings/describe.ts";
import { buildPath } from "../text/url.ts";
import { listPlannedModels, readPlan, type Plan } from "./plan.ts";

const CREATE = graphql(`
  mutation CreateRelease($datasetId: ID!, $name: String!, $plan: JSONObject) {
    createRelease(datasetId: $datasetId, name: $name, plan: $plan) {
      id
    }
  }
`);

function listPlanErrors(plan: Plan): string[] {
  const names = listPlannedModels(plan);
  if (names.length === 0) return ["Choose at least one model."];
  const errors = names.flatMap((name) => {
    const { shape } = findModel(name).settings;
    const settings = Object.entries(plan.settings ?? {}).filter(([key]) => Object.hasOwn(shape, key));
    return listSettingErrors({ kind: "MODEL", name }, Object.fromEntries(settings));
  });
  return [...new Set(errors)];
}

export const createRelease: FormAction = async (_, form) => {
  const plan = readPlan((await executeQuery(MODELS, {})).models, form);
  const errors = listPlanErrors(plan);
  if (errors.length > 0) return { tone: "problem", message: errors.join(" ") };
  return submitMutation(
    CREATE,
    { datasetId: getFieldText(form, "datasetId"), name: getFieldText(form, "name"), plan: { ...plan } },
    ({ createRelease: { id } }) => ({ tone: "good", message: "Started.", next: buildPath`/releases/${id}` }),
  );
};

const SIGN_OFF = graphql(`
  mutation SignOffRelease($id: ID!, $text: String) {
    signOffRelease(id: $id, text: $text) {
      id
    }
  }
`);

export const signOffRelease: FormAction = async (_, form) =>
  submitMutation(SIGN_OFF, { id: getFieldText(form, "id"), text: getFieldText(form, "text") }, () => ({
    tone: "good",
    message: "You have signed off this release.",
  }));

function readIdAndDays(form: FormData): { id: string; days: number } {
  return { id: getFieldText(form, "id"), days: Number(getFieldText(form, "days")) };
}

const PUBLISH = graphql(`
  mutation PublishRelease($id: ID!, $days: Int!) {
    publishRelease(id: $id, appealDays: $days) {
      id
    }
  }
`);

export const publishRelease: FormAction = async (_, form) =>
  submitMutation(PUBLISH, readIdAndDays(form), () => ({ tone: "good", message: "Published." }));

const SCHEDULE_APPEALS = graphql(`
  mutation ScheduleAppeals($id: ID!, $days: Int!) {
    scheduleAppeals(id: $id, appealDays: $days) {
      id
    }
  }
`);

export const scheduleAppeals: FormAction = async (_, form) =>
  submitMutation(SCHEDULE_APPEALS, readIdAndDays(form), () => ({
    tone: "good",
    message: "The window was moved.",
  }));

const WITHDRAW = graphql(`
  mutation WithdrawRelease($id: ID!, $reason: String!) {
    withdrawRelease(id: $id, reason: $reason) {
      id
    }
  }
`);

export const withdrawRelease: FormAction = async (_, form) =>
  submitMutation(WITHDRAW, getIdAndReason(form), () => ({ tone: "good", message: "Withdrawn." }));

/** Shows the form's release on every page until `leaveView`, as the principal of `schoolId` if it has one. */
export const enterView: FormAction = async (_, form) => {
  await writeView({ releaseId: getFieldText(form, "id"), schoolId: getFieldText(form, "schoolId") || null });
  return { tone: "good", message: "Opening.", next: "/" };
};

export const leaveView: FormAction = async (_, form) => {
  await writeView(null);
  return { tone: "good", message: "Leaving.", next: buildPath`/releases/${getFieldText(form, "id")}` };
};
