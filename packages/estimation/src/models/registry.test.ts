import { expect, it } from "vitest";
import * as z from "zod";
import { commonSummary } from "../results/summary.ts";
import { simulateDistrict } from "../simulate/index.ts";
import { MODELS, modelSummary } from "./registry.ts";
import { runModel } from "./run.ts";

const { panel } = simulateDistrict({
  schools: 5,
  districts: 3,
  years: 5,
  classSize: 14,
  persistentVariance: 0.08,
});

it.each(MODELS)("$name fills its own details, and leaves those of other models empty", (model) => {
  const { summary } = runModel(model.name, panel).result;
  expect(modelSummary.strict().parse(summary)).toEqual(summary);
  const filledDetails = Object.entries(summary)
    .filter(([name, value]) => !(name in commonSummary.shape) && value !== null && value.length !== 0)
    .map(([name]) => name);
  expect(filledDetails).toEqual(Object.keys(model.details?.shape ?? {}));
  expect(filledDetails).toEqual(expect.arrayContaining([...model.presentation.sections]));
});

it("gives each detail one schema, which is a list or nullable", () => {
  for (const [name, schema] of MODELS.flatMap(({ details }) => Object.entries(details?.shape ?? {}))) {
    expect(commonSummary.shape, name).not.toHaveProperty(name);
    expect(modelSummary.shape[name], name).toBe(schema);
    expect(schema instanceof z.ZodArray || schema instanceof z.ZodNullable, name).toBe(true);
  }
});

it("gives each model a distinct priority", () => {
  expect(new Set(MODELS.map(({ presentation }) => presentation.priority)).size).toBe(MODELS.length);
});
