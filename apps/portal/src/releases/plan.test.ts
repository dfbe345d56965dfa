import { expect, test } from "vitest";
import { listPlannedModels, listSharedSettings, readPlan, type Plan } from "./plan.ts";

const properties = {
  subject: { type: "string", default: "math" },
  minStudents: { type: "integer", default: 10 },
  windowYears: { type: ["integer", "null"], default: null },
};
const MODELS = [{ name: "school-year", settingsSchema: JSON.stringify({ type: "object", properties }) }];

/** Submits the form of `plan` as it is first shown, but for `fields`. */
function submitForm(plan: Plan, fields: Record<string, string> = {}, models = listPlannedModels(plan)) {
  const form = new FormData();
  form.set("plan", JSON.stringify(plan));
  for (const { name, initial } of listSharedSettings(MODELS, plan))
    form.set(`setting.${name}`, fields[name] ?? initial);
  for (const model of models) form.append("models", model);
  return readPlan(MODELS, form);
}

const SAVED_PLAN = {
  settings: { minStudents: 15, subject: "math", windowYears: null },
  models: [
    { model: "teacher-hlm", settings: { peerMeans: false } },
    { model: "teacher-hlm", settings: { subject: "reading" } },
    { model: "school-year", settings: {} },
  ],
};

test("an untouched form returns its plan", () => {
  expect(submitForm(SAVED_PLAN)).toEqual(SAVED_PLAN);
  expect(submitForm({})).toEqual({ settings: {} });
});

test("a filled field sets a setting, and a cleared field removes it", () => {
  expect(submitForm(SAVED_PLAN, { minStudents: "", windowYears: "3" }).settings).toEqual({
    subject: "math",
    windowYears: 3,
  });
});

test("a model that stays in the plan keeps its own entries", () => {
  expect(submitForm(SAVED_PLAN, {}, ["teacher-hlm", "teacher-year"]).models).toEqual([
    ...SAVED_PLAN.models.slice(0, 2),
    { model: "teacher-year" },
  ]);
});
