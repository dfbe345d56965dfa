import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { ChalklineError } from "../errors/index.ts";
import { Random } from "../statistics/index.ts";
import { explainEstimate } from "./explain/explain.ts";
import { computeGrowthByGroup } from "./explain/group-growth.ts";
import { listUnratedUnits } from "./explain/unrated.ts";
import { MODELS } from "./registry.ts";
import { fitModel, runModel } from "./run.ts";
import { modelSummary } from "./registry.ts";
import { countExclusions, filterBySpan } from "../testing/expect.ts";
import { groupItems, sumValues } from "../testing/naive.ts";
import { buildPanel, type Row } from "../testing/panels.ts";
import { FIRST_YEAR, simulateScores } from "../testing/simulate-scores.ts";

const NAMES = MODELS.map(({ name }) => name);
const { rows } = simulateScores({ schools: 12, years: 5, teacher: 0.06, school: 0.04 });
const buildEditedPanel = (change: (row: Row) => Partial<Row> | false) =>
  buildPanel(rows.map((row) => ({ ...row, ...change(row) })));

describe("hard cases", () => {
  it.each(["teacher-year", "teacher-hlm", "teacher-composite", "school-year"])(
    "%s withholds estimates where units do not differ",
    (model) => {
      // Every class is a copy of the same students.
      const one = simulateScores({ schools: 1, years: 2, teachersPerGrade: 1, classSize: 40 }).rows;
      const copies = [1, 2, 3, 4, 5].flatMap((n) =>
        one.map((row) => ({
          ...row,
          student: `${n}${row.student}`,
          school: `S${n}`,
          links: [{ teacher: `T${n}`, share: 1 }],
        })),
      );
      const { estimates } = runModel(model, buildPanel(copies)).result;
      expect(estimates.length).toBeGreaterThan(4);
      for (const row of estimates.filter(({ span }) => span !== "to-date"))
        expect(row).toMatchObject({
          estimate: null,
          se: null,
          percentile: null,
          level: null,
          withheld: expect.stringContaining("no differences"),
        });
      expect(estimates.filter(({ span }) => span === "to-date")).toEqual([]);
    },
  );

  it.each(NAMES)("%s names a test with no spread, and counts none of its scores", (model) => {
    const isConstantTest = (row: Row) =>
      row.year === FIRST_YEAR + 1 && row.grade === 4 && row.subject === "math";
    const run = runModel(
      model,
      buildEditedPanel((row) => isConstantTest(row) && { score: 0.1 }),
    );
    expect(countExclusions(run)["test has no spread"]).toBe(rows.filter(isConstantTest).length);
    expect(run.result.summary.notes.join()).toMatch(/no spread.*math, grade 4, 2016/);
  });

  it.each(NAMES)("%s gives the same result on any scale", (model) => {
    const [plain, shifted] = [
      buildPanel(rows),
      buildEditedPanel(({ score }) => ({ score: 1e6 + score / 1e3 })),
    ].map((panel) => runModel(model, panel).result.estimates);
    expect(
      Math.max(...plain.map(({ estimate }, i) => Math.abs(estimate! - shifted[i].estimate!))),
    ).toBeLessThan(1e-6);
  });

  it.each(["teacher-hlm", "teacher-year", "teacher-drift"])(
    "%s drops and names constant and collinear terms",
    (model) => {
      const panel = buildEditedPanel(({ traits }) => ({
        traits: { ...traits, ell: "no", lunch: traits!.frl, code: 7 },
      }));
      const { result } = runModel(model, panel, { addCovariates: ["lunch", "code"] });
      for (const term of ["ell", "lunch=yes", "code"])
        expect(result.summary.droppedTerms.join()).toContain(term);
      const { estimates } = runModel(model, buildPanel(rows)).result;
      result.estimates.forEach(({ estimate }, i) => expect(estimate).toBeCloseTo(estimates[i].estimate!, 7));
    },
  );

  it.each(["teacher-hlm", "teacher-drift"])("%s compares teachers only within a connected set", (model) => {
    const splitTeacherByGrade = (row: Row) => ({
      ...row,
      links: [{ teacher: `${row.grade}${row.links[0].teacher}`, share: 1 }],
    });
    const isolatedRows = rows
      .filter(({ school }) => school === "S1")
      .map((row) => ({
        ...row,
        student: `x${row.student}`,
        grade: row.grade + 5,
        links: [{ teacher: "alone", share: 1 }],
      }));
    const { estimates, summary } = runModel(
      model,
      buildPanel([...rows.map(splitTeacherByGrade), ...isolatedRows]),
      {
        minStudents: 1,
      },
    ).result;
    expect(summary.notes.join()).toContain("3 sets that share no test");
    const sets = groupItems(estimates, ({ connectedSet }) => connectedSet);
    expect(sets.map((set) => [...new Set(set.map(({ unitId }) => unitId[0]))]).sort()).toEqual([
      ["4"],
      ["5"],
      ["a"],
    ]);
    for (const peers of groupItems(estimates, ({ connectedSet, year }) => [connectedSet, year])) {
      if (peers[0].unitId === "alone")
        expect(peers[0]).toMatchObject({
          estimate: null,
          withheld: expect.stringContaining("no one to compare"),
        });
      else
        expect(Math.min(...peers.map(({ percentile }) => percentile!))).toBe(
          Math.floor(50 / peers.length) + 1,
        );
    }
  });

  it.each([
    ["teacher-hlm", {}],
    ["school-cohort", { correctTestError: false }],
  ])("%s says that it did not converge", (model, settings) => {
    const { summary } = runModel(model, buildPanel(rows), { ...settings, maxIterations: 1 }).result;
    expect(summary).toMatchObject({ converged: false, labels: ["not converged"] });
    expect(runModel(model, buildPanel(rows), settings).result.summary).toMatchObject({
      converged: true,
      labels: [],
    });
  });

  it("gives no estimates where stated test error exceeds what scores vary by", () => {
    const run = runModel(
      "school-year",
      buildEditedPanel(({ year }) => ({ csem: year === FIRST_YEAR ? 500 : 1 })),
    );
    expect(new Set(filterBySpan(run, "year").map(({ year }) => year! - FIRST_YEAR))).toEqual(
      new Set([2, 3, 4]),
    );
    expect(run.result.summary.notes.join()).toContain("stated error");
  });

  it("rejects a column of ids as a covariate", () => {
    const panel = buildEditedPanel(({ student, traits }) => ({ traits: { ...traits, badge: student } }));
    expect(() => runModel("teacher-hlm", panel, { addCovariates: ["badge"] })).toThrow(/categories.*"badge"/);
  });

  it.each(NAMES)("%s gives finite values or a ChalklineError on degenerate data", async (model) => {
    const degradedScenario = fc.record({
      seed: fc.nat(1e6),
      schools: fc.integer({ min: 1, max: 3 }),
      years: fc.constantFrom(1, 2, 3, 4, 4, 5),
      classSize: fc.constantFrom(1, 2, 4, 10),
      classesPerTeacher: fc.constantFrom(1, 2),
      teachersPerGrade: fc.constantFrom(1, 2, 3),
      absence: fc.constantFrom(0, 0, 0.1, 0.5),
      turnover: fc.constantFrom(0, 0.3, 1),
      teacher: fc.constantFrom(0, 0.1),
      lost: fc.constantFrom(0, 0, 0.3),
      step: fc.constantFrom(1, 60),
    });
    const lenient = { "teacher-drift": { minPairs: 2 }, "school-cohort": {} }[model] ?? {
      minStudents: 2,
      ...(model.endsWith("-percentile") && { minCohort: 30 }),
    };
    let fits = 0;
    await fc.assert(
      fc.property(degradedScenario, ({ lost, step, ...scenario }) => {
        const random = new Random(scenario.seed);
        const remainingRows = simulateScores(scenario)
          .rows.filter(() => !random.drawBoolean(lost))
          .map((row) => ({ ...row, score: step * Math.round(row.score / step) }));
        let fitted;
        try {
          fitted = fitModel(model, buildPanel(remainingRows), lenient);
        } catch (error) {
          if (error instanceof ChalklineError) return;
          throw error;
        }
        fits++;
        const { result, rows: accounting } = fitted.run;
        modelSummary.parse(result.summary);
        expect(accounting.read).toBe(
          remainingRows.filter(({ subject }) => subject === "math" || result.subject === "all").length,
        );
        expect(accounting.used + sumValues(accounting.exclusions.map((item) => item.rows))).toBe(
          accounting.read,
        );
        expect(accounting.excludedRows).toHaveLength(accounting.read - accounting.used);
        for (const row of [...result.estimates, ...listUnratedUnits(fitted), ...computeGrowthByGroup(fitted)])
          expect(
            Object.values(row).filter((value) => typeof value === "number" && !Number.isFinite(value)),
          ).toEqual([]);
        for (const row of result.estimates) {
          expect(row.estimate === null).toBe(row.withheld !== null);
          expect(row.se ?? 1).toBeGreaterThan(1e-7);
          const { counted } = explainEstimate(fitted, row);
          expect(sumValues(counted.map(({ contribution }) => contribution))).toBeCloseTo(
            row.estimate ?? 0,
            9,
          );
        }
      }),
      { seed: 1, numRuns: 60 },
    );
    expect(fits).toBeGreaterThan(5);
  });
});
