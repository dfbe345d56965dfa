import { describe, expect, it } from "vitest";
import { runModel } from "../run.ts";
import { expectEstimates, filterBySpan } from "../../testing/expect.ts";
import {
  computeAnnualEffects,
  averageValues,
  groupItems,
  shrinkNaively,
  sumValues,
} from "../../testing/naive.ts";
import { buildPanel } from "../../testing/panels.ts";
import { simulateScores } from "../../testing/simulate-scores.ts";

describe("composites", () => {
  const { rows } = simulateScores({
    schools: 10,
    teacher: 0.08,
    school: 0.05,
    coTeaching: 0.3,
    absence: 0.05,
  });
  const panel = buildPanel(rows);

  it.each(["teacher", "school"] as const)(
    "average a %s's subjects and grades, summing each student's errors",
    (unit) => {
      const parts = ["math", "reading"].flatMap((subject) => computeAnnualEffects(rows, unit, subject));
      const combined = groupItems(parts, (part) => [part.unit, part.year]).map((members) => {
        const mix = members.map(({ weight }) => weight / sumValues(members.map((part) => part.weight)));
        const errors = groupItems(
          members.flatMap((part, i) =>
            part.errors.map(({ student, error }) => ({ student, error: mix[i] * error })),
          ),
          ({ student }) => student,
        ).map((ofStudent) => sumValues(ofStudent.map(({ error }) => error)));
        return {
          unit: members[0].unit,
          year: members[0].year,
          students: errors.length,
          raw: sumValues(members.map(({ raw }, i) => mix[i] * raw)),
          rawSe: Math.sqrt(
            sumValues(errors.map((error) => error ** 2)) +
              sumValues(members.map((part, i) => mix[i] ** 2 * part.fromSlopes)),
          ),
        };
      });
      const run = runModel(`${unit}-composite`, panel, { correctTestError: false });
      expectEstimates(
        filterBySpan(run, "year"),
        groupItems(combined, ({ year }) => year).flatMap(shrinkNaively),
      );
      expect(run.rows.read).toBe(rows.length);
    },
  );

  it("gain nothing from a second subject in which students err exactly as in the first", () => {
    const computeErrorRatio = (sharedError: number) => {
      const same = buildPanel(simulateScores({ schools: 20, years: 2, sharedError }).rows);
      const [both, one] = ["all", "math"].map((subject) =>
        averageValues(
          filterBySpan(runModel("teacher-composite", same, { subject, correctTestError: false }), "year").map(
            ({ rawSe }) => rawSe!,
          ),
        ),
      );
      return both / one;
    };
    expect(computeErrorRatio(0.999)).toBeCloseTo(1, 1);
    expect(computeErrorRatio(0)).toBeCloseTo(Math.SQRT1_2, 1);
  });

  it("have scale-score points only within one subject", () => {
    const getScalePoints = (subject: string) =>
      filterBySpan(runModel("school-composite", panel, { subject }), "year").map(
        ({ scalePoints }) => scalePoints,
      );
    expect(getScalePoints("math")).not.toContain(null);
    expect(new Set(getScalePoints("reading+math"))).toEqual(new Set([null]));
  });

  it("name a subject that the data lacks", () => {
    expect(() => runModel("teacher-composite", panel, { subject: "math+science" })).toThrow(
      "no science scores",
    );
  });
});
