import type { Panel } from "../../panel/index.ts";
import { countCodes, gather, gatherCodes, type Scale, sortIntoGroups } from "../../sample/index.ts";
import { computeNormalCdf, computeNormalQuantile, findLowerBound } from "../../statistics/index.ts";
import { computeLevels } from "../common/score-levels.ts";

/** One test's scores, which convert between its scale and normal scores. */
export class TestDistribution {
  /** Score rows, in order. */
  readonly rows: Int32Array;
  /** The distinct scores, ascending, and the number of scores below each. */
  readonly values: Float64Array;
  private readonly countsBelow: Int32Array;

  /** Writes each row's normal score, the normal quantile of its mid-rank, to `normalScores`. */
  constructor(rows: Int32Array, score: Float64Array, normalScores: Float64Array) {
    const { codes, values } = computeLevels(gather(score, rows));
    const counts = countCodes(codes, values.length);
    let total = 0;
    this.rows = rows;
    this.values = values;
    this.countsBelow = counts.map((count) => (total += count) - count);
    const byLevel = values.map((_, level) =>
      computeNormalQuantile((this.countsBelow[level] + counts[level] / 2) / rows.length),
    );
    for (let i = 0; i < rows.length; i++) normalScores[rows[i]] = byLevel[codes[i]];
  }

  /** The normal score that as many students reach as reach `cutScore`. */
  toNormalCut(cutScore: number): number {
    const { values, countsBelow, rows } = this;
    const countBelow =
      countsBelow.at(findLowerBound(values.length, (level) => values[level] < cutScore)) ?? rows.length;
    return computeNormalQuantile(Math.min(rows.length - 0.5, Math.max(0.5, countBelow)) / rows.length);
  }

  toScore(normalScore: number): number {
    const rank = computeNormalCdf(normalScore) * this.rows.length;
    return this.values[findLowerBound(this.values.length, (level) => this.countsBelow[level] <= rank) - 1];
  }
}

/** Every test's distribution, and every valid score's normal score. */
export class NormalScores {
  /** By score row. NaN where `Scale.z` is. */
  readonly values: Float64Array;
  private readonly tests = new Map<string, TestDistribution>();

  constructor({ scores }: Panel, { z }: Scale) {
    const { year, subject, grade } = scores;
    this.values = new Float64Array(scores.length).fill(NaN);
    const rows = new Int32Array(scores.length).map((_, row) => row).filter((row) => !Number.isNaN(z[row]));
    const { order, starts } = sortIntoGroups([year, subject, grade].map((key) => gatherCodes(key, rows)));
    const sorted = gatherCodes(rows, order);
    for (let test = 0; test + 1 < starts.length; test++) {
      const members = sorted.subarray(starts[test], starts[test + 1]);
      const key = [year, subject, grade].map((column) => column[members[0]]).join();
      this.tests.set(key, new TestDistribution(members, scores.score, this.values));
    }
  }

  /** `grade` is as in the panel, so it may be `NO_GRADE`. */
  findTest(year: number, subject: number, grade: number): TestDistribution | undefined {
    return this.tests.get([year, subject, grade].join());
  }
}
