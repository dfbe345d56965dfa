import { describe, expect, it } from "vitest";
import { computeCorrelation } from "../../statistics/index.ts";
import { runModel } from "../run.ts";
import { countExclusions, expectEstimates, filterBySpan, getVariance } from "../../testing/expect.ts";
import {
  computeAnnualEffects,
  averageValues,
  groupItems,
  standardiseRows,
  sumValues,
} from "../../testing/naive.ts";
import { buildPanel } from "../../testing/panels.ts";
import { FIRST_YEAR, simulateScores } from "../../testing/simulate-scores.ts";
import { buildRatingHistory } from "./history.ts";

describe("annual effects", () => {
  const scenario = { schools: 10, teacher: 0.08, school: 0.05, coTeaching: 0.3, absence: 0.08 };

  it.each([
    ["teacher", "math", 0],
    ["teacher", "reading", 0.3],
    ["school", "math", 0],
    ["school", "math", 0.3],
  ] as const)(
    "equal a dense regression for each %s in %s, with test error of %d",
    (unit, subject, testError) => {
      const { rows } = simulateScores({ ...scenario, testError });
      const run = runModel(`${unit}-year`, buildPanel(rows), { subject, estimateTestError: false });
      expectEstimates(filterBySpan(run, "year"), computeAnnualEffects(rows, unit, subject));
      expect(run.result.summary.cells.map((cell) => cell.correctedForTestError)).toEqual(
        Array(6).fill(testError > 0),
      );
    },
  );

  it("take a stated reliability in place of a csem", () => {
    const { rows } = simulateScores(scenario);
    const withCsem = standardiseRows(rows).map((row) => ({
      ...row,
      csem: row.sd * (row.subject === "math" ? 0.3 : 0.2),
    }));
    const testReliabilities = [{ subject: "math", reliability: 0.91 }, { reliability: 0.96 }];
    const run = runModel("school-year", buildPanel(rows), { testReliabilities });
    expectEstimates(filterBySpan(run, "year"), computeAnnualEffects(withCsem, "school"));
  });

  it("are uncorrelated with schools' mean prior scores once test error is corrected", () => {
    const { rows } = simulateScores({
      schools: 150,
      years: 2,
      teacher: 0,
      class: 0,
      intake: 0.8,
      testError: 0.6,
    });
    const meanPriorScores = new Map(
      groupItems(standardiseRows(rows), ({ school }) => school).map((members) => [
        members[0].school,
        averageValues(members.filter(({ year }) => year === FIRST_YEAR).map(({ z }) => z)),
      ]),
    );
    const [plain, corrected] = [false, true].map((correctTestError) => {
      const effects = filterBySpan(runModel("school-year", buildPanel(rows), { correctTestError }), "year");
      return computeCorrelation(
        effects.map(({ raw }) => raw!),
        effects.map(({ unitId }) => meanPriorScores.get(unitId)!),
      );
    });
    expect(plain).toBeGreaterThan(0.3);
    expect(Math.abs(corrected)).toBeLessThan(0.12);
  });

  it("can be restricted to sole teachers with classes of a given size", () => {
    const { rows } = simulateScores({ ...scenario, classSize: 24 });
    const run = runModel("teacher-year", buildPanel(rows), {
      soleTeachers: true,
      minStudents: 11,
      maxStudents: 15,
    });
    const sizes = filterBySpan(run, "year").map(({ students }) => students);
    expect([Math.min(...sizes), Math.max(...sizes), sumValues(sizes)]).toEqual([11, 15, run.rows.used]);
    expect(Object.keys(countExclusions(run))).toEqual(
      expect.arrayContaining(["several teachers", "group too small", "group too large"]),
    );
  });
});

describe("the multi-year rating", () => {
  const { rows } = simulateScores({ schools: 10, years: 6, teacher: 0.05, school: 0.03, schoolCohort: 0.02 });
  const panel = buildPanel(rows);

  it.each(["teacher", "school"] as const)("follows its definition for each %s", (unit) => {
    const units = groupItems(computeAnnualEffects(rows, unit), (effect) => effect.unit).map((members) =>
      groupItems(members, ({ year }) => year).map((grades) => {
        const students = sumValues(grades.map((grade) => grade.students));
        const y = sumValues(grades.map((grade) => grade.students * grade.raw)) / students;
        const v = sumValues(grades.map((grade) => (grade.students * grade.rawSe) ** 2)) / students ** 2;
        return { unit: members[0].unit, year: grades[0].year, y, v };
      }),
    );
    const lasting = averageValues(
      units.flatMap((members) =>
        members.flatMap((a) => members.filter((b) => b !== a).map((b) => a.y * b.y)),
      ),
    );
    const passing = Math.max(0, averageValues(units.flat().map(({ y, v }) => y * y - v)) - lasting);
    const expected = units.flatMap((members) =>
      members.map(({ unit, year }) => {
        const counted = members.filter((item) => item.year <= year);
        const precision = sumValues(counted.map(({ v }) => 1 / (passing + v))) + 1 / lasting;
        return {
          unit,
          year,
          estimate: sumValues(counted.map(({ y, v }) => y / (passing + v))) / precision,
          se: precision ** -0.5,
        };
      }),
    );
    const run = runModel(`${unit}-year`, panel, { correctTestError: false });
    expectEstimates(filterBySpan(run, "to-date"), expected);
    expect(getVariance(run, "lasting")).toBeCloseTo(lasting, 12);
    expect(getVariance(run, "passing")).toBeCloseTo(passing, 12);
  });

  it("moves toward each new result by that year's weight, and narrows", () => {
    const { estimates, summary } = runModel("teacher-year", panel).result;
    for (const members of groupItems(estimates, ({ unitId }) => unitId)) {
      const history = buildRatingHistory(members.toReversed(), summary.variances);
      const ratings = members.filter(({ span }) => span === "to-date");
      expect(history.map(({ estimate }) => estimate)).toEqual(ratings.map(({ estimate }) => estimate));
      history.slice(1).forEach(({ change, weight, result, se, reason }, i) => {
        expect(change).toBeCloseTo(weight * (result - history[i].estimate), 12);
        expect(se).toBeLessThan(history[i].se);
        expect(reason).toContain(change! > 0 ? "rose" : "fell");
      });
    }
  });

  it("is omitted without a pair of years, or when the lasting variance is not positive", () => {
    const once = runModel("teacher-year", buildPanel(rows.filter(({ year }) => year <= FIRST_YEAR + 1)));
    expect(filterBySpan(once, "to-date")).toEqual([]);
    expect(once.result.summary.notes.join()).toContain("no unit has results in two years");

    const reversing = simulateScores({ schools: 12, years: 3, teacher: 0, drift: 0.1, carry: -0.9 });
    const run = runModel("teacher-year", buildPanel(reversing.rows));
    expect(filterBySpan(run, "to-date")).toEqual([]);
    expect(run.result.summary.notes.join()).toContain("nothing that lasts");
  });
});
