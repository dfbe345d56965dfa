import { MISSING, type UnitKind } from "../../panel/index.ts";
import type { GrowthSample } from "../../sample/index.ts";
import type { FittedEffect } from "../common/model-fit.ts";
import { visitLinks } from "../explain/unit-links.ts";

/**
 * Sets each effect's `omittedSubjects`: the subjects in which its unit had scored students, in a year that the effect
 * counts, without a result in that subject and year. `samples` must be in alphabetical order of subject.
 */
export function labelOmittedSubjects(
  effects: readonly FittedEffect[],
  samples: readonly GrowthSample[],
  unitKind: UnitKind,
): void {
  const { scale, panel } = samples[0];
  const yearCount = scale.lastYear - scale.firstYear + 1;
  const getIndex = (unit: number, year: number): number => unit * yearCount + year - scale.firstYear;
  const unitCount = effects.reduce((count, { unit }) => Math.max(count, unit + 1), 0);
  const isOmitted = new Map(
    samples.map((sample) => {
      const flags = new Uint8Array(unitCount * yearCount);
      visitLinks(sample, unitKind, undefined, (unit, row) => {
        if (unit < unitCount && row !== MISSING && !Number.isNaN(scale.z[row]))
          flags[getIndex(unit, panel.scores.year[row])] = 1;
      });
      return [sample, flags];
    }),
  );
  for (const { groups } of effects.filter(({ span }) => span === "year"))
    for (const { block, unit, year } of groups)
      (isOmitted.get(block.sample) as Uint8Array)[getIndex(unit, year)] = 0;

  for (const effect of effects) {
    const { groups } = effect;
    const omitted = samples.filter((sample) =>
      groups.some(({ unit, year }) => isOmitted.get(sample)?.[getIndex(unit, year)] === 1),
    );
    const omittedSubjects = omitted.map(({ subject }) => subject).join("+") || null;
    Object.assign(effect, { addedValues: { omittedSubjects } });
  }
}
