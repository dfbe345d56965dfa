import { expect, it } from "vitest";
import { simulateDistrict } from "../internal.ts";
import { computeGrowthByGroup } from "./explain/group-growth.ts";
import { listUnratedUnits } from "./explain/unrated.ts";
import { fitModel, ModelFitter } from "./run.ts";

const { panel } = simulateDistrict({ schools: 6, years: 4 });

const RUNS = [
  ["teacher-year", { subject: "math" }],
  ["teacher-composite", {}],
  ["teacher-year", { subject: "reading" }],
  ["teacher-year", { subject: "reading", minStudents: 20 }],
  ["school-composite", {}],
  ["school-year", { subject: "math", correctTestError: false }],
  ["school-year", { subject: "math" }],
  ["school-cohort", { subject: "math" }],
  ["school-cohort", { subject: "reading" }],
  ["school-cohort", { subject: "math" }],
] as const;

const collectResults = (fitted: ReturnType<typeof fitModel>) =>
  JSON.stringify([fitted.run, listUnratedUnits(fitted), computeGrowthByGroup(fitted)]);

it("gives runs that share fits the results and lineage of separate fits, in either order", () => {
  const expected = RUNS.map(([name, settings]) => collectResults(fitModel(name, panel, settings)));
  for (const indexes of [[...RUNS.keys()], [...RUNS.keys()].reverse()]) {
    const fitter = new ModelFitter(panel);
    for (const index of indexes)
      expect(collectResults(fitter.fitModel(RUNS[index][0], RUNS[index][1]))).toBe(expected[index]);
  }
});

it("reuses a subject's annual fit in the composite, and drops it for another unit kind", () => {
  const fitter = new ModelFitter(panel);
  const [block] = fitter.fitModel("teacher-year", { subject: "math" }).fit.blocks;
  expect(fitter.fitModel("teacher-composite", {}).fit.blocks.includes(block)).toBe(true);
  fitter.fitModel("school-year", {});
  expect(fitter.fitModel("teacher-composite", {}).fit.blocks.includes(block)).toBe(false);
});
