"use server";

import { executeQuery, submitMutation } from "../../api/client.ts";
import { graphql } from "../../api/graphql.ts";
import type { FormAction } from "../../components/action-form.tsx";
import { getFieldText, getFieldTexts } from "../../components/form-data.ts";
import { listSettingErrors } from "../../settings/describe.ts";
import { readSettings, parseSettingsSchema } from "../../settings/schema.ts";
import { buildPath } from "../../text/url.ts";
import { STUDIES } from "./catalogue.ts";

const START = graphql(`
  mutation StartStudy($datasetId: ID, $name: String!, $runIds: [ID!], $settings: JSONObject) {
    startStudyByName(datasetId: $datasetId, name: $name, runIds: $runIds, settings: $settings, check: true) {
      id
    }
  }
`);

export const startStudy: FormAction = async (_, form) => {
  const name = getFieldText(form, "study");
  const study = (await executeQuery(STUDIES, {})).studies.find((candidate) => candidate.name === name);
  const variables = {
    name,
    datasetId: getFieldText(form, "dataset") || null,
    runIds: getFieldTexts(form, "run").filter(Boolean),
    settings: study && readSettings(parseSettingsSchema(study.settingsSchema), form),
  };
  const errors = study ? listSettingErrors({ kind: "STUDY", name }, variables.settings) : [];
  if (errors.length > 0) return { tone: "problem", message: errors.join(" ") };
  return submitMutation(START, variables, ({ startStudyByName }) => ({
    tone: "good",
    message: "Started.",
    next: buildPath`/studies/${startStudyByName.id}`,
  }));
};
