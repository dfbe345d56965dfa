import { classifyGrowthLevel, computeNormalCdf, Random, Z_95 } from "@chalkline/estimation/internal";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { formatPercent, formatSigned } from "./format.ts";
import {
  buildYearWeights,
  computeYearChanges,
  computeYearResults,
  roundToTotal,
  selectHeadline,
} from "./selection/index.ts";
import type { Estimate, Level, LevelRule } from "./types.ts";
import {
  describeChangeSignificance,
  describeCohortReliability,
  describeEffectSize,
  describeLevel,
  describeSample,
  LEVELS,
  summariseLevels,
} from "./wording/index.ts";

const OPTIONS = { seed: 20, numRuns: 300 };
const DEFAULT_RULE: LevelRule = { levelBasis: "ESTIMATE", levelCut: 1, outerLevelCut: 2 };

function buildEstimate({ raw, rawSe, signal, students, year, grade }, rule: LevelRule): Estimate {
  const reliability = signal / (signal + rawSe ** 2);
  const [estimate, se] = [reliability * raw, Math.sqrt(reliability) * rawSe];
  const level = classifyGrowthLevel(rule.levelBasis === "RAW" ? raw / rawSe : estimate / se, rule);
  return {
    ...{ runId: "run", unitKind: "SCHOOL", unitId: "A", unitName: null, withheld: null },
    ...{ span: "YEAR", year, lastYear: year, grade, students, raw, rawSe, estimate, se, reliability },
    ...{ percentile: null, percentileLower: null, percentileUpper: null, scalePoints: null },
    lower: estimate - Z_95 * se,
    upper: estimate + Z_95 * se,
    level: level.toUpperCase().replace("-", "_") as Level,
    probabilityAboveAverage: computeNormalCdf(estimate / se),
    percentilePoints: 100 * (computeNormalCdf(estimate) - 0.5),
  };
}

const generateDecimal = (min: number, max: number) =>
  fc.noBias(fc.integer({ min: min * 1e4, max: max * 1e4 })).map((value) => value / 1e4);
const parseDisplayed = (text: string) => Number(text.replace("−", "-").replace("%", ""));

const rules = fc.oneof(
  fc.constant(DEFAULT_RULE),
  fc.record({
    levelBasis: fc.constantFrom("ESTIMATE", "RAW"),
    levelCut: fc.constantFrom(0.5, 1, 2.5),
    outerLevelCut: fc.constant(3),
  }),
  fc.constant({ levelBasis: "RAW", levelCut: 0.5, outerLevelCut: 1 } as const),
);
const cells = fc.uniqueArray(
  fc.record({
    raw: generateDecimal(-0.5, 0.5),
    rawSe: generateDecimal(0.02, 0.25),
    signal: generateDecimal(0.002, 0.1),
    students: fc.integer({ min: 2, max: 400 }),
    year: fc.integer({ min: 2023, max: 2025 }),
    grade: fc.integer({ min: 4, max: 7 }),
  }),
  { minLength: 1, maxLength: 12, selector: ({ year, grade }) => `${year} ${grade}` },
);
const runs = fc
  .tuple(cells, rules)
  .map(([rows, rule]) => ({ rule, estimates: rows.map((row) => buildEstimate(row, rule)) }));

test("the sentence agrees with the level and the interval, for a grade or an average of grades", async () => {
  await fc.assert(
    fc.property(runs, ({ estimates, rule }) => {
      for (const row of [...estimates, ...computeYearResults(estimates, rule)]) {
        const { level, lower, upper, estimate } = row as Estimate &
          Record<"lower" | "upper" | "estimate", number>;
        const sentence = describeLevel({ ...row, level: level! });
        expect(/probably|about as much/.test(sentence)).toBe(lower <= 0 && upper >= 0);
        if (sentence.includes("is strong")) expect(level).toMatch(/^WELL/);
        if (sentence.includes("about as much")) expect(level).toBe("EXPECTED");
        if (level !== "EXPECTED")
          expect(sentence).toContain(level!.endsWith("ABOVE") ? "more than" : "less than");
        if (lower > 0 || upper < 0) expect(sentence).toContain(lower > 0 ? "more than" : "less than");
        if (rule === DEFAULT_RULE && level!.startsWith("WELL")) expect(sentence).toContain("is strong");
        expect(describeEffectSize(row)).not.toContain(estimate > 0 ? "behind" : "ahead");
      }
    }),
    OPTIONS,
  );
});

test("the summary counts the labels that the rows show", async () => {
  await fc.assert(
    fc.property(runs, ({ estimates }) => {
      const [total, list] = summariseLevels([...estimates, { level: null }]).split(": ");
      const labels = [...list.matchAll(/(\d+) ([a-z ]+?)(?=,| and|\.)/g)].flatMap(([, count, label]) =>
        new Array(Number(count)).fill(label),
      );
      expect(parseInt(total)).toBe(estimates.length);
      expect(labels.sort()).toEqual(estimates.map(({ level }) => LEVELS[level!].label.toLowerCase()).sort());
    }),
    OPTIONS,
  );
});

test("the latest year's result counts its grades' students and lies between their estimates", async () => {
  await fc.assert(
    fc.property(runs, ({ estimates, rule }) => {
      const latest = selectHeadline(estimates, rule).latestYear!;
      const grades = estimates.filter(({ year }) => year === Math.max(...estimates.map((row) => row.year!)));
      const values = grades.map(({ estimate }) => estimate!);
      expect(parseInt(describeSample(latest).replace(",", ""))).toBe(
        grades.reduce((sum, { students }) => sum + students, 0),
      );
      expect(latest.estimate).toBeGreaterThanOrEqual(Math.min(...values) - 1e-12);
      expect(latest.estimate).toBeLessThanOrEqual(Math.max(...values) + 1e-12);
    }),
    OPTIONS,
  );
});

test("a row of changes subtracts as displayed, and its verdict follows from it", async () => {
  await fc.assert(
    fc.property(runs, ({ estimates }) => {
      for (const row of computeYearChanges(2025, estimates)) {
        const [before, after, change, margin] = [
          row.before.estimate,
          row.after.estimate,
          row.change,
          row.margin,
        ].map((value) => parseDisplayed(formatSigned(value)));
        expect(after - before).toBeCloseTo(change, 9);
        expect(describeChangeSignificance(row).includes("real")).toBe(Math.abs(change) > margin);
      }
    }),
    OPTIONS,
  );
});

test("displayed weights add up to 100%, each within a point of its value", async () => {
  await fc.assert(
    fc.property(fc.array(generateDecimal(0, 0.125), { maxLength: 8 }), (weights) => {
      const rows = buildYearWeights(weights.map((weight, index) => ({ year: 2025 - index, weight })));
      const percentages = rows.map(({ value }) => parseDisplayed(formatPercent(value)));
      expect(percentages.reduce((a, b) => a + b)).toBe(100);
      weights.forEach((weight, index) =>
        expect(Math.abs(percentages[index] - 100 * weight)).toBeLessThan(1.001),
      );
    }),
    OPTIONS,
  );
});

test("signed parts add up to their displayed total", async () => {
  await fc.assert(
    fc.property(fc.array(generateDecimal(-1, 1), { minLength: 1 }), (parts) => {
      const total = parts.reduce((a, b) => a + b);
      expect(roundToTotal(parts, total, 2).reduce((a, b) => a + b)).toBeCloseTo(
        parseDisplayed(formatSigned(total)),
        9,
      );
    }),
    OPTIONS,
  );
});

test.each([0, 1])("an average of grades covers the true mean when effects correlate at %d", (correlation) => {
  const random = new Random(3);
  const [signal, rawSe, trialCount] = [0.01, 0.1, 4000];
  let coveredCount = 0;
  for (let trial = 0; trial < trialCount; trial++) {
    const shared = random.drawNormal();
    const effects = [4, 5, 6].map(() => Math.sqrt(signal) * (correlation ? shared : random.drawNormal()));
    const estimates = effects.map((effect, index) =>
      buildEstimate(
        {
          raw: effect + rawSe * random.drawNormal(),
          rawSe,
          signal,
          students: 50,
          year: 2025,
          grade: 4 + index,
        },
        DEFAULT_RULE,
      ),
    );
    const [{ lower, upper }] = computeYearResults(estimates, null);
    const trueMean = effects.reduce((a, b) => a + b) / effects.length;
    if (lower! < trueMean && trueMean < upper!) coveredCount++;
  }
  expect(coveredCount / trialCount).toBeGreaterThan(0.94);
  if (correlation) expect(coveredCount / trialCount).toBeLessThan(0.96);
});

test("an older year never replaces a latest year that has no estimate", () => {
  const rated = buildEstimate(
    { raw: 0.1, rawSe: 0.1, signal: 0.1, students: 20, year: 2024, grade: 4 },
    DEFAULT_RULE,
  );
  const rating = { ...rated, span: "TO_DATE", grade: null } as const;
  const unrated = [3, 4].map((grade) => ({
    ...rated,
    year: 2025,
    grade,
    estimate: null,
    withheld: `Reason ${grade}.`,
  }));
  expect(selectHeadline([rated, { ...rating, year: 2023 }, rating, ...unrated], null)).toMatchObject({
    latestYear: { year: 2025, estimate: null, withheld: "Grade 3: Reason 3. Grade 4: Reason 4." },
    multiYear: rating,
    isSingleYearRating: true,
  });
});

test("cohort reliability is stated for the school's own cohorts", () => {
  expect(
    describeCohortReliability(2, { students: 60.4, cohortsForG: 2, cohortsForPhi: 5 }).join(" "),
  ).toMatch(
    /for 2 cohorts.*other schools takes 2 cohorts.*has enough.*standard takes 5 cohorts.*needs 3 more.*of 60 students/,
  );
});
