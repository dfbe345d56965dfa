"use server";

import { executeQuery, submitMutation } from "../api/client.ts";
import { graphql } from "../api/graphql.ts";
import type { FormAction } from "../components/action-form.tsx";
import { getFieldText } from "../components/form-data.ts";
import { listSettingErrors } from "../settings/describe.ts";
import { readSettings, parseSettingsSchema } from "../settings/schema.ts";
import { buildPath } from "../text/url.ts";
import { MODELS } from "./models.ts";

const START = graphql(`
  mutation StartRun($datasetId: ID!, $name: String!, $settings: JSONObject) {
    startRunByName(datasetId: $datasetId, name: $name, settings: $settings, check: true) {
      id
    }
  }
`);

export const startRun: FormAction = async (_, form) => {
  const name = getFieldText(form, "model");
  const model = (await executeQuery(MODELS, {})).models.find((candidate) => candidate.name === name);
  const settings = model && readSettings(parseSettingsSchema(model.settingsSchema), form);
  const errors = model ? listSettingErrors({ kind: "MODEL", name }, settings) : [];
  if (errors.length > 0) return { tone: "problem", message: errors.join(" ") };
  return submitMutation(
    START,
    { datasetId: getFieldText(form, "dataset"), name, settings },
    ({ startRunByName }) => ({
      tone: "good",
      message: "Started.",
      next: buildPath`/runs/${startRunByName.id}`,
    }),
  );
};

const CANCEL = graphql(`
  mutation CancelJob($id: ID!) {
    cancelJob(id: $id) {
      id
    }
  }
`);

export const cancelJob: FormAction = async (_, form) =>
  submitMutation(CANCEL, { id: getFieldText(form, "id") }, () => ({ tone: "neutral", message: "Stopping." }));
