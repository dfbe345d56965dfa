import { describe, expect, it } from "vitest";
import { simulateDistrict } from "../../simulate/index.ts";
import { runStudy } from "../index.ts";

const { panel } = simulateDistrict({ schools: 12, years: 4 });
const runMixedModel = (settings: object) => runStudy("mixed-model", { panel, runs: [] }, settings);

describe("the stored mixed-model run", () => {
  it("finds the planted teacher variance with its default formula", () => {
    const { result } = runMixedModel({});
    expect(result.converged).toBe(true);
    const { variance } = result.random.find(({ group }) => group === "teacher_id")!;
    expect(variance).toBeGreaterThan(0.012);
    expect(variance).toBeLessThan(0.06);
    expect(result.fixed.find(({ term }) => term === "prior")!.estimate).toBeGreaterThan(0.6);
  });

  it("records a lineage in which each step starts with the rows that the last one left", () => {
    const { result, lineage } = runMixedModel({
      formula: "score ~ prior + teacher_experience + (1 | teacher_id)",
    });
    expect(lineage[0].rowsIn).toBe(panel.scores.length);
    lineage.forEach(({ rowsIn, rowsOut, excluded }, i) => {
      expect(rowsIn - rowsOut).toBe(excluded.reduce((total, { rows }) => total + rows, 0));
      if (i > 0) expect(rowsIn).toBe(lineage[i - 1].rowsOut);
    });
    expect(lineage.at(-1)!.rowsOut).toBe(result.observations);
  });

  it("keeps the scores that have no prior unless the formula names one", () => {
    const scored = panel.scores.score.filter(
      (score, row) => panel.scores.subject[row] === 0 && !isNaN(score),
    );
    expect(runMixedModel({ formula: "score ~ 1 + (1 | school_id)" }).result.observations).toBe(scored.length);
    expect(runMixedModel({ formula: "score ~ prior + (1 | school_id)" }).result.observations).toBeLessThan(
      0.6 * scored.length,
    );
  });

  it("takes each prior from its own subject and year", () => {
    const formula = "score ~ prior + other_prior + prior2 + other_prior2 + class_prior + school_prior";
    const { fixed, droppedTerms } = runMixedModel({
      formula: `${formula} + class_size + (1 | class_id)`,
    }).result;
    const getSlope = (name: string) => fixed.find(({ term }) => term === name)!.estimate;
    expect(droppedTerms).toEqual([]);
    expect(getSlope("prior")).toBeGreaterThan(getSlope("other_prior"));
    expect(getSlope("prior2")).toBeGreaterThan(getSlope("other_prior2"));
    expect(getSlope("prior")).toBeGreaterThan(getSlope("prior2"));
  });

  it("names schools' modes and never people's", () => {
    const { modes } = runMixedModel({
      formula: "score ~ prior + (1 | school_id/teacher_id)",
      modesOf: ["school_id", "teacher_id:school_id"],
    }).result;
    const [ofSchools, ofTeachers] = [true, false].map((is) =>
      modes.filter(({ group }) => (group === "school_id") === is),
    );
    expect(ofSchools.map(({ level }) => level)).toEqual(panel.ids.schools);
    expect(new Set(ofTeachers.map(({ level }) => level))).toEqual(new Set([null]));
    expect(ofTeachers.map(({ mode }) => mode)).toEqual(
      ofTeachers.map(({ mode }) => mode).sort((a, b) => a - b),
    );
  });

  it.each([
    "score ~ teacher_id + (1 | school_id)",
    "score ~ prior + (1 | factor(student_id))",
    'score ~ I(teacher_id == "T1") + (1 | school_id)',
    "score ~ 1 + (class_id | school_id)",
  ])("refuses %s, which would single people out", (formula) => {
    expect(() => runMixedModel({ formula })).toThrow(/can only stand after a bar/);
  });

  it("compares formulas", () => {
    const { comparison } = runMixedModel({
      formula: "score ~ prior + (1 | teacher_id)",
      compareWith: ["score ~ 1 + (1 | teacher_id)"],
    }).result;
    expect(comparison.map(({ df }) => df)).toEqual([null, 1]);
    expect(comparison[1].p).toBeLessThan(1e-10);
  });

  it("lists the columns when one is unknown", () => {
    expect(() => runMixedModel({ formula: "score ~ height + (1 | school_id)" })).toThrow(
      /"height".*scale_score/,
    );
  });
});
