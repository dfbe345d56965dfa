import { describe, expect, it } from "vitest";
import { computeNormalCdf } from "../../statistics/index.ts";
import { runModel } from "../run.ts";
import { filterBySpan } from "../../testing/expect.ts";
import { groupItems, standardiseRows } from "../../testing/naive.ts";
import { buildPanel } from "../../testing/panels.ts";
import { FIRST_YEAR, simulateScores } from "../../testing/simulate-scores.ts";
import { classifyGrowthLevel } from "./estimates.ts";
import { Ranking } from "./ranking.ts";

const CUTS = { levelCut: 1, outerLevelCut: 2 };

describe("the report of an estimate", () => {
  const { rows } = simulateScores({ schools: 12, teacher: 0.06 });
  const run = runModel("teacher-year", buildPanel(rows));

  it("has its interval, probability, level and points", () => {
    const sds = new Map(
      standardiseRows(rows).map(({ year, grade, subject, sd }) => [`${year} ${grade} ${subject}`, sd]),
    );
    for (const row of run.result.estimates) {
      const [estimate, se] = [row.estimate!, row.se!];
      expect(row.lower).toBeCloseTo(estimate - 1.959964 * se, 6);
      expect(row.upper).toBeCloseTo(estimate + 1.959964 * se, 6);
      expect(row.probabilityAboveAverage).toBe(computeNormalCdf(estimate / se));
      expect(row.percentilePoints).toBeCloseTo(100 * computeNormalCdf(estimate) - 50, 10);
      expect(row.level).toBe(classifyGrowthLevel(estimate / se, CUTS));
      if (row.span === "year")
        expect(row.scalePoints).toBeCloseTo(estimate * sds.get(`${row.year} ${row.grade} math`)!, 10);
    }
  });

  it("cuts annual levels on the unshrunk effect with levelBasis raw", () => {
    const { estimates } = runModel("teacher-year", buildPanel(rows), { levelBasis: "raw" }).result;
    for (const { span, raw, rawSe, estimate, se, level } of estimates)
      expect(level).toBe(classifyGrowthLevel(span === "year" ? raw! / rawSe! : estimate! / se!, CUTS));
    expect(estimates.map(({ level }) => level)).not.toEqual(run.result.estimates.map(({ level }) => level));
  });

  it("ranks within its own span, year and grade", () => {
    for (const peers of groupItems(run.result.estimates, ({ span, year, grade }) => [span, year, grade])) {
      const ranks = peers.sort((a, b) => a.estimate! - b.estimate!).map(({ percentile }) => percentile);
      expect(ranks).toEqual(peers.map((_, i) => Math.floor(100 * ((i + 0.5) / peers.length)) + 1));
    }
  });

  it("goes to the schools of a teacher's last year", () => {
    const moved = rows.map((row) =>
      row.year === FIRST_YEAR + 3 && row.school === "S1" ? { ...row, school: "new" } : row,
    );
    const panel = buildPanel(moved);
    const row = filterBySpan(runModel("teacher-hlm", panel), "all").find(({ unitId }) => unitId === "T1")!;
    expect([row.lastYear, row.schools.map((code) => panel.ids.schools[code])]).toEqual([
      FIRST_YEAR + 3,
      ["new"],
    ]);
  });

  it("fills no level by quota", () => {
    const collectLevels = (settings: object) =>
      new Set(
        runModel("teacher-year", buildPanel(rows), settings).result.estimates.map(({ level }) => level),
      );
    expect(collectLevels({}).size).toBe(5);
    expect(collectLevels({ levelCut: 20, outerLevelCut: 30 })).toEqual(new Set(["expected"]));
    expect(() => collectLevels({ levelCut: 2 })).toThrow("outerLevelCut must be above levelCut");
  });
});

it("cuts growth levels at one and two standard errors", () => {
  expect([-2.01, -2, -1.01, -1, 0.99, 1, 1.99, 2].map((z) => classifyGrowthLevel(z, CUTS))).toEqual([
    "well-below",
    "below",
    "below",
    "expected",
    "expected",
    "above",
    "above",
    "well-above",
  ]);
});

it("gives each percentile from 1 to 100 an equal share, and ties one rank", () => {
  const values = Array.from({ length: 300 }, (_, i) => ({ estimate: i, se: 10 }));
  const ranking = new Ranking(values);
  expect(values.map((item) => ranking.rank(item).percentile)).toEqual(
    values.map((_, i) => Math.floor(i / 3) + 1),
  );
  const tied = [0, 1, 1, 2].map((estimate) => ({ estimate, se: 1 }));
  expect(tied.map((item) => new Ranking(tied).rank(item).percentile)).toEqual([13, 51, 51, 88]);
});
