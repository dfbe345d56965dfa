import { sum, sumBy } from "../../statistics/index.ts";
import { sumWeights } from "../common/score-block.ts";
import { snapToZero, type RawEffect } from "../common/shrinkage.ts";

/**
 * Averages one unit's effects in one year, weighted by their students' shares. A student who is in several of
 * them has correlated errors, so each student's errors are summed before they are squared.
 */
export function combineEffects(raws: readonly RawEffect[]): RawEffect {
  const groups = raws.map((effect) => effect.groups[0]);
  const totals = groups.map(sumWeights);
  const mix = totals.map((total) => total / sum(totals));
  const errors = new Map<number, number>();
  let fromSlopes = 0;

  raws.forEach(({ raw, rawSe, students }, part) => {
    const { block, start, end } = groups[part];
    const { student } = block.sample.panel.scores;
    const scale = Math.sqrt(students / (students - 1)) / totals[part];
    let fromStudents = 0;
    for (let i = start; i < end; i++) {
      const error = scale * block.share[i] * (block.outcome[i] - block.predicted[i] - raw);
      const code = student[block.row[i]];
      errors.set(code, (errors.get(code) ?? 0) + mix[part] * error);
      fromStudents += error * error;
    }
    fromSlopes += mix[part] ** 2 * Math.max(0, rawSe * rawSe - fromStudents);
  });

  const { unit, year } = raws[0];
  const raw = sumBy(raws, (effect, part) => mix[part] * effect.raw);
  let variance = fromSlopes;
  for (const error of errors.values()) variance += error * error;
  // A few students' errors can cancel exactly, so a zero variance falls back to that of independent errors.
  const rawSe = Math.sqrt(
    snapToZero(variance) || sumBy(raws, (effect, part) => (mix[part] * effect.rawSe) ** 2),
  );
  return { unit, span: "year", year, grade: null, students: errors.size, raw, rawSe, groups, mix };
}
