import type { TestError } from "../results/summary.ts";
import { CORE_SUBJECTS, formatTestLabel, MISSING, toNullableGrade } from "../panel/index.ts";
import type { NumericTerm } from "../regression/index.ts";
import type { Trace } from "../results/trace.ts";
import {
  composeIndexes,
  findOtherCoreSubject,
  type PriorScore,
  type RowSelection,
  type Scale,
} from "../sample/index.ts";
import { estimateErrorVariances, type ErrorSample } from "./panel-estimate.ts";
import type { TestErrorSettings } from "./settings.ts";

const ASSUMED_ERROR_VARIANCE = 0.1;
const ASSUMED_LABEL = "assumed test reliability";

/** Panel estimates by subject and covariates. The samples of one run share a scale, and so these. */
const panelEstimates = new WeakMap<Scale, Map<string, Map<number, number>>>();

/** Resolves the error variance of each prior test, in squared standard deviations, and records the ones in use. */
export class TestErrors {
  private readonly sample: ErrorSample;
  private readonly settings: TestErrorSettings;
  /** By `Scale.test`. */
  private readonly resolved: (TestError | undefined)[];
  private meanCsemVariances?: Float64Array;

  constructor(sample: ErrorSample, settings: TestErrorSettings) {
    this.sample = sample;
    this.settings = settings;
    this.resolved = new Array<TestError | undefined>(sample.scale.tests).fill(undefined);
  }

  /** Adds `errorVariances` to the terms of `priors` at `rows`, unless nothing is to be corrected. */
  attach(
    priorTerms: readonly NumericTerm[],
    priors: readonly PriorScore[],
    rows: RowSelection,
  ): NumericTerm[] {
    return priorTerms.map((term, i) => {
      const errorVariances = this.getVariances(composeIndexes(priors[i].rows, rows));
      return errorVariances ? { ...term, errorVariances } : term;
    });
  }

  /** The error variance of each of the score rows, and 0 for MISSING. Undefined if all are 0 or the correction is off. */
  getVariances(from: RowSelection): Float64Array | undefined {
    if (!this.settings.correctTestError) return undefined;
    const { resolved, sample } = this;
    const { scale } = sample;
    const { csem } = sample.panel.scores;
    const rows = "targets" in from ? from.rows : from;
    const variances = new Float64Array(rows.length);
    let total = 0;
    for (let i = 0; i < rows.length; i++) {
      const row = rows[i];
      if (row === MISSING) continue;
      const test = (resolved[scale.getTestIndex(row)] ??= this.resolveTest(row));
      if (csem && test.source === "csem" && !Number.isNaN(csem[row]))
        variances[i] = (csem[row] / scale.getTestSd(row)) ** 2;
      else variances[i] = test.variance;
      total += variances[i];
    }
    if (total === 0) return undefined;
    return "targets" in from ? scatter(variances, from.targets) : variances;
  }

  /** The mean error variance of the `rows` that are not MISSING. */
  computeMeanVariance(rows: Int32Array): number {
    const variances = this.getVariances(rows);
    if (!variances) return 0;
    let total = 0;
    let count = 0;
    for (let i = 0; i < rows.length; i++) {
      total += variances[i];
      if (rows[i] !== MISSING) count++;
    }
    return total / count;
  }

  /** The tests that `getVariances` has met, ordered by year, grade and subject. */
  listTests(): TestError[] {
    return this.resolved.filter((test) => test !== undefined);
  }

  /** Records each test's reliability and its source as a step of lineage. */
  record(trace: Trace): void {
    if (!this.settings.correctTestError) return;
    this.sample.tracker.record(trace, {
      name: "test-error",
      description: "Found the reliability of each prior test, to correct the slopes for its error.",
      details: Object.fromEntries(
        this.listTests().map(({ subject, grade, year, reliability, source }) => [
          formatTestLabel(subject, grade, year),
          `${reliability.toFixed(4)} (${source})`,
        ]),
      ),
    });
  }

  private resolveTest(row: number): TestError {
    const { scores, ids } = this.sample.panel;
    const test = {
      subject: ids.subjects[scores.subject[row]],
      grade: toNullableGrade(scores.grade[row]),
      year: scores.year[row],
    };
    const [variance, source] = this.findVariance(test, row);
    return { ...test, variance, reliability: 1 - variance, source };
  }

  private findVariance(
    { subject, grade, year }: Pick<TestError, "subject" | "grade" | "year">,
    row: number,
  ): [number, TestError["source"]] {
    const stated = this.settings.testReliabilities.find(
      (entry) =>
        (entry.subject ?? subject) === subject &&
        (entry.grade ?? grade) === grade &&
        (entry.year ?? year) === year,
    );
    if (stated) return [1 - stated.reliability, "stated"];
    this.meanCsemVariances ??= computeMeanCsemVariances(this.sample);
    const meanVariance = this.meanCsemVariances[this.sample.scale.getTestIndex(row)];
    if (!Number.isNaN(meanVariance)) return [meanVariance, "csem"];
    if (!this.settings.estimateTestError) return [0, "none"];
    if (grade === null) return [ASSUMED_ERROR_VARIANCE, "assumed"];
    const nearest = [...this.getPanelEstimates(subject)]
      .sort(([a], [b]) => Math.abs(a - grade) - Math.abs(b - grade) || a - b)
      .at(0);
    if (!nearest) return [ASSUMED_ERROR_VARIANCE, "assumed"];
    return [nearest[1], nearest[0] === grade ? "estimated" : "nearest-grade"];
  }

  private getPanelEstimates(subject: string): ReadonlyMap<number, number> {
    const { sample } = this;
    if (!CORE_SUBJECTS.includes(subject)) return new Map();
    const subjects = [
      sample.panel.ids.subjects.indexOf(subject),
      findOtherCoreSubject({ ...sample, subject }),
    ];
    return panelEstimates
      .getOrInsertComputed(sample.scale, () => new Map())
      .getOrInsertComputed(JSON.stringify([subject, sample.covariates]), () =>
        estimateErrorVariances(
          sample,
          subjects.filter((code) => code !== MISSING),
        ),
      );
  }
}

/** The summary fields of a run that used these tests, each listed once. */
export function summariseTestErrors(tests: readonly TestError[]): {
  testErrors: TestError[];
  labels: string[];
} {
  const distinct = new Map(
    tests.map((test) => [JSON.stringify([test.year, test.grade, test.subject]), test]),
  );
  return {
    testErrors: [...distinct.values()],
    labels: tests.some(({ source }) => source === "assumed") ? [ASSUMED_LABEL] : [],
  };
}

function scatter(values: Float64Array, targetIndexes: Int32Array): Float64Array {
  const scattered = new Float64Array(values.length);
  for (let i = 0; i < values.length; i++) scattered[targetIndexes[i]] = values[i];
  return scattered;
}

/** By `Scale.test`: the mean of (csem / standard deviation)², or NaN for a test without any csem. */
function computeMeanCsemVariances({ panel, scale }: ErrorSample): Float64Array {
  const { csem = new Float64Array() } = panel.scores;
  const totals = new Float64Array(scale.tests);
  const counts = new Float64Array(scale.tests);
  for (let row = 0; row < csem.length; row++) {
    if (Number.isNaN(scale.z[row]) || Number.isNaN(csem[row])) continue;
    totals[scale.getTestIndex(row)] += (csem[row] / scale.getTestSd(row)) ** 2;
    counts[scale.getTestIndex(row)]++;
  }
  return totals.map((total, test) => total / counts[test]);
}
