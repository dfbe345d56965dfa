import { formatTruncatedList } from "../diagnostics/file-error.ts";
import type { MatchRate, TestQuality } from "./schema.ts";

const LOW_MATCH_RATE = 0.75;
/** With this many students at the minimum or maximum score, growth there cannot be measured. */
const FLOOR_CEILING_THRESHOLD = { share: 0.05, students: 10 };

/** Warnings about low match rates, missing years, and floor or ceiling effects. No row is changed. */
export function collectQualityWarnings(
  tests: readonly TestQuality[],
  matches: readonly MatchRate[],
): string[] {
  const warnings = matches
    .filter(({ rows, rate }) => rows > 0 && rate < LOW_MATCH_RATE)
    .map(({ description, rate }) => `${description}: only ${Math.floor(100 * rate)}%.`);
  const years = [...new Set(tests.filter(({ scored }) => scored > 0).map(({ year }) => year))];
  years.forEach((year, i) => {
    const last = years[i - 1] ?? year - 1;
    if (year - last === 1) return;
    const gap = year - last > 2 ? `${last + 1} to ${year - 1}` : String(year - 1);
    warnings.push(`There are no scores for ${gap}, so by default ${year} gets no estimates.`);
  });
  for (const [end, key] of [
    ["ceiling", "atHighest"],
    ["floor", "atLowest"],
  ] as const) {
    const affectedTests = tests
      .filter(
        ({ scored, distribution }) =>
          (distribution?.[key] ?? 0) >=
          Math.max(FLOOR_CEILING_THRESHOLD.students, FLOOR_CEILING_THRESHOLD.share * scored),
      )
      .map(({ year, grade, subject }) =>
        grade === null ? `${year} ${subject}` : `${year} grade ${grade} ${subject}`,
      );
    if (affectedTests.length > 0) {
      warnings.push(
        `At least ${100 * FLOOR_CEILING_THRESHOLD.share}% of students are at the ${end} of: ${formatTruncatedList(affectedTests)}.`,
      );
    }
  }
  return warnings;
}
